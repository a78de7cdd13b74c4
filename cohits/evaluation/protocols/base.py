"""The base class of the evaluation protocols."""

import dataclasses
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

from cohits.evaluation.splits import Split
from cohits.graph.model import Graph
from cohits.scoring.checks import check_count


@dataclass(frozen=True, kw_only=True)
class Protocol:
    """A way to hold out part of a log. Its fields are the options of `evaluate`."""

    name: ClassVar[str]
    methods: ClassVar[tuple[str, ...]]  # compared unless the user names others
    samples: ClassVar[tuple[str, ...]]  # the options that only save time
    metric: ClassVar[str] = "nDCG@10"  # decides the tuning and the verdict

    def splits(self, graph: Graph, random: np.random.Generator) -> list[Split]:
        """Divide the log into training graphs and cases. Each split gives one table of results."""
        raise NotImplementedError

    def in_full(self) -> Self:
        """Return the same protocol with no limit on the size of any sample."""
        unlimited: dict[str, Any] = dict.fromkeys(self.samples)
        return dataclasses.replace(self, **unlimited)

    def _check_samples(self) -> None:
        for option in self.samples:
            if getattr(self, option) not in (None, getattr(type(self), option)):
                check_count(option, getattr(self, option))
