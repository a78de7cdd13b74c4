"""The log in time order: rebuild at intervals, and predict each next view."""

import dataclasses
from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np

from cohits.errors import InputError
from cohits.evaluation.protocols.base import Protocol
from cohits.evaluation.splits import Cases, Part, Round, Split, sample
from cohits.graph.arrays import Ints, Mask, csr, offsets, order_within, owners
from cohits.graph.histories import Histories
from cohits.graph.model import Graph
from cohits.scoring.checks import check_count, check_share
from cohits.times import NO_TIME, Duration, duration


@dataclass(frozen=True, kw_only=True)
class Replay(Protocol):
    name = "replay"
    methods = ("blend", "cohits", "content", "mf", "svd", "popular", "trending")
    samples = ("rebuilds", "tuning_rebuilds", "views", "tuning_views")

    every: Duration = "1h"
    held_out: float = 1 / 3  # the newest views, which are the test period
    tuning_share: float = 0.2  # the views just before them, which are the development period
    min_history: int = 1  # predict only for readers with this many earlier articles,
    max_history: int | None = None  # and no more than this many
    unviewed: bool = False  # let lists hold published articles that no rebuild has seen a view of
    rebuilds: int | Literal["auto"] | None = "auto"
    tuning_rebuilds: int | Literal["auto"] | None = "auto"
    views: int | None = 2000  # predicted in the test period
    tuning_views: int | None = 500

    def __post_init__(self) -> None:
        self._check_samples()
        duration(self.every)
        check_share("held_out", self.held_out)
        check_share("tuning_share", self.tuning_share)
        check_share("held_out and tuning_share together", self.held_out + self.tuning_share)
        check_count("min_history", self.min_history, least=0)
        if self.max_history is not None:
            check_count("max_history", self.max_history, least=self.min_history)

    def splits(self, graph: Graph, random: np.random.Generator) -> list[Split]:
        if not graph.timed:
            raise InputError("replay needs views with times, and this log has none: use the cold protocol")
        shares = [1 - self.held_out - self.tuning_share, 1 - self.held_out]
        tuning_start, start = np.quantile(graph.first[graph.first != NO_TIME], shares, method="higher").tolist()
        log = Timeline(graph)
        wanted = graph.catalogue.listed[graph.articles[log.edges]] & (log.earlier >= self.min_history)
        if self.max_history is not None:
            wanted &= log.earlier <= self.max_history
        late = log.times >= start
        tuning = wanted & ~late & (log.times >= tuning_start)
        # On a large log each rebuild costs more, and is followed by more views.
        usual = min(max(8_000_000 // len(graph.articles), 6), 30)
        rebuilds = usual if self.rebuilds == "auto" else self.rebuilds
        tuning_rebuilds = usual // 3 if self.tuning_rebuilds == "auto" else self.tuning_rebuilds
        test = self._part(log, wanted & late, start, rebuilds, self.views, random)
        development = self._part(log, tuning, tuning_start, tuning_rebuilds, self.tuning_views, random)
        whose = (
            "" if self.max_history is None else f" of readers with {self.min_history} to {self.max_history} articles"
        )
        return [Split(f"the next view{whose}, rebuilt every {self.every}", development, test)]

    def _part(
        self,
        log: "Timeline",
        wanted: Mask,
        start: int,
        rebuilds: int | None,
        limit: int | None,
        random: np.random.Generator,
    ) -> Part:
        views, every = np.flatnonzero(wanted), duration(self.every)
        moments = start + (log.times[views] - start) // every * every  # the last rebuild before each view
        chosen = np.flatnonzero(np.isin(moments, sample(np.unique(moments), rebuilds, random)))
        chosen = chosen[_in_turns(log.graph.rows[views[chosen]], limit, random)]
        views, moments = views[chosen], moments[chosen]
        rounds = [partial(self._round, log, views[moments == moment], moment) for moment in np.unique(moments).tolist()]
        return Part(_as_it_was(log.graph, start, np.empty(0, int)), rounds)

    def _round(self, log: "Timeline", views: Ints, moment: int) -> Round:
        cases = log.cases(views)
        past = _as_it_was(log.graph, moment, cases.histories.articles)
        known = past.activity.article_degrees > 0
        if self.unviewed:
            known |= past.catalogue.published != NO_TIME
        return Round(past, past.catalogue.available(moment) & known, cases)


class Timeline:
    """Each reader's first views in time order. A view is a position in these arrays."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.edges = order_within(graph.rows, graph.first).astype(np.int32)
        self.times = graph.first[self.edges]
        # Views at the same instant are not earlier than each other.
        new_instant = np.r_[True, (self.times[1:] != self.times[:-1]) | (graph.rows[1:] != graph.rows[:-1])]
        first_of_instant = np.maximum.accumulate(np.where(new_instant, np.arange(len(self.edges)), 0))
        self.earlier = (first_of_instant - graph.indptr[graph.rows]).astype(np.int32)

    def cases(self, views: Ints) -> Cases:
        graph = self.graph
        readers, indptr = graph.rows[views], offsets(self.earlier[views])
        before = np.arange(indptr[-1]) + (graph.indptr[readers] - indptr[:-1])[owners(indptr)]
        once = np.ones(len(before), np.int32)  # a repeat view may have come later
        histories = Histories(indptr, graph.articles[self.edges[before]], self.times[before], once, self.times[views])
        targets = csr(np.ones(len(views)), graph.articles[self.edges[views]], np.arange(len(views) + 1), graph.shape[1])
        return Cases(readers, histories, targets)


def _in_turns(readers: Ints, limit: int | None, random: np.random.Generator) -> Ints:
    """At most `limit` positions: a random view of each reader, then another, so that no robot fills the sample."""
    order = np.lexsort((random.random(len(readers)), readers))
    turn = np.arange(len(readers)) - np.searchsorted(readers, readers)  # `readers` is ascending
    return np.sort(order[np.lexsort((random.random(len(readers)), turn))[:limit]])


def _as_it_was(graph: Graph, moment: int, read_since: Ints) -> Graph:
    """The views before a moment, and no text of articles that had not appeared: it would shift the term weights."""
    past, catalogue = graph.before(moment), graph.catalogue
    appeared = (past.activity.article_degrees > 0) | ((catalogue.published != NO_TIME) & (catalogue.published < moment))
    appeared[read_since] = True
    sizes = np.diff(catalogue.terms.indptr)
    kept = np.repeat(appeared, sizes)
    past.catalogue = dataclasses.replace(
        catalogue,
        titles=[title if shown else "" for title, shown in zip(catalogue.titles, appeared.tolist(), strict=True)],
        terms=csr(
            catalogue.terms.data[kept],
            catalogue.terms.indices[kept],
            offsets(sizes * appeared),
            len(catalogue.vocabulary),
        ),
    )
    return past
