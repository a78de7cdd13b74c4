"""What an evaluation found."""

import json
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

from cohits.evaluation.measuring import Measured
from cohits.evaluation.metrics import METRICS
from cohits.evaluation.protocols import Protocol
from cohits.evaluation.significance import Comparison, Estimate, compare, mean
from cohits.evaluation.splits import AWAY
from cohits.evaluation.tuning import Trial
from cohits.evaluation.wording import verdict
from cohits.graph.model import Graph
from cohits.times import in_words


@dataclass(frozen=True)
class Row:
    method: str
    metrics: dict[str, Estimate]
    coverage: float
    settings: dict[str, Any]  # those that tuning chose


@dataclass(eq=False)
class Table:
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


@dataclass(eq=False, repr=False)
class Evaluation:
    """One table, or in the paper's protocol one for each share of history."""

    graph: Graph
    protocol: Protocol
    part: str
    seed: int
    tables: list[Table]
    tuned: dict[str, dict[str, Any]]  # settings for `registry.make`, from the first table
    rerun: Callable[..., "Evaluation"] = field(kw_only=True)  # the same call with other arguments, for the report

    @property
    def rows(self) -> list[Row]:
        return self.tables[0].rows

    @property
    def verdict(self) -> str:
        return "\n".join(verdict(table) for table in self.tables)

    def __repr__(self) -> str:
        return f"<Evaluation: {self.verdict}>"

    def to_json(self) -> str:
        readers, articles = self.graph.shape
        content = {
            "verdict": self.verdict,
            "log": {"readers": readers, "articles": articles, "views": int(self.graph.counts.sum())},
            "protocol": self.protocol.name,
            "options": asdict(self.protocol),
            "part": self.part,
            "seed": self.seed,
            "tuned": self.tuned,
            "tables": [table.to_dict() for table in self.tables],
        }
        return json.dumps(content, indent=2, ensure_ascii=False, default=_plain)

    def write_report(self, folder: str | PathLike[str]) -> Path:
        """Write report.html and evaluation.json, and return the former. Runs what the figures still need."""
        from cohits.evaluation.report import write_report

        return write_report(self, Path(folder))


def _plain(value: Any) -> Any:
    """A grid may hold numpy's numbers, or any object."""
    return value.tolist() if hasattr(value, "tolist") else str(value)
