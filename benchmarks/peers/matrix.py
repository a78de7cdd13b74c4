"""Peers that learn from a plain readers x articles matrix, as the libraries' do."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from scipy import linalg, sparse

from benchmarks.peers.recency import ages, trend, weighted
from cohits.graph.arrays import Floats, Sparse, keep_largest, row_indices, with_data
from cohits.graph.histories import Histories
from cohits.graph.model import Graph
from cohits.scoring.method import Scorer

Predict = Callable[[sparse.csr_matrix], Floats]  # from histories x articles to scores


@dataclass(frozen=True, kw_only=True)
class Peer:
    window_hours: float | None = None  # learn only from views this recent
    decay: float = 1.0  # an article of the history weighs this times the one read after it

    def fit(self, graph: Graph, hops: None = None) -> Scorer:
        fallback = trend(graph, min(1.0, (self.window_hours or np.inf) / 2))
        return _PeerScorer(graph, _learned(replace(self, decay=1.0), graph), self.decay, fallback)

    def learn(self, views: sparse.csr_matrix, graph: Graph) -> Predict:
        raise NotImplementedError

    @property
    def needs_every_column(self) -> bool:
        """Whether articles with no view in the window change the model."""
        return False


@lru_cache(maxsize=1)  # candidates that differ only in the decay share a model
def _learned(peer: Peer, graph: Graph) -> Predict:
    recent = graph.keep(ages(graph) <= peer.window_hours) if peer.window_hours else graph
    views = sparse.csr_matrix(recent.browsed[np.diff(recent.indptr) > 0], dtype=np.float32)
    viewed = np.unique(views.indices)
    if len(viewed) < 2:  # a quiet window links nothing
        return lambda read: np.zeros(read.shape, np.float32)
    if not peer.window_hours or peer.needs_every_column:
        return peer.learn(views, graph)
    narrow = peer.learn(views[:, viewed], graph)

    def predict(read: sparse.csr_matrix) -> Floats:
        scores = np.zeros(read.shape, np.float32)
        scores[:, viewed] = narrow(read[:, viewed])
        return scores

    return predict


class _PeerScorer(Scorer):
    """Where a peer has no opinion, trending articles come first. Ties by id would handicap it."""

    def __init__(self, graph: Graph, predict: Predict, decay: float, fallback: Floats) -> None:
        super().__init__(graph)
        self.predict = predict
        self.decay = decay
        self.fallback = 1e-20 * fallback

    def score(self, histories: Histories) -> Floats:
        read = sparse.csr_matrix(weighted(histories, self.graph.shape[1], self.decay), dtype=np.float32)
        return self.predict(read.sorted_indices()) + self.fallback


@dataclass(frozen=True, kw_only=True)
class UserKnn(Peer):
    """What the k readers with the highest cosine read, each weighted by a power of it."""

    k: int = 100
    power: float = 2.0

    def learn(self, views: sparse.csr_matrix, graph: Graph) -> Predict:
        readers, lengths = views.T.tocsr(), np.sqrt(views.getnnz(axis=1))

        def predict(read: sparse.csr_matrix) -> Floats:
            overlap = Sparse(read @ readers)
            nearest = keep_largest(with_data(overlap, overlap.data / lengths[overlap.indices]), self.k)
            # Relative to the nearest reader, so that a high power does not sink the scores below the fallback.
            relative = nearest.data / nearest.max(axis=1).toarray()[row_indices(nearest.indptr)]
            return (with_data(nearest, relative**self.power) @ views).toarray()

        return predict


@dataclass(frozen=True, kw_only=True)
class Als(Peer):
    """implicit's ALS. A history is folded in by `recalculate_user`."""

    factors: int = 64
    regularization: float = 30.0
    alpha: float = 10.0
    iterations: int = 15

    def learn(self, views: sparse.csr_matrix, graph: Graph) -> Predict:
        from implicit.cpu.als import AlternatingLeastSquares

        model = AlternatingLeastSquares(
            self.factors, self.regularization, self.alpha, iterations=self.iterations, num_threads=1, random_state=0
        )
        model.fit(views, show_progress=False)
        return lambda read: model.recalculate_user(np.arange(read.shape[0]), read) @ model.item_factors.T


