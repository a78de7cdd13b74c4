"""From histories to lists: a shortlist by links and trends, which the ranker then orders."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from cohits.graph.arrays import Floats, Ints, Mask, offsets, owners
from cohits.graph.histories import Histories
from cohits.graph.hops import Hops, MatrixHops
from cohits.graph.model import Graph
from cohits.scoring import solver
from cohits.scoring.blend import features, kernels, links, seeds
from cohits.scoring.blend.explain import explain
from cohits.scoring.blend.jit import in_parts, runner
from cohits.scoring.blend.ranker import Ranker
from cohits.scoring.method import Reason, Scorer
from cohits.scoring.ranking import best
from knobs import K

LINKED = K.get("linked",72)  # places on a shortlist for articles that the history leads to,
TRENDING = K.get("trending",24)  # and for trending ones
_NEWEST = {True: K.get("newest",30), False: 200}  # articles of a history that count, in a log with times and in one without
_AT_ONCE = 128  # histories whose features fit the processor's cache


@dataclass(frozen=True, kw_only=True)
class Blend:
    mu: float = K.get("mu",0.8)
    lam: float = K.get("lam",0.5)
    weights: dict[str, Any] | None = field(default=None, repr=False)  # from calibration; otherwise built in

    def __post_init__(self) -> None:
        solver.check_settings(self.mu, self.lam)

    def fit(self, graph: Graph, hops: Hops | None = None) -> "BlendScorer":
        return BlendScorer(self, graph, hops)


class BlendScorer(Scorer):
    trends = True

    def __init__(self, method: Blend, graph: Graph, hops: Hops | None) -> None:
        super().__init__(graph)
        self.method = method
        self.hops = hops
        self.ranker = Ranker.of(method.weights, timed=graph.timed)
        self.traits = features.traits(graph)
        self.trend = features.trend(self.traits)
        self.trending = best(self.trend, len(self.trend)).astype(np.uint32)
        self.stories = graph.catalogue.text.stories.view(np.uint32)
        self.links = None if hops else links.of_every_article(graph, mu=method.mu, lam=method.lam)

    def top(self, histories: Histories, k: int, allowed: Mask) -> tuple[Ints, Floats]:
        """A score is the article's share of its shortlist: the ranker's guess that it is read next."""
        columns, scores = self._ordered(histories, k, k, allowed)
        return columns, np.where(columns >= 0, np.exp(scores), -np.inf)

    def rank(self, histories: Histories, allowed: Mask) -> Floats:
        """The shortlist in its order, followed by everything else as it trends."""
        ranks = super().rank(histories, allowed)
        columns, scores = self._ordered(histories, 1, LINKED + TRENDING, allowed)
        rows, places = np.nonzero(columns >= 0)
        ranks[rows, columns[rows, places]] = scores[rows, places]
        return ranks

    def score(self, histories: Histories) -> Floats:
        return np.tile(self.trend - 1000, (len(histories), 1))

    def explain(self, history: Histories, articles: Ints, allowed: Mask) -> list[list[Reason]]:
        columns, found = self.shortlists(history, len(articles), allowed)
        counted = _newest(history, self.graph.timed).articles
        near = self.graph if self.hops is None else self.hops.edges(self._readers(counted))
        return explain(self.graph, near, counted, articles, columns[0], found, self.ranker)

    def subgraph(self, history: Histories) -> tuple[Ints, Ints]:
        counted = _newest(history, self.graph.timed).articles
        readers = self._readers(counted)
        return readers, np.union1d(counted, (self.hops or MatrixHops(self.graph)).articles_of(readers))

    def shortlists(self, histories: Histories, k: int, allowed: Mask) -> tuple[Ints, Floats]:
        """Histories x places of columns, padded with -1, and histories x features x places."""
        counted = _newest(histories, self.graph.timed)
        weights = features.history_weights(counted)
        if self.links is None:
            table = self._direct_links(counted, weights)
            once = np.arange(len(histories) + 1, dtype=np.uint32)
            sources = once, once[:-1], np.ones((len(histories), kernels.SIGNALS), np.float32)
        else:
            table = self.links
            sources = counted.indptr.astype(np.uint32), counted.articles.astype(np.uint32), weights
        width = LINKED + max(TRENDING, k)
        columns = np.full((len(histories), width), -1, np.int32)
        found = np.zeros((len(histories), len(features.NAMES), width), np.float32)
        read = histories.indptr.astype(np.uint32), histories.articles.astype(np.uint32)
        articles = allowed, self.stories, self.trending, self.traits
        run = runner(kernels.shortlist, 4 * len(sources[1]) * table.columns.shape[1] + 20 * columns.size)
        run(0, len(histories), read, sources, tuple(table), articles, LINKED, columns, found)
        features.finish(found, features.context(histories, self.traits, self.graph.activity.newest))
        return columns, found

    def _ordered(self, histories: Histories, k: int, places: int, allowed: Mask) -> tuple[Ints, Floats]:
        """The first `places` of each shortlist by the ranker, one article a story, with the log of their shares."""
        out_columns = np.empty((len(histories), places), np.int32)
        out_scores = np.empty((len(histories), places), np.float32)

        def work(start: int, end: int) -> None:
            for first in range(start, end, _AT_ONCE):
                rows = slice(first, min(first + _AT_ONCE, end))
                some = histories.slice(rows)
                columns, found = self.shortlists(some, k, allowed)
                scores = self.ranker.score(found)
                if (empty := some.lengths == 0).any():
                    scores[empty] = np.append(self.trend, 0)[columns[empty]]
                out_columns[rows], out_scores[rows] = self._best(columns, scores, places)

        in_parts(work, len(histories), 0 if self.hops else 20_000 * len(histories))
        return out_columns, out_scores

    def _best(self, columns: Ints, scores: Floats, places: int) -> tuple[Ints, Floats]:
        scores[columns < 0] = -1e5
        scores -= scores.max(axis=1, keepdims=True)
        # One integer sorts by rounded score, then by id, and carries the place along.
        keys = (scores.clip(-2000) * -1e4).astype(np.int64) << 38
        keys += (columns.view(np.uint32) & 2**27 - 1).astype(np.int64) << 11
        keys += np.arange(columns.shape[1])
        keys.sort()
        chosen = np.full((len(columns), places), -1, np.int64)
        runner(kernels.choose, chosen.size)(keys & 2**11 - 1, columns, self.stories, chosen)
        rows = np.arange(len(columns))[:, None]
        total = np.log(np.exp(scores.clip(-50)).sum(axis=1, keepdims=True))
        return np.where(chosen >= 0, columns[rows, chosen], -1), np.ceil(scores[rows, chosen] * 1e4) / 1e4 - total

    def _direct_links(self, counted: Histories, weights: Floats) -> links.Links:
        assert self.hops is not None
        rows = []
        for row in range(len(counted)):
            subgraph = self.hops.edges(self._readers(counted[row]))
            own = weights[counted.indptr[row] : counted.indptr[row + 1]]
            rows.append(
                links.of_one_history(self.graph, subgraph, counted[row], own, mu=self.method.mu, lam=self.method.lam)
            )
        return links.Links(*map(np.concatenate, zip(*rows, strict=True)))

    def _readers(self, articles: Ints) -> Ints:
        text = self.graph.catalogue.text
        cosines = (Histories.of([articles]).matrix(len(self.trend)) @ text.leading @ text.leading_postings).toarray()[0]
        cosines[articles] = 0
        alike = best(cosines, K.get("alike",10))
        return seeds.readers_near(self.graph, self.hops or MatrixHops(self.graph), articles, alike[cosines[alike] > 0])


def _newest(histories: Histories, timed: bool) -> Histories:
    lengths, limit = histories.lengths, _NEWEST[timed]
    if lengths.max(initial=0) <= limit:
        return histories
    kept = histories.indptr[1:][owners(histories.indptr)] - np.arange(len(histories.articles)) <= limit
    columns = (values[kept] for values in (histories.articles, histories.times, histories.counts))
    return Histories(offsets(np.minimum(lengths, limit)), *columns, histories.asked_at)
