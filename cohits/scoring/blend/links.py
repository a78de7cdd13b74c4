"""The signals that lead from what was read to other articles. All are linear in the history.

So they are worked out either once for every article, and then summed over any history, or directly for one
history on its subgraph.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from cohits.graph.activity import Activity, edge_weights, faded
from cohits.graph.arrays import Floats, Ints, Mask, Sparse, csr, owners, with_data
from cohits.graph.catalogue import Catalogue
from cohits.graph.model import Graph
from cohits.scoring import solver
from cohits.scoring.blend import kernels
from cohits.scoring.blend.jit import in_parts, runner
from cohits.scoring.blend.products import pruned, pruned_product, unsigned
from cohits.times import DAY, HOUR, NO_TIME
from knobs import K

NAMES = ("solve", "co-reading", "read next", "text", "solve from text", "text from solve")
_WORTH = np.array(K.get("worth",[1, 1, 1, 0.7, 0.5, 0.3]), np.float32)  # for a place on the shortlist; the ranker does the rest
_TABLE_ENTRIES = 16_000_000


class Links(NamedTuple):
    """For each source, the articles that it leads to. Row i has sizes[i] entries."""

    sizes: Ints
    columns: Ints
    priorities: Floats
    values: Floats  # sources x entries x signals


def of_every_article(graph: Graph, *, mu: float, lam: float) -> Links:
    size = len(graph.catalogue)
    width = min(K.get("width",160), max(32, _TABLE_ENTRIES // max(size, 1)))
    k = K.get("k", width * 5 // 8)
    edges, favour = _Edges(graph, graph.activity), _favour(graph)
    every = sparse.eye_array(size, dtype=np.float32, format="csr")
    solved = solve_all(edges.scaled, mu=mu, lam=lam, k=k, favour=favour)
    text = _without_diagonal(_text(graph.catalogue, every, k + 1, favour))
    signals = [
        solved,
        _without_diagonal(edges.co_reading(every, k + 1, favour)),
        edges.read_next(every, k, favour),
        with_data(text, text.data ** K.get("tp",1)),
        _without_diagonal(pruned_product(_strongest(text), solved, k, favour)),
        _without_diagonal(_text(graph.catalogue, pruned(solved, K.get("st",20), np.ones(size,np.float32)), k, favour)),
    ]
    return _merged(signals, width, favour)


def of_one_history(
    graph: Graph, subgraph: Graph, articles: Ints, weights: Floats, *, mu: float, lam: float
) -> Links:
    """One row, for these articles with these weights for each signal. `graph` gives only totals and text."""
    size, k = len(graph.catalogue), 300
    edges, favour = _Edges(subgraph, graph.activity), _favour(graph)
    favour[articles] = 0

    def source(signal: int, scale: Floats | float = 1.0) -> Sparse:
        return csr((weights[:, signal] * scale).astype(np.float32), articles, np.array([0, len(articles)]), size)

    # The subgraph holds only some of a popular article's readers, who stand for the rest.
    held = np.bincount(subgraph.articles, edges.weights, size)
    scale = np.where(held > 0, graph.activity.strengths / np.maximum(held, 1e-9), 1)
    each = csr(np.ones(len(articles), np.float32), articles, np.arange(len(articles) + 1), size)
    mix = Sparse(weights[:, 3][None])
    neighbours = _text(graph.catalogue, each, 100, favour)
    starts = sparse.vstack([source(0, scale[articles]), mix @ _strongest(neighbours)], format="csr")
    solved = pruned(solve_directly(edges.scaled, starts, mu=mu, lam=lam), k, favour)
    signals = [
        solved[:1],
        edges.co_reading(source(1, scale[articles]), k, favour),
        edges.read_next(source(2, scale[articles]), k, favour),
        pruned(mix @ with_data(neighbours, neighbours.data ** K.get("tp",1)), k, favour),
        solved[1:],
        _text(graph.catalogue, pruned(solved[:1], K.get("st",20), np.ones(size,np.float32)), k, favour),
    ]
    return _merged(signals, k, favour)


def solve_directly(scaled: Sparse, starts: Sparse, *, mu: float, lam: float) -> Sparse:
    """F - F⁰ on the article side of equation 11, for each row of `starts`, where both transitions are N."""
    used, columns = np.unique(scaled.indices, return_inverse=True)
    small = csr(scaled.data, columns.astype(np.int32), scaled.indptr, len(used))
    y0 = starts.toarray()[:, used].T
    peak = np.maximum(y0.max(axis=0, initial=0), 1e-20)
    x0 = np.zeros((small.shape[0], len(peak)), np.float32)
    y = solver.regularized(small, small.T, x0, y0 / peak, mu=mu, lam=lam, tolerance=1e-3)[1]
    gained = Sparse(np.maximum(y * peak - y0, 0).T)
    return csr(gained.data, used[gained.indices], gained.indptr, scaled.shape[1])


def solve_all(scaled: Sparse, *, mu: float, lam: float, k: int, favour: Floats, depth: int = K.get("depth",3)) -> Sparse:
    """The same from every article at once, pruned to k entries a row, without the article itself.

    With nothing starting on the reader side, the solve is a power series in G = NᵀN. The solver itself gives
    the coefficients, when it is run on polynomials: multiplying by G shifts them by one place.
    """
    unit = np.eye(depth + 1)[0]
    same, shift = sparse.eye_array(depth + 1, format="csr"), sparse.eye_array(depth + 1, k=-1, format="csr")
    coefficients = solver.regularized(same, shift, 0 * unit, unit, mu=mu, lam=lam)[1].astype(np.float32)
    gram = pruned_product(scaled.T.tocsr(), scaled, k + 1, favour)
    identity = sparse.eye_array(gram.shape[0], dtype=np.float32, format="csr")
    series = gram * coefficients[depth]
    for coefficient in coefficients[depth - 1 : 0 : -1]:  # Horner's rule
        series = pruned_product(series + coefficient * identity, gram, k + 1, favour)
    return _without_diagonal(series)


def text_neighbours(catalogue: Catalogue, allowed: Mask, k: int) -> tuple[Ints, Floats]:
    """Each article's k nearest allowed articles by text, best first and padded with -1, and their cosines."""
    every = sparse.eye_array(len(catalogue), dtype=np.float32, format="csr")
    found = _without_diagonal(_text(catalogue, every, 2 * k, allowed.astype(np.float32)))
    rows = owners(found.indptr)
    order = np.lexsort((found.indices, -found.data, rows))
    places = np.arange(found.nnz) - found.indptr[rows]
    columns, cosines = np.full((len(catalogue), 2 * k), -1, np.int32), np.zeros((len(catalogue), 2 * k))
    columns[rows, places], cosines[rows, places] = found.indices[order], found.data[order]
    return columns[:, :k], cosines[:, :k]


