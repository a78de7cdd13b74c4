"""What a protocol makes of a log: graphs to learn from, and cases whose answers those graphs do not hold."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from cohits.errors import CohitsError
from cohits.graph.activity import VISIT_GAP
from cohits.graph.arrays import Ints, Mask, Sparse, csr, offsets
from cohits.graph.histories import Histories
from cohits.graph.model import Graph
from cohits.times import NO_TIME

AWAY = VISIT_GAP  # a pause this long ends a visit, so the reader's next view is a return


class LeakError(CohitsError):
    """A method was about to see what it is asked to predict."""


@dataclass(eq=False)
class Cases:
    """Questions and their answers. Case i asks what reader `readers[i]` reads, given history i."""

    readers: Ints
    histories: Histories
    targets: Sparse  # cases x articles
    returning: Mask | None = None  # the cases to report apart, whose reader had been away

    @classmethod
    def of(cls, graph: Graph, known: Ints, hidden: Ints) -> "Cases":
        """One case, without times, for each reader with a `hidden` edge. Both are edge positions, reader by reader."""
        hidden = hidden[graph.catalogue.listed[graph.articles[hidden]]]  # no list may hold the others
        readers, sizes = np.unique(graph.rows[hidden], return_counts=True)
        known = known[np.isin(graph.rows[known], readers)]
        histories = Histories(
            offsets(np.bincount(np.searchsorted(readers, graph.rows[known]), minlength=len(readers))),
            graph.articles[known],
            np.full(len(known), NO_TIME),
            graph.counts[known],
            np.full(len(readers), NO_TIME),
        )
        return cls(
            readers, histories, csr(np.ones(len(hidden)), graph.articles[hidden], offsets(sizes), graph.shape[1])
        )


@dataclass(eq=False)
class Round:
    """One fit of each method, and what it is asked."""

    graph: Graph
    allowed: Mask
    cases: Cases
    curve: dict[str, Cases] = field(default_factory=dict)  # further cases, by history length

    def check(self) -> None:
        """Refuse a round whose graph or histories hold an answer, or anything from after the question."""
        newest = self.graph.last.max(initial=NO_TIME)
        for cases in (self.cases, *self.curve.values()):
            histories = cases.histories
            seen = self.graph.browsed[cases.readers] + histories.matrix(len(self.allowed))
            if seen.multiply(cases.targets).nnz:
                raise LeakError("a held-out view is in the training graph or in a history")
            too_late = histories.times > np.repeat(histories.asked_at, histories.lengths)
            if too_late.any() or (newest > histories.asked_at).any():
                raise LeakError("a view from the future is in the training graph or in a history")


@dataclass(eq=False)
class Part:
    """The development part or the test part. Rounds are built when asked for, since each holds a graph."""

    training: Graph  # holds no answer of any round; a method may calibrate on it
    rounds: Sequence[Callable[[], Round]]

    @classmethod
    def of(cls, only: Round) -> "Part":
        return cls(only.graph, [lambda: only])


@dataclass(eq=False)
class Split:
    title: str  # what is predicted, for whom
    development: Part
    test: Part


def without_times(graph: Graph, edges: Mask) -> Graph:
    """Only these edges, with no times.

    A split that ignores the clock leaves other readers' later views in the graph. Their times would tell a
    method what became popular just after the history that it is shown.
    """
    kept = graph.keep(edges)
    kept.first = kept.last = np.full(len(kept.articles), NO_TIME)
    return kept


def sample(population: Ints, size: int | None, random: np.random.Generator) -> Ints:
    """At most `size` members, in ascending order. None takes all."""
    return np.sort(random.permutation(population)[:size])
