"""Why an article is on a list: the signals that raised its score, each with the facts behind it."""

import numpy as np

from cohits.graph.activity import ROBOT
from cohits.graph.arrays import Floats, Ints, take_rows
from cohits.graph.model import Graph
from cohits.scoring.blend import features
from cohits.scoring.blend.edges import sequence
from cohits.scoring.blend.ranker import Ranker
from cohits.scoring.method import Reason
from cohits.scoring.ranking import best

_BEHIND = {
    "readers": ("solve", "co-reading", "closest readers"),
    "next": ("read next",),
    "terms": ("text", "solve from text"),
    "trending": features.TRENDS,
}
_WORTH_SAYING = 0.15  # of the weightiest reason


def explain(
    graph: Graph, near: Graph, history: Ints, articles: Ints, shortlist: Ints, found: Floats, ranker: Ranker
) -> list[list[Reason]]:
    """`near` is the graph that the links were read from, and `found` the features of this one shortlist.

    A signal's weight is what the score loses when the signal is put to nothing or, for trends, to the shortlist's
    usual level.
    """
    facts = _Facts(graph, near, history)
    if not len(history) or not len(articles):
        return [[reason] if (reason := facts.trending(article)) else [] for article in articles.tolist()]
    scores, gains = ranker.score(found)[0], {}
    for kind, names in _BEHIND.items():
        rows = [features.NAMES.index(name) for name in names]
        without = found.copy()
        without[0, rows] = np.median(found[0, rows][:, shortlist >= 0], axis=1)[:, None] if kind == "trending" else 0
        gains[kind] = scores - ranker.score(without)[0]
    explained = []
    for article in articles.tolist():
        reasons: list[Reason] = []
        for place in np.flatnonzero(shortlist == article):  # absent only if the store changed meanwhile
            weighed = sorted(((gain[place], kind) for kind, gain in gains.items()), reverse=True)
            worthy = [kind for gain, kind in weighed if gain > max(1e-6, _WORTH_SAYING * weighed[0][0])]
            reasons = list(dict.fromkeys(filter(None, (getattr(facts, kind)(article) for kind in worthy))))
        explained.append(reasons or list(filter(None, [facts.trending(article)])))
    return explained


class _Facts:
    def __init__(self, graph: Graph, near: Graph, history: Ints) -> None:
        self.graph, self.near, self.history = graph, near, history[::-1]  # of equal sources, name the latest
        self.partial = near is not graph

    def readers(self, article: int) -> Reason:
        by_article, degrees = self.near.by_article, self.graph.activity.article_degrees[self.history]
        indptr, at = take_rows(by_article.indptr, self.history)
        theirs = np.append(0, np.cumsum(np.isin(by_article.indices[at], self._readers_of(article))))
        shared = np.diff(theirs[indptr])
        source = int(np.argmax(shared / np.sqrt(degrees + 1)))
        if not shared[source]:
            return Reason("indirect")
        at_least = bool(np.diff(indptr)[source] < degrees[source])
        return Reason("readers", int(self.history[source]), int(shared[source]), at_least)

    def next(self, article: int) -> Reason | None:
        readers = self._readers_of(article)
        theirs = self.near.take(readers[np.diff(self.near.indptr)[readers] <= ROBOT])
        before, after = sequence(theirs, self.graph.activity.newest)
        counts = (theirs.articles[before[theirs.articles[after] == article]] == self.history[:, None]).sum(axis=1)
        if not counts.any():
            return None
        source = int(np.argmax(counts / np.arange(1, len(counts) + 1) ** 2))
        return Reason("next", int(self.history[source]), int(counts[source]), self.partial)

    def terms(self, article: int) -> Reason:
        catalogue = self.graph.catalogue
        shared = catalogue.text.leading[self.history].multiply(catalogue.text.leading[[article]]).tocsr()
        if not shared.nnz:
            return Reason("indirect")
        source = int(np.argmax(shared.sum(axis=1)))
        row = shared[[source]]
        chosen = [at for at in best(row.data, 3) if row.data[at] >= row.data.max() / 3]
        terms = tuple(catalogue.vocabulary[term] for term in row.indices[chosen])
        return Reason("terms", int(self.history[source]), terms=terms)

    def trending(self, article: int) -> Reason | None:
        activity = self.graph.activity
        if readers := int(activity.article_degrees[article]):
            lately = activity.trends[-1, article] >= max(0.5, 0.05 * activity.trends[-1].max())
            return Reason("trending" if lately else "popular", readers=readers)
        return Reason("new")

    def _readers_of(self, article: int) -> Ints:
        by_article = self.near.by_article
        return by_article.indices[by_article.indptr[article] : by_article.indptr[article + 1]]
