"""A graph's edges as the blend weighs them: faded with age, and scaled by the whole graph's degrees."""

import numpy as np

from cohits.graph.activity import ROBOT, Activity, edge_weights, faded
from cohits.graph.arrays import Floats, Ints, Sparse, csr, keep_largest, order_within, owners, with_data
from cohits.graph.histories import Histories
from cohits.graph.model import Graph
from cohits.scoring.blend.products import pruned_product
from cohits.times import DAY, HOUR, NO_TIME

_CLOSEST = 30
_LIGHTEST = 500  # of an article's readers, those who can be someone's closest


class WeighedEdges:
    def __init__(self, graph: Graph, whole: Activity) -> None:
        self.graph, self.whole = graph, whole
        self.weights = edge_weights(graph, whole.newest)
        self.root = np.sqrt(self.weights)
        self.degrees = np.diff(graph.indptr)

    def scaled(self) -> Sparse:
        """N = Du^-½ B Dv^-½."""
        return self._matrix(self._by_reader(-0.5) * self._by_article(np.maximum(self.whole.strengths, 1e-6) ** -0.5))

    def co_reading(self) -> tuple[Sparse, Sparse]:
        """Two factors for the share of an article's readers who read another, with less discount for heavy readers."""
        outward = self._by_reader(-0.25)
        return self._matrix(outward * self._by_article(1 / (self.whole.strengths + 2))).T.tocsr(), self._matrix(outward)

    def read_next(self) -> Sparse:
        """Articles x articles: the share of one's recent readers who opened the other right after it."""
        graph, size = self.graph, len(self.graph.catalogue)
        before, after = sequence(graph, self.whole.newest)
        weights = faded(graph.first[after], self.whole.newest, DAY) * (self.weights[after] > 0)
        weights /= self.whole.trends[-1][graph.articles[before]] + 2
        return Sparse((weights, (graph.articles[before], graph.articles[after])), shape=(size, size))

    def share_held(self, articles: Ints) -> Floats:
        """How much of these articles' readership this graph has."""
        held = np.bincount(self.graph.articles, self.weights, len(self.graph.catalogue))[articles]
        return np.where(held > 0, held / np.maximum(self.whole.strengths[articles], 1e-9), 1)

    def _by_reader(self, power: float) -> Floats:
        return self.root * np.repeat(np.maximum(self.degrees, 1).astype(np.float32) ** power, self.degrees)

    def _by_article(self, values: Floats) -> Floats:
        return values[self.graph.articles]

    def _matrix(self, values: Floats) -> Sparse:
        matrix = csr(values, self.graph.articles, self.graph.indptr, len(self.graph.catalogue))
        if self.degrees.max(initial=0) > ROBOT:
            matrix = matrix.copy()
            matrix.eliminate_zeros()
        return matrix


class ClosestReaders:
    """What the few readers most like a history have read. The one signal that is not a sum over its articles."""

    def __init__(self, graph: Graph) -> None:
        degrees = np.diff(graph.indptr)
        self.scale = np.where(degrees <= ROBOT, np.maximum(degrees, 1) ** -0.5, 0).astype(np.float32)
        self.browsed = with_data(graph.browsed, graph.browsed.data)
        self.readers = keep_largest(with_data(self.browsed, self.scale[graph.rows]).T.tocsr(), _LIGHTEST)

    def of(self, histories: Histories) -> Sparse:
        read = histories.matrix(self.browsed.shape[1])
        cosines = pruned_product(
            with_data(read, histories.lengths[owners(read.indptr)] ** -0.5), self.readers, _CLOSEST
        )
        return with_data(cosines, cosines.data**6) @ self.browsed


def sequence(graph: Graph, newest: int) -> tuple[Ints, Ints]:
    """Pairs of edges from the last week, as two arrays: a reader's view, and their next one within an hour."""
    recent = np.flatnonzero(graph.first > max(newest - 7 * DAY, NO_TIME))
    times, rows = graph.first[recent], graph.rows[recent]
    order = order_within(rows, times)
    recent, gaps = recent[order], np.diff(times[order])
    follows = np.flatnonzero((np.diff(rows[order]) == 0) & (gaps > 0) & (gaps < HOUR))
    return recent[follows], recent[follows + 1]
