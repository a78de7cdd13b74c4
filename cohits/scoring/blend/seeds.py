"""The blend's subgraph: the same expansion as the paper's, from the reader's own history."""

import numpy as np

from cohits.graph.activity import ROBOT
from cohits.graph.arrays import Ints
from cohits.graph.expansion import expand
from cohits.graph.histories import Histories
from cohits.graph.hops import Hops
from cohits.graph.model import Graph
from cohits.scoring.ranking import best

READERS = 400
_EDGES = 12_000
_NEXT_SEEDS = 20


def readers_near(graph: Graph, hops: Hops, history: Ints) -> Ints:
    """The readers who share most of a history. If they are few, also those of the articles nearest to it."""
    degrees, article_degrees = graph.activity.reader_degrees, graph.activity.article_degrees
    edges_left = _EDGES

    def to_readers(articles: Ints, have: Ints, room: int) -> Ints:
        nonlocal edges_left
        articles = articles[article_degrees[articles] > 0]
        found, shared = np.unique(
            hops.readers_of(articles, max(20, 2 * room // max(len(articles), 1))), return_counts=True
        )
        new = (degrees[found] <= ROBOT) & ~np.isin(found, have)
        found = found[new]
        found = found[best(shared[new] / np.sqrt(degrees[found]), room)]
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
        return np.union1d(found, _alike(graph, history))

    if not article_degrees[history].any():
        history = np.union1d(history, _alike(graph, history))
    return expand(history[:0], history, to_articles, to_readers, size=READERS + len(history))[0]


def _alike(graph: Graph, history: Ints) -> Ints:
    """Its neighbours by text, which stand in for a history that has hardly been read."""
    text = graph.catalogue.text
    cosines = (Histories.of([history]).matrix(len(graph.catalogue)) @ text.leading @ text.leading_postings).toarray()[0]
    cosines[history] = 0
    chosen = best(cosines, _NEXT_SEEDS)
    return chosen[cosines[chosen] > 0]