@dataclass(frozen=True, kw_only=True)
class Bm25(Peer):
    """implicit's nearest articles, on BM25 weights."""

    neighbours: int = 200
    k1: float = 1.2
    b: float = 0.75

    needs_every_column = True  # its weights count them

    def learn(self, views: sparse.csr_matrix, graph: Graph) -> Predict:
        from implicit.nearest_neighbours import ItemItemRecommender, bm25_weight

        # What BM25Recommender.fit does, with the conversion to CSR that it would warn of.
        model = ItemItemRecommender(self.neighbours, num_threads=1)
        model.fit(bm25_weight(views.T, self.k1, self.b).T.tocsr().astype(np.float64), show_progress=False)
        return lambda read: (read @ model.similarity).toarray()


@dataclass(frozen=True, kw_only=True)
class Rp3Beta(Peer):
    """irspack's random walk of three steps."""

    alpha: float = 1.0
    beta: float = 0.2
    top_k: int = 300
    normalize_weight: bool = False

    def learn(self, views: sparse.csr_matrix, graph: Graph) -> Predict:
        from irspack import RP3betaRecommender

        model = RP3betaRecommender(views, self.alpha, self.beta, self.top_k, self.normalize_weight, n_threads=1)
        return model.learn().get_score_cold_user


@dataclass(frozen=True, kw_only=True)
class Ease(Peer):
    """Steck's EASE: with P = (XᵀX + λI)⁻¹, an unread article j scores -(xP)ⱼ / Pⱼⱼ. Terms join X as readers."""

    regularization: float = 100.0
    text_weight: float = 0.0
    terms: int = 5000  # the weightiest ones; with all of citeulike-t's, one fit takes minutes

    @property
    def needs_every_column(self) -> bool:
        return bool(self.text_weight)

    def learn(self, views: sparse.csr_matrix, graph: Graph) -> Predict:
        x = Sparse(views)
        if self.text_weight:
            postings = graph.catalogue.postings
            shared = postings[np.diff(postings.indptr) > 1]
            weightiest = np.argsort(-shared.power(2).sum(axis=1), kind="stable")[: self.terms]
            x = sparse.vstack([x, shared[weightiest] * self.text_weight**0.5], format="csr", dtype=np.float32)
        if x.shape[0] >= x.shape[1]:
            p = self._inverse(x.T @ x)
            return lambda read: -(read @ p) / p.diagonal()
        # With fewer rows than articles, invert on the other side: λP = I - Xᵀ(XXᵀ + λI)⁻¹X.
        inverse, xt = self._inverse(x @ x.T), x.T.tocsr()
        blocks = (xt[start : start + 2000] for start in range(0, xt.shape[0], 2000))
        diagonal = 1 - np.concatenate([block.multiply(block @ inverse).sum(axis=1) for block in blocks])
        return lambda read: ((read @ xt) @ inverse) @ x / diagonal

    def _inverse(self, gram: Sparse) -> Floats:
        dense = gram.toarray(order="F")
        dense[np.diag_indices_from(dense)] += self.regularization
        upper, failed = linalg.lapack.spotri(linalg.cholesky(dense, overwrite_a=True), overwrite_c=True)
        if failed:
            raise linalg.LinAlgError("EASE's matrix is singular")
        return np.ascontiguousarray(upper + np.triu(upper, 1).T)


@dataclass(frozen=True, kw_only=True)
class TfIdf(Peer):
    """The sum of cosine similarities to the history, each to a power. A window keeps only articles viewed in it."""

    power: float = 1.0

    needs_every_column = True

    def learn(self, views: sparse.csr_matrix, graph: Graph) -> Predict:
        text = graph.catalogue
        stale = (views.getnnz(axis=0) == 0) & bool(self.window_hours)

        def predict(read: sparse.csr_matrix) -> Floats:
            used, scores = np.unique(read.indices), np.zeros(read.shape, np.float32)
            for some in np.array_split(used, 1 + len(used) // 1000):
                scores += read[:, some] @ (text.vectors[some] @ text.postings).toarray() ** self.power
            return scores - 1000.0 * stale

        return predict
