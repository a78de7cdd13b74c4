"""Other recommenders behind our method interface, each with a grid to tune."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import linalg, sparse

from cohits.evaluation import Grid
from cohits.graph.arrays import Floats, Sparse
from cohits.graph.histories import Histories
from cohits.graph.model import Graph
from cohits.scoring.baselines import Trending
from cohits.scoring.method import Scorer
from cohits.times import HOUR

Predict = Callable[[sparse.csr_matrix], Floats]  # from histories x articles to scores
READ_TEXT = ("EASE with text", "TF-IDF neighbours")


@dataclass(frozen=True, kw_only=True)
class Peer:
    window_hours: float | None = None  # learn only from views this recent

    def fit(self, graph: Graph, hops: None = None) -> Scorer:
        recent = graph
        if self.window_hours:
            recent = graph.keep(graph.first >= graph.activity.newest - self.window_hours * HOUR)
        views = recent.browsed[np.diff(recent.indptr) > 0]
        return _PeerScorer(graph, self.learn(sparse.csr_matrix(views, dtype=np.float32), graph))

    def learn(self, views: sparse.csr_matrix, graph: Graph) -> Predict:
        raise NotImplementedError


class _PeerScorer(Scorer):
    """Where a peer has no opinion, trending articles come first. Ties by id would handicap it."""

    def __init__(self, graph: Graph, predict: Predict) -> None:
        super().__init__(graph)
        self.predict = predict
        trending = Trending(half_life_hours=1).fit(graph).score(Histories.of([[]]))
        self.fallback = 1e-20 * trending

    def score(self, histories: Histories) -> Floats:
        return self.predict(sparse.csr_matrix(histories.matrix(self.graph.shape[1]), dtype=np.float32)) + self.fallback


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

    def learn(self, views: sparse.csr_matrix, graph: Graph) -> Predict:
        x = Sparse(views)
        if self.text_weight:
            postings = graph.catalogue.text.postings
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

    def learn(self, views: sparse.csr_matrix, graph: Graph) -> Predict:
        text = graph.catalogue.text
        stale = (views.getnnz(axis=0) == 0) & bool(self.window_hours)

        def predict(read: sparse.csr_matrix) -> Floats:
            used, scores = np.unique(read.indices), np.zeros(read.shape, np.float32)
            for some in np.array_split(used, 1 + len(used) // 1000):
                scores += read[:, some] @ (text.vectors[some] @ text.postings).toarray() ** self.power
            return scores - 1000.0 * stale

        return predict


def grids(*, windows: bool) -> dict[str, Grid]:
    """Every peer. The time window is tuned first, and again once the rest has settled."""
    window = [{"window_hours": (1, 3, 6, 12, 24, 72, None)}] if windows else []

    def grid(peer: Peer, *stages: dict) -> Grid:
        return Grid(peer, *window, *stages, *window)

    ease = {"regularization": (1.0, 3.0, 10.0, 30.0, 100.0, 300.0, 3000.0)}
    return {
        "ALS": grid(
            Als(),
            {"regularization": (3.0, 30.0, 100.0, 300.0), "alpha": (3.0, 10.0, 30.0, 100.0)},
            {"factors": (16, 64, 192)},
        ),
        "BM25 neighbours": grid(
            Bm25(), {"k1": (0.1, 1.2, 10.0, 100.0), "b": (0.0, 0.4, 0.75, 1.0)}, {"neighbours": (20, 200, 1000)}
        ),
        "RP3beta": grid(
            Rp3Beta(),
            {"beta": (0.0, 0.1, 0.2, 0.4, 0.6)},
            {"top_k": (30, 300, 1000), "normalize_weight": (False, True)},
        ),
        "EASE": grid(Ease(), ease),
        "EASE with text": grid(Ease(text_weight=10.0), ease, {"text_weight": (1.0, 3.0, 10.0, 30.0)}),
        "TF-IDF neighbours": grid(TfIdf(), {"power": (0.5, 1.0, 2.0, 3.0)}),
        "trending": Grid(Trending(), {"half_life_hours": (0.1, 0.25, 0.5, 1.0, 2.0, 3.0, 6.0, 24.0, 72.0)}),
    }
