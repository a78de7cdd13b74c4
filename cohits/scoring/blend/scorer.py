"""From histories to lists: a shortlist by links and trends, which the ranker then orders."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from cohits.graph.arrays import Floats, Ints, Mask, Sparse, offsets, owners
from cohits.graph.histories import Histories
from cohits.graph.hops import Hops, MatrixHops
from cohits.graph.model import Graph
from cohits.scoring import solver
from cohits.scoring.blend import features, kernels, links, seeds
from cohits.scoring.blend.edges import ClosestReaders
from cohits.scoring.blend.explain import explain
from cohits.scoring.blend.jit import runner
from cohits.scoring.blend.products import stacked
from cohits.scoring.blend.ranker import Ranker
from cohits.scoring.blend.sizes import TRENDING, Sizes
from cohits.scoring.method import Reason, Scorer
from cohits.scoring.ranking import best
from cohits.scoring.threads import in_parts

_ON_SUBJECT = 0.2  # a cosine
_AT_ONCE = 128  # histories whose features fit the processor's cache


@dataclass(frozen=True, kw_only=True)
class Blend:
    mu: float = 0.8
    lam: float = 0.5
    weights: dict[str, Any] | None = field(default=None, repr=False)  # from calibration; otherwise built in

    def __post_init__(self) -> None:
        solver.check_settings(self.mu, self.lam)

    def fit(self, graph: Graph, hops: Hops | None = None) -> "BlendScorer":
        return BlendScorer(self, graph, hops)


class BlendScorer(Scorer):
    trends = True

    def __init__(self, method: Blend, graph: Graph, hops: Hops | None, only: Ints | None = None) -> None:
        super().__init__(graph)
        self.method = method
        self.hops = hops
        self.sizes = Sizes.of(timed=graph.timed)
        self.ranker = Ranker.of(method.weights, timed=graph.timed)
        self.features = features.Features(graph)
        self.trend = self.features.trend
        self.trending = best(self.trend, len(self.trend)).astype(np.uint32)
        self.stories = graph.catalogue.text.stories.view(np.uint32)
        # Where there are times, recency tells more than this signal does, at a fraction of the cost.
        self.closest = None if hops or graph.timed else ClosestReaders(graph)
        self.links = None if hops else links.of_every_article(graph, mu=method.mu, lam=method.lam, only=only)

    def top(self, histories: Histories, k: int, allowed: Mask) -> tuple[Ints, Floats]:
        """A score is the article's share of its shortlist: the ranker's guess that it is read next."""
        columns, scores = self._ordered(histories, k, k, allowed)
        return columns, np.where(columns >= 0, np.exp(scores), -np.inf)

    def rank(self, histories: Histories, allowed: Mask) -> Floats:
        """The shortlist in its order, followed by everything else as it trends."""
        ranks = super().rank(histories, allowed)
        columns, scores = self._ordered(histories, 1, self.sizes.linked + TRENDING, allowed)
        rows, places = np.nonzero(columns >= 0)
        ranks[rows, columns[rows, places]] = scores[rows, places]
        return ranks

    def score(self, histories: Histories) -> Floats:
        return np.tile(self.trend - 1000, (len(histories), 1))

    def explain(self, history: Histories, articles: Ints, allowed: Mask) -> list[list[Reason]]:
        columns, found = self.shortlists(history, len(articles), allowed)
        counted = _newest(history, self.sizes.history).articles
        near = self.graph if self.hops is None else self._subgraph(counted)
        return explain(self.graph, near, counted, articles, columns[0], found, self.ranker)

    def subgraph(self, history: Histories) -> tuple[Ints, Ints]:
        counted = _newest(history, self.sizes.history).articles
        hops = self.hops or MatrixHops(self.graph)
        readers = seeds.readers_near(self.graph, hops, counted)
        return readers, np.union1d(counted, hops.articles_of(readers))

    def shortlists(self, histories: Histories, k: int, allowed: Mask) -> tuple[Ints, Floats]:
        """Histories x places of columns, padded with -1, and histories x features x places."""
        counted = _newest(histories, self.sizes.history)
        weights = features.history_weights(counted)
        if self.links is None:
            table, closest = self._from_subgraphs(counted, weights)
            once = np.arange(len(histories) + 1, dtype=np.uint32)
            sources = once, once[:-1], np.ones((len(histories), kernels.SIGNALS), np.float32)
        else:
            table, closest = self.links, [self.closest.of(counted)] if self.closest else []
            sources = counted.indptr.astype(np.uint32), counted.articles.astype(np.uint32), weights
        width = self.sizes.linked + max(TRENDING, k)
        columns = np.full((len(histories), width), -1, np.int32)
        found = np.zeros((len(histories), len(features.NAMES), width), np.float32)
        read = histories.indptr.astype(np.uint32), histories.articles.astype(np.uint32)
        articles = allowed, self.stories, self.trending, self.features.traits
        run = runner(kernels.shortlist, 4 * len(sources[1]) * table.columns.shape[1] + 20 * columns.size)
        run(
            read,
            sources,
            tuple(table),
            stacked(closest) if closest else _no_rows(len(histories)),
            articles,
            self.sizes.linked,
            columns,
            found,
        )
        self.features.finish(found, columns, counted)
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
                if self.features.fresh.any():
                    self._lift_a_new_article(some, columns, found, scores)
                if (empty := some.lengths == 0).any():
                    scores[empty] = np.append(self.trend, 0)[columns[empty]]
                out_columns[rows], out_scores[rows] = self._best(columns, scores, places)

        in_parts(work, len(histories), 0 if self.hops else 20_000 * len(histories))
        return out_columns, out_scores

    def _lift_a_new_article(self, histories: Histories, columns: Ints, found: Floats, scores: Floats) -> None:
        """An article that nobody has seen cannot earn views, so one on the reader's subject is sure of tenth place."""
        scores[columns < 0] = -1e5
        close = features.raw_signal(found, "text") >= _ON_SUBJECT * np.sqrt(np.maximum(histories.lengths, 1))[:, None]
        new = self.features.fresh[columns] & close & (columns >= 0)
        rows = np.flatnonzero(new.any(axis=1))
        places = np.where(new[rows], scores[rows], -np.inf).argmax(axis=1)
        scores[rows, places] = np.maximum(scores[rows, places], np.sort(scores[rows])[:, -10] + 2e-4)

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

    def _from_subgraphs(self, counted: Histories, weights: Floats) -> tuple[links.Links, list[Sparse]]:
        rows, closest = [], []
        for row in range(len(counted)):
            subgraph, own = self._subgraph(counted[row]), weights[counted.indptr[row] : counted.indptr[row + 1]]
            method = self.method
            rows.append(links.of_one_history(self.graph, subgraph, counted[row], own, mu=method.mu, lam=method.lam))
            if not self.graph.timed:
                closest.append(ClosestReaders(subgraph).of(counted.slice(slice(row, row + 1))))
        return links.Links(*map(np.concatenate, zip(*rows, strict=True))), closest

    def _subgraph(self, read: Ints) -> Graph:
        assert self.hops is not None
        return self.hops.edges(seeds.readers_near(self.graph, self.hops, read))


def _no_rows(rows: int) -> tuple[Ints, Ints, Floats]:
    return np.zeros(rows + 1, np.uint32), np.empty(0, np.uint32), np.empty(0, np.float32)


def _newest(histories: Histories, limit: int) -> Histories:
    lengths = histories.lengths
    if lengths.max(initial=0) <= limit:
        return histories
    kept = histories.indptr[1:][owners(histories.indptr)] - np.arange(len(histories.articles)) <= limit
    articles, times, counts = histories.articles[kept], histories.times[kept], histories.counts[kept]
    return Histories(offsets(np.minimum(lengths, limit)), articles, times, counts, histories.asked_at)
