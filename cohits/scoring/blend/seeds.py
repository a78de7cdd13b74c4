"""The blend's subgraph: the same expansion as the paper's, from the reader's own history."""

import numpy as np

from cohits.graph.activity import ROBOT
from cohits.graph.arrays import Ints
from cohits.graph.expansion import expand
from cohits.graph.hops import Hops
from cohits.graph.model import Graph
from cohits.scoring.ranking import best
from knobs import K

READERS = K.get("readers",400)
_EDGES = K.get("edges",12_000)
_NEXT_SEEDS = 20


def readers_near(graph: Graph, hops: Hops, history: Ints, alike: Ints) -> Ints:
    """The readers who share most of a history. If they are few, also those of the articles nearest to it.

    `alike` are its neighbours by text, which stand in where it has hardly been read.
    """
    degrees, article_degrees = graph.activity.reader_degrees, graph.activity.article_degrees
    edges_left = _EDGES

    def to_readers(articles: Ints, have: Ints, room: int) -> Ints:
        nonlocal edges_left
        articles = articles[article_degrees[articles] > 0]
        found, shared = np.unique(hops.readers_of(articles, max(20, K.get("hub",2) * room // max(len(articles),1))), return_counts=True)
        new = (degrees[found] <= ROBOT) & ~np.isin(found, have)
        found = found[new]
        found = found[best(shared[new]**K.get("sp",1) / degrees[found]**K.get("dp",0.5), room)]
        found = found[np.cumsum(degrees[found]) <= edges_left]
        edges_left -= degrees[found].sum()
        return found

    def to_articles(readers: Ints, have: Ints, room: int) -> Ints:
        if room < READERS // 2 or edges_left < _EDGES // 2 or len(have) > len(history):
            return have[:0]
        found, shared = np.unique(hops.articles_of(readers), return_counts=True)
        new = ~np.isin(found, have)
        found = found[new]
        found = found[best(shared[new] / np.sqrt(article_degrees[found]), _NEXT_SEEDS)]
        return np.union1d(found, alike)

    if not article_degrees[history].any():
        history = np.union1d(history, alike)
    return expand(history[:0], history, to_articles, to_readers, size=READERS + len(history))[0]
