"""The loop: fit each method on each round, rank in blocks, and keep the metrics of each reader."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy import sparse

from cohits.errors import InputError
from cohits.evaluation import calibration
from cohits.evaluation.metrics import METRICS, K, measure
from cohits.evaluation.splits import Cases, Part, Round
from cohits.graph.arrays import Floats, Ints, Mask
from cohits.graph.histories import Histories
from cohits.graph.model import Graph
from cohits.progress import track
from cohits.scoring.method import CELLS_AT_ONCE, Method, Scorer
from cohits.scoring.ranking import top_k


@dataclass(eq=False)
class Measured:
    """One method on one part. A reader with several cases counts once, so a robot cannot decide the result."""

    by_reader: Mapping[str, Floats]  # for each metric; the readers are the same for every method
    cases: int
    coverage: float  # the share of the articles on offer that were in some top ten
    curve: dict[str, "Measured"] = field(default_factory=dict)
    returning: "Measured | None" = None  # only the cases whose reader had been away, if there are any

    def mean(self, metric: str) -> float:
        return float(self.by_reader[metric].mean())


def measure_part(methods: Mapping[str, Method], part: Part, *, seed: int, what: str) -> dict[str, Measured]:
    ready = {name: calibration.prepared(method, part.training, seed) for name, method in methods.items()}
    tallies: dict[str, dict[str | None, _Tally]] = {name: defaultdict(_Tally) for name in methods}
    returning = {name: _Tally() for name in methods}

    def steps() -> Iterator[tuple[Round, str]]:
        for build in part.rounds:
            one = build()
            one.check()
            if len(one.cases.readers):
                yield from ((one, name) for name in methods)

    for one, name in track(steps(), what, total=len(part.rounds) * len(methods)):
        scorer = _fit(name, ready[name], one.graph)
        for label, cases in [(None, one.cases), *one.curve.items()]:
            for rows, values, lists in _ranked(name, scorer, cases, one.allowed):
                tallies[name][label].add(cases.readers[rows], values, lists, one.allowed)
                if cases.returning is not None and (back := cases.returning[rows]).any():
                    returning[name].add(cases.readers[rows[back]], values[back], lists[back], one.allowed)
        del scorer  # before the next one is built

    measured = {}
    for name, by_label in tallies.items():
        if not by_label:
            raise InputError(f"{what}: the log leaves no view to predict; load more views, or try another protocol")
        measured[name] = by_label[None].result()
        measured[name].curve = {label: tally.result() for label, tally in by_label.items() if label}
        measured[name].returning = returning[name].result() if returning[name].values else None
    return measured


def _ranked(name: str, scorer: Scorer, cases: Cases, allowed: Mask) -> Iterator[tuple[Ints, Floats, Ints]]:
    """Block by block: the cases' positions, their metrics, and their top ten."""
    at_once = max(1, CELLS_AT_ONCE // len(allowed))
    for start in range(0, len(cases.readers), at_once):
        rows = np.arange(start, min(start + at_once, len(cases.readers)))
        scores = scorer.rank(cases.histories.take(rows), allowed)
        if np.isnan(scores).any():
            raise InputError(f"{name} gave a score that is not a number")
        yield rows, measure(scores, cases.targets[rows]), top_k(scores, K)[0]


class _Tally:
    def __init__(self) -> None:
        self.readers: list[Ints] = []
        self.values: list[Floats] = []
        self.shown: set[int] = set()
        self.offered: Mask | bool = False

    def add(self, readers: Ints, values: Floats, lists: Ints, allowed: Mask) -> None:
        self.readers.append(readers)
        self.values.append(values)
        self.shown.update(lists.ravel().tolist())
        self.offered = self.offered | allowed

    def result(self) -> Measured:
        _, reader, cases = np.unique(np.concatenate(self.readers), return_inverse=True, return_counts=True)
        columns = np.concatenate(self.values).T
        by_reader = {metric: np.bincount(reader, one) / cases for metric, one in zip(METRICS, columns, strict=True)}
        return Measured(by_reader, len(reader), len(self.shown - {-1}) / max(int(np.sum(self.offered)), 1))


def _fit(name: str, method: Method, graph: Graph) -> Scorer:
    fitted: Any = method.fit(graph)
    return fitted if isinstance(fitted, Scorer) else _Own(name, graph, method if fitted is None else fitted)


class _Own(Scorer):
    """Around a user's object, which needs only `score(histories)`."""

    def __init__(self, name: str, graph: Graph, fitted: Any) -> None:
        if not callable(getattr(fitted, "score", None)):
            raise InputError(f"the fit(graph) of {name} must return an object with score(histories)")
        super().__init__(graph)
        self.name = name
        self.fitted = fitted

    def score(self, histories: Histories) -> Floats:
        scores = self.fitted.score(histories)
        scores = np.array(scores.toarray() if sparse.issparse(scores) else scores, np.float64)
        if scores.shape != (shape := (len(histories), self.graph.shape[1])):
            raise InputError(f"{self.name} must score histories x articles, {shape}, not {scores.shape}")
        return scores
