"""The peers that matter for news, which no library has: recent co-reading, scaled by the trend."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from benchmarks.peers.recency import ages, recent, trend, weighted
from cohits.graph.arrays import Floats, Sparse, csr, keep_largest, order_within, row_indices, with_data
from cohits.graph.histories import Histories
from cohits.graph.model import Graph
from cohits.scoring.method import Scorer


@dataclass(frozen=True, kw_only=True)
class NewsPeer:
    """score = (shares + floor x trend) x trend^power, where a subclass gives the shares of a history."""

    half_life_hours: float = 3.0  # of other readers' views
    trend_hours: float = 0.25  # the half-life of the trend
    decay: float = 0.5  # over the places in the history
    memory_hours: float | None = None  # the half-life of the history, so that a stale one gives way to the trend
    damping: float = 0.5  # a reader counts for their number of articles to the power of -damping
    floor: float = 0.1
    power: float = 0.25

    def fit(self, graph: Graph, hops: None = None) -> Scorer:
        return _NewsScorer(graph, self)

    def shares(self, read: Sparse, graph: Graph) -> Floats:
        """Histories x articles, from the histories' weights. A row sums to 1 at most."""
        raise NotImplementedError


class _NewsScorer(Scorer):
    def __init__(self, graph: Graph, peer: NewsPeer) -> None:
        super().__init__(graph)
        self.peer = peer

    def score(self, histories: Histories) -> Floats:
        peer, graph = self.peer, self.graph
        read = weighted(histories, graph.shape[1], peer.decay, peer.memory_hours)
        trending = trend(graph, peer.trend_hours)
        return (peer.shares(read, graph) + peer.floor * trending) * trending**peer.power


@dataclass(frozen=True, kw_only=True)
class CoVisits(NewsPeer):
    """For each article of the history, what its readers have lately read, and what they opened straight after it."""

    following: float = 0.5  # the weight of "straight after"
    shrinkage: float = 0.3  # added to each article's total, so that one stale pair is not a whole share

    def shares(self, read: Sparse, graph: Graph) -> Floats:
        views, others = _co_reading(graph, self.half_life_hours, self.damping)
        steps, onward = _steps(graph, self.half_life_hours)
        weights = read.data / _totals(read).clip(1)
        together = with_data(read, weights * (1 - self.following) / (others[read.indices] + self.shrinkage))
        after = with_data(read, weights * self.following / (onward[read.indices] + self.shrinkage))
        return (together @ _readers(graph) @ views).toarray() + (after @ steps).toarray()


@dataclass(frozen=True, kw_only=True)
class VisitKnn(NewsPeer):
    """The recent views of the k most similar and most recent readers, after V-SKNN and STAN."""

    k: int = 200
    sharpness: float = 1.0  # the power of the similarity
    rarity: float = 0.0  # a shared article counts for its number of readers to the power of -rarity

    def shares(self, read: Sparse, graph: Graph) -> Floats:
        readers, views = _readers(graph), _views(graph, self.half_life_hours)
        rare = np.diff(readers.indptr)[read.indices].clip(1) ** -self.rarity
        overlap = with_data(read, read.data / _totals(read) * rare) @ readers
        lengths = np.diff(graph.indptr)[overlap.indices]
        similarity = (overlap.data * lengths**-self.damping) ** self.sharpness
        # Recency picks the neighbours. It must not weigh them too, since their views fade already.
        recency = _recency(graph, self.half_life_hours)
        ranked = with_data(overlap, similarity * recency[overlap.indices])
        ranked.eliminate_zeros()
        nearest = keep_largest(ranked, self.k)
        scores = with_data(nearest, nearest.data / recency[nearest.indices]) @ views
        confidence = read.sum(axis=1).clip(max=1)[row_indices(scores.indptr)]
        return with_data(scores, scores.data / _totals(scores) * confidence).toarray()


def _totals(matrix: Sparse) -> Floats:
    """For each entry, the sum of its row."""
    rows = row_indices(matrix.indptr)
    return np.bincount(rows, matrix.data)[rows].clip(1e-30)


@lru_cache(maxsize=1)
def _readers(graph: Graph) -> Sparse:
    """Articles x readers, 0 or 1."""
    return graph.browsed.astype(np.float32).T.tocsr()


@lru_cache(maxsize=16)
def _views(graph: Graph, half_life_hours: float) -> Sparse:
    """Readers x articles, faded."""
    edges, weights = recent(graph, half_life_hours)
    return csr(weights, graph.articles[edges], np.searchsorted(edges, graph.indptr), graph.shape[1])


@lru_cache(maxsize=16)
def _recency(graph: Graph, half_life_hours: float) -> Floats:
    """The weight of each reader's newest view."""
    edges, weights = recent(graph, half_life_hours)
    newest = np.zeros(graph.shape[0], np.float32)
    np.maximum.at(newest, graph.rows[edges], weights)
    return newest


@lru_cache(maxsize=16)
def _co_reading(graph: Graph, half_life_hours: float, damping: float) -> tuple[Sparse, Floats]:
    """The faded and damped views, and for each article their total over its readers' other articles."""
    views = _views(graph, half_life_hours)
    views = with_data(views, views.data * np.diff(graph.indptr)[row_indices(views.indptr)] ** -damping)
    return views, (_readers(graph) @ views.sum(axis=1) - views.sum(axis=0)).clip(0)


@lru_cache(maxsize=16)
def _steps(graph: Graph, half_life_hours: float) -> tuple[Sparse, Floats]:
    """Articles x articles: how often one was opened straight after the other, faded. And each row's total."""
    edges = recent(graph, half_life_hours)[0]
    edges = edges[order_within(graph.rows[edges], graph.first[edges])]
    same = graph.rows[edges[:-1]] == graph.rows[edges[1:]]
    before, after = edges[:-1][same], edges[1:][same]
    weights = np.exp2(-ages(graph)[after] / half_life_hours)
    steps = Sparse((weights, (graph.articles[before], graph.articles[after])), shape=(graph.shape[1],) * 2)
    return steps, steps.sum(axis=1)
