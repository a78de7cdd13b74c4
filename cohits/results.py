"""The lists that the Python API returns."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from cohits.frames import Column, Tabular

Basis = Literal["history", "trending", "popular", "newest"]


@dataclass(slots=True)
class Why:
    """One reason why an article is on a list."""

    kind: str  # readers, next, terms, indirect, trending, popular or new
    text: str  # the reason as a sentence
    article_id: str | None = None  # the article of the history that led here
    readers: int | None = None  # how many readers the reason rests on
    terms: tuple[str, ...] = ()  # the words that the two articles share


@dataclass(slots=True)
class Recommendation:
    """One article on a list."""

    rank: int  # from 1
    article_id: str
    score: float  # higher is better; scores compare only within one list
    title: str
    url: str
    basis: Basis = "history"  # otherwise the method had nothing to go by, and this is the list for everyone
    reasons: tuple[Why, ...] = ()  # with explain=True, the weightiest first


@dataclass(slots=True)
class SimilarReader:
    """One reader who is like another."""

    rank: int  # from 1
    user_id: str
    score: float


class Recommendations(list[Recommendation], Tabular):
    """A list of `Recommendation`, best first. As a frame it has a column for each of their fields."""

    basis: Basis  # what the list rests on
    unknown: list[str]  # the ids in `read` that name no article

    def __init__(self, items: Iterable[Recommendation], basis: Basis, unknown: Iterable[str] = ()) -> None:
        super().__init__(items)
        self.basis = basis
        self.unknown = list(unknown)

    def __reduce__(self) -> tuple[Any, ...]:
        return Recommendations, (list(self), self.basis, self.unknown)

    def frame_columns(self) -> list[Column]:
        return _columns(self)


class RecommendationLists(list[Recommendations], Tabular):
    """One `Recommendations` for each reader or history, in the order in which they were given.

    As a frame it has a row for each article of each list, led by the columns `list` (its position) and `user_id`.
    """

    users: list[str | None]  # the reader of each list, or None for a history alone

    def __init__(self, lists: Iterable[Recommendations] = (), users: Iterable[str | None] = ()) -> None:
        super().__init__(lists)
        self.users = list(users)

    def frame_columns(self) -> list[Column]:
        positions = [position for position, items in enumerate(self) for _ in items]
        return [
            Column("list", int, positions),
            Column("user_id", str, [self.users[position] for position in positions], nullable=True),
            *_columns([item for items in self for item in items]),
        ]


class SimilarReaders(list[SimilarReader], Tabular):
    """A list of `SimilarReader`, the closest first."""

    def frame_columns(self) -> list[Column]:
        return _of_fields(self, rank=int, user_id=str, score=float)


def _columns(items: Sequence[Recommendation]) -> list[Column]:
    reasons = Column("reasons", str, ["; ".join(reason.text for reason in item.reasons) for item in items])
    return [*_of_fields(items, rank=int, article_id=str, score=float, title=str, url=str, basis=str), reasons]


def _of_fields(items: Sequence[object], **types: type) -> list[Column]:
    return [Column(name, kind, [getattr(item, name) for item in items]) for name, kind in types.items()]
