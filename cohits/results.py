"""What the Python API returns."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal

Basis = Literal["history", "trending", "popular", "newest"]


@dataclass(slots=True)
class Why:
    """One of the signals that ranked an article. `text` says it in a sentence."""

    kind: str  # readers, next, terms, indirect, trending, popular or new
    text: str
    article_id: str | None = None  # the article of the history that led here
    readers: int | None = None
    terms: tuple[str, ...] = ()


@dataclass(slots=True)
class Recommendation:
    rank: int
    article_id: str
    score: float
    title: str
    url: str
    basis: Basis = "history"  # otherwise the method had nothing to go by, and this is the list for everyone
    reasons: tuple[Why, ...] = ()


@dataclass(slots=True)
class SimilarReader:
    rank: int
    user_id: str
    score: float


class Recommendations(list[Recommendation]):
    """A list, best first, that also says what it rests on."""

    def __init__(self, items: Iterable[Recommendation], basis: Basis, unknown: Iterable[str] = ()) -> None:
        super().__init__(items)
        self.basis = basis
        self.unknown = list(unknown)  # ids in `read` that name no article

    def __reduce__(self) -> tuple[Any, ...]:
        return Recommendations, (list(self), self.basis, self.unknown)
