"""The table that compares the methods on one split of a log."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

from cohits.evaluation.measuring import Measured
from cohits.evaluation.metrics import METRICS
from cohits.evaluation.significance import Comparison, Estimate, compare, mean
from cohits.evaluation.splits import AWAY
from cohits.evaluation.tuning import Trial
from cohits.frames import Column, Tabular
from cohits.times import in_words


@dataclass(frozen=True)
class Row:
    method: str
    metrics: dict[str, Estimate]
    coverage: float
    settings: dict[str, Any]  # those that tuning chose


@dataclass(eq=False)
class Table(Tabular):
    """The methods on one split."""

    title: str
    metric: str  # orders the rows and decides the verdict
    measured: dict[str, Measured]
    settings: dict[str, dict[str, Any]]
    trials: dict[str, list[Trial]]
    subject: str | None = None  # the method under study, if it is not simply the best

    @property
    def readers(self) -> int:
        return len(next(iter(self.measured.values())).by_reader[self.metric])

    @property
    def cases(self) -> int:
        return next(iter(self.measured.values())).cases

    @cached_property
    def rows(self) -> list[Row]:
        """Best first."""
        rows = [
            Row(name, {one: mean(found.by_reader[one]) for one in METRICS}, found.coverage, self.settings.get(name, {}))
            for name, found in self.measured.items()
        ]
        return sorted(rows, key=lambda row: -round(row.metrics[self.metric].value, 12))

    @cached_property
    def comparisons(self) -> list[Comparison]:
        """Every ordered pair of methods, on every metric."""
        values = {one: {row.method: self.measured[row.method].by_reader[one] for row in self.rows} for one in METRICS}
        return [comparison for one in METRICS for comparison in compare(values[one], one)]

    def against_others(self, method: str | None = None, metric: str | None = None) -> list[Comparison]:
        """One method against each other one. By default the subject or the best, on the deciding metric."""
        wanted = method or self.subject or self.rows[0].method, metric or self.metric
        return [one for one in self.comparisons if (one.method, one.metric) == wanted]

    @cached_property
    def curve(self) -> dict[str, dict[str, Estimate]]:
        """The deciding metric by method and history length. Only the cold protocol has it."""
        return {
            name: {length: mean(point.by_reader[self.metric]) for length, point in found.curve.items()}
            for name, found in self.measured.items()
            if found.curve
        }

    @cached_property
    def returning(self) -> "Table | None":
        """The same lists, counting only views whose reader had been away. Only the replay protocol has it."""
        measured = {name: found.returning for name, found in self.measured.items() if found.returning}
        title = f"readers back after {in_words(AWAY)} or more"
        return Table(title, self.metric, measured, {}, {}, self.subject) if measured else None

    def to_dict(self) -> dict[str, Any]:
        return {
            "title": self.title,
            "metric": self.metric,
            "readers": self.readers,
            "cases": self.cases,
            "rows": [asdict(row) for row in self.rows],
            "comparisons": [asdict(one) | {"significant": one.significant} for one in self.comparisons],
            "curve": {name: {at: asdict(one) for at, one in line.items()} for name, line in self.curve.items()},
            "trials": {name: [asdict(trial) for trial in trials] for name, trials in self.trials.items()},
            "returning": self.returning.to_dict() if self.returning else None,
        }

    def _columns(self) -> list[Column]:
        return tidy_columns([self])


def tidy_columns(tables: Iterable[Table]) -> list[Column]:
    """Lay tables out with one row for each table, method and metric. Coverage is a metric with no interval."""
    records: list[dict[str, Any]] = []
    for table in tables:
        for row in table.rows:
            labels = {"table": table.title, "method": row.method}
            records += [labels | {"metric": metric} | asdict(estimate) for metric, estimate in row.metrics.items()]
            records.append(labels | {"metric": "coverage", "value": row.coverage, "low": None, "high": None})
    types = {"table": str, "method": str, "metric": str, "value": float, "low": float, "high": float}
    return [
        Column(name, kind, [record[name] for record in records], nullable=name in ("low", "high"))
        for name, kind in types.items()
    ]