def sequence(graph: Graph, since: int) -> tuple[Ints, Ints]:
    """Pairs of edges, as two arrays: a reader's view, and their next one within an hour."""
    recent = np.flatnonzero(graph.first > max(since, NO_TIME))
    times, rows = graph.first[recent], graph.rows[recent]
    # One integer sorts by reader, then by time in steps of 2^16 microseconds.
    order = np.argsort((rows.astype(np.int64) << 32) + ((times - since) >> 16), kind="stable")
    recent, gaps = recent[order], np.diff(times[order])
    follows = np.flatnonzero((np.diff(rows[order]) == 0) & (gaps > 0) & (gaps < HOUR))
    return recent[follows], recent[follows + 1]


class _Edges:
    """A graph's edges, faded, and scaled by the whole graph's degrees."""

    def __init__(self, graph: Graph, whole: Activity) -> None:
        self.graph, self.whole = graph, whole
        self.weights = edge_weights(graph, whole.newest)
        degrees = np.diff(graph.indptr)
        self.of_reader = np.repeat(np.maximum(degrees, 1).astype(np.float32), degrees)
        self.of_article = np.maximum(whole.strengths, 1e-6)[graph.articles]
        self.scaled = self._matrix(np.sqrt(self.weights / (self.of_reader * (self.of_article+K.get("shrink",0)))))

    def co_reading(self, sources: Sparse, k: int, favour: Floats) -> Sparse:
        """The share of a source's readers who read each article, with less discount for heavy readers."""
        root = self.weights**K.get("cw",0.5) / self.of_reader**K.get("cu",0.25)
        to_readers = self._matrix(root / (self.of_article + 2)**K.get("ca",1)).T.tocsr()
        return pruned_product(sources @ to_readers, self._matrix(root), k, favour)

    def read_next(self, sources: Sparse, k: int, favour: Floats) -> Sparse:
        """The share of a source's recent readers who opened each article right after it."""
        graph, newest, size = self.graph, self.whole.newest, len(favour)
        before, after = sequence(graph, newest - 14 * DAY)
        weights = faded(graph.first[after], newest, int(K.get("nh",24)*HOUR)) * (self.weights[after] > 0)
        weights /= self.whole.trends[-1][graph.articles[before]] + 2
        steps = Sparse((weights, (graph.articles[before], graph.articles[after])), shape=(size, size))
        return pruned_product(sources, steps, k, favour)

    def _matrix(self, values: Floats) -> Sparse:
        graph = self.graph
        matrix = csr(values.astype(np.float32, copy=False), graph.articles, graph.indptr, len(graph.catalogue))
        if not values.all():  # robots
            matrix = matrix.copy()
            matrix.eliminate_zeros()
        return matrix


def _favour(graph: Graph) -> Floats:
    """Which articles deserve one of a row's few places: above all those being read now, and those never read."""
    activity = graph.activity
    favour = 1 + np.log1p(activity.trends[2]) * K.get("fav",0.5) + K.get("favnew",1)*(activity.article_degrees == 0)
    return favour.astype(np.float32)


def _text(catalogue: Catalogue, sources: Sparse, k: int, favour: Floats) -> Sparse:
    """The cosine of each article with the weightiest terms of each source."""
    text = catalogue.text
    terms = pruned_product(sources, text.leading, 64, np.ones(text.leading.shape[1], np.float32))
    return pruned_product(terms, text.leading_postings, k, favour)


def _strongest(neighbours: Sparse) -> Sparse:
    return pruned(with_data(neighbours, neighbours.data**K.get("cube",3)), K.get("ts",20), np.ones(neighbours.shape[1], np.float32))


def _without_diagonal(matrix: Sparse) -> Sparse:
    matrix.data[matrix.indices == owners(matrix.indptr)] = 0
    matrix.eliminate_zeros()
    return matrix


def _merged(signals: list[Sparse], width: int, favour: Floats) -> Links:
    rows, width = signals[0].shape[0], max(1, min(width, len(favour)))
    links = Links(
        np.zeros(rows, np.uint32),
        np.zeros((rows, width), np.uint32),
        np.zeros((rows, width), np.float32),
        np.zeros((rows, width, kernels.SIGNALS), np.float32),
    )
    stacked = unsigned(sparse.vstack(signals, format="csr"))
    steps = 10 * len(stacked[1])
    run = runner(kernels.merge, steps)
    in_parts(lambda start, end: run(start, end, stacked, _WORTH, favour, tuple(links)), rows, steps)
    return links
