"""From histories to lists: a shortlist by links, text and trends, which the ranker then orders."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from cohits.batching import in_parts
from cohits.graph.arrays import Floats, Ints, Mask, row_indices
from cohits.graph.histories import Histories
from cohits.graph.hops import Hops
from cohits.graph.model import Graph
from cohits.scoring import solver
from cohits.scoring.blend import features, kernels
from cohits.scoring.blend.explain import explain
from cohits.scoring.blend.facts import Facts
from cohits.scoring.blend.jit import INTERPRETED_STEPS, compile_all, runner
from cohits.scoring.blend.ranker import Ranker
from cohits.scoring.blend.related import Related, RelatedScorer
from cohits.scoring.blend.rows import Rows
from cohits.scoring.blend.signals import LINKS
from cohits.scoring.method import Reached, Reason, Scorer

_FROM_THE_STORE = 3  # of a history's newest articles; the graph in memory gives the others sooner
_ON_SUBJECT = 0.2  # a cosine
_AT_ONCE = 400  # histories whose features fit the processor's cache


@dataclass(frozen=True, kw_only=True)
class Blend:
    """Each article's subgraph gives it a row of links, a history sums its articles' rows, and a ranker weighs those
    sums with text and trends. `mu` and `lam` are the μ and λ of equation 11.
    """

    mu: float = 0.8
    lam: float = 0.5
    weights: dict[str, Any] | None = field(default=None, repr=False)  # from calibration; otherwise built in

    def __post_init__(self) -> None:
        solver.check_settings(self.mu, self.lam)

    def fit(self, graph: Graph, hops: Hops | None = None) -> "BlendScorer":
        return BlendScorer(self, Rows(graph, LINKS, self.mu, self.lam), hops)


class BlendScorer(Scorer):
    trends = True

    def __init__(self, method: Blend, rows: Rows, hops: Hops | None) -> None:
        super().__init__(rows.graph)
        self.rows, self.hops, self.sizes = rows, hops, rows.sizes
        self.ranker = Ranker.of(method.weights, timed=self.graph.timed)
        self.features = features.Features(rows)
        self._steps = 0

    def followed_by(self, method: object, graph: Graph) -> Scorer | None:
        rows, change = self.rows, graph.change
        if isinstance(method, Related) and graph is self.graph:
            return RelatedScorer(rows, self.hops)
        if not isinstance(method, Blend) or (method.mu, method.lam) != (rows.mu, rows.lam):
            return None
        if graph is not self.graph:
            if change is None or change.since != self.graph.identity or graph.timed != self.graph.timed:
                return None
            rows = rows.after(graph, change)
        return BlendScorer(method, rows, self.hops)

    def prepare(self) -> None:
        every = np.arange(self.graph.shape[1])
        self.rows.fill(every)
        self.graph.catalogue.text.search(every)

    def top(self, histories: Histories, k: int, allowed: Mask) -> tuple[Ints, Floats]:
        """The shortlist in the ranker's order, then the rest as they trend; one article a story.

        A score is the article's share of its shortlist: the ranker's guess that it is read next.
        """
        self._fill(histories)
        out_columns, out_scores = np.empty((len(histories), k), np.int32), np.empty((len(histories), k), np.float32)

        def work(rows: slice) -> None:
            some = histories.slice(rows)
            columns, found = self.features.of(some, allowed)
            scores = self.ranker.score(found)
            if self.features.traffic.fresh.any():
                self._lift_a_new_article(some, columns, found, scores)
            if (empty := some.lengths == 0).any():
                scores[empty] = np.append(self.features.trend, 0)[columns[empty]]
            out_columns[rows], out_scores[rows] = self._best(some, columns, scores, k, allowed)

        in_parts(work, len(histories), -(-len(histories) // _AT_ONCE))
        return out_columns, out_scores

    def rank(self, histories: Histories, allowed: Mask) -> Floats:
        columns = self.top(histories, len(allowed), allowed)[0]
        ranks = np.full((len(histories), len(allowed) + 1), -np.inf, np.float32)
        np.put_along_axis(ranks, columns, -np.arange(len(allowed), dtype=np.float32), axis=1)
        return ranks[:, :-1]

    def score(self, histories: Histories) -> Floats:
        return self.rank(histories, np.ones(self.graph.shape[1], bool))

    def shortlists(self, histories: Histories, allowed: Mask) -> tuple[Ints, Floats]:
        """Histories x places of columns, padded with -1, and histories x features x places."""
        self._fill(histories)
        return self.features.of(histories, allowed)

    def explain(self, history: Histories, articles: Ints, allowed: Mask) -> list[list[Reason]]:
        if not len(articles):
            return []
        columns, found = self.shortlists(history, allowed)
        counted = history.newest(self.sizes.history).articles
        facts = Facts(self.graph, counted, self.rows.subgraphs(counted))
        return explain(facts, articles, columns[0], found, self.ranker)

    def subgraph(self, history: Histories) -> Reached:
        self._fill(history)
        counted = history.newest(self.sizes.history).articles
        subgraphs = self.rows.subgraphs(counted)
        readers = np.concatenate([one.readers[row_indices(one.indptr)] for one in subgraphs])
        articles = np.concatenate([one.articles for one in subgraphs])
        return Reached(np.unique(readers), np.union1d(counted, articles), (readers, articles))

    def _fill(self, histories: Histories) -> None:
        counted = histories.newest(self.sizes.history).articles
        self._steps += 7 * self.sizes.links * (len(counted) + 3 * len(histories))
        if self._steps > INTERPRETED_STEPS:  # many small jobs make a large one
            compile_all()
        if self.hops:
            self.rows.fill(histories.newest(_FROM_THE_STORE).articles, self.hops)
        self.rows.fill(counted)
        self.graph.catalogue.text.search(counted)

    def _lift_a_new_article(self, histories: Histories, columns: Ints, found: Floats, scores: Floats) -> None:
        """An article that nobody has seen cannot earn views, so one on the reader's subject is sure of tenth place."""
        scores[columns < 0] = -1e5
        close = features.raw_signal(found, "text") >= _ON_SUBJECT * np.sqrt(np.maximum(histories.lengths, 1))[:, None]
        new = self.features.traffic.fresh[columns] & close & (columns >= 0)
        if len(rows := np.flatnonzero(new.any(axis=1))):
            places = np.where(new[rows], scores[rows], -np.inf).argmax(axis=1)
            scores[rows, places] = np.maximum(scores[rows, places], np.sort(scores[rows])[:, -10] + 2e-4)

    def _best(self, histories: Histories, columns: Ints, scores: Floats, k: int, allowed: Mask) -> tuple[Ints, Floats]:
        scores[columns < 0] = -1e5
        scores -= scores.max(axis=1, keepdims=True)
        shares = np.exp(scores.clip(-50))
        shares /= shares.sum(axis=1, keepdims=True)
        # One integer sorts by rounded score, then by the order of the trends, and carries the place along.
        keys = (scores.clip(-2000) * -1e4).astype(np.int64) << 38
        keys += self.features.trend_ranks[columns] << 11
        keys += np.arange(columns.shape[1])
        keys.sort()
        chosen, values = np.full((len(columns), k), -1, np.int32), np.full((len(columns), k), -np.inf, np.float32)
        read = histories.indptr.astype(np.uint32), histories.articles.astype(np.uint32)
        articles = allowed, self.features.stories, self.features.trending
        runner(kernels.choose, 3 * chosen.size)(read, keys & 2**11 - 1, columns, shares, articles, chosen, values)
        return chosen, np.minimum.accumulate(values, axis=1)
