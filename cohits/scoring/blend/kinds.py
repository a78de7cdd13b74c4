"""The kinds of signal. Each class is a decorator that declares a function as a signal."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from cohits.graph.arrays import Floats, Ints
from cohits.scoring.method import Reason

if TYPE_CHECKING:
    from cohits.scoring.blend.facts import Facts

Function = TypeVar("Function", bound=Callable[..., Any])
DECLARED: list["Signal"] = []


@dataclass(eq=False)
class Signal:
    name: str
    weight: float = 0.0  # in the built-in ranker; calibration fits a site's own
    reason: Callable[["Facts", int], Reason | None] | None = None  # given if it raised that article's score
    compute: Callable[..., Any] = field(init=False)

    def __call__(self, compute: Function) -> Function:
        self.compute = compute
        DECLARED.append(self)
        return compute

    def __reduce__(self) -> tuple[Any, ...]:
        return _named, (self.name,)


@dataclass(eq=False)
class Link(Signal):
    """compute(subgraphs, mu, lam) gives a value for each node. A history's value is the sum over its articles' rows."""

    worth: float = 1.0  # for a place in a row, and so on a shortlist
    focus: float = 1.0  # a power of each article's weight in the history: the higher, the more the last one leads


@dataclass(eq=False)
class Lead(Signal):
    """compute(rows, histories, weights) gives a Source, or None: articles that the histories lead to by other ways."""

    worth: float = 1.0  # for a place on a shortlist, where all the links together are worth 1


@dataclass(eq=False)
class Trait(Signal):
    """compute(traffic) gives a value for each article, whoever asks."""

    trend: float = 0.0  # its weight in the list for a reader with no history


@dataclass(eq=False)
class Fit(Signal):
    """compute(traffic, histories, columns) gives histories x places, or histories x 1 if it is the same for all."""


class Source(NamedTuple):
    """History i sums the spans indptr[i]:indptr[i + 1]. Span j is starts[j]:ends[j] of the last three arrays."""

    indptr: Ints
    starts: Ints
    ends: Ints
    weights: Floats  # spans x signals; the first also weighs the priorities
    columns: Ints
    priorities: Floats
    values: Floats  # entries x signals


def _named(name: str) -> Signal:
    from cohits.scoring.blend.signals import SIGNALS

    return next(signal for signal in SIGNALS if signal.name == name)
