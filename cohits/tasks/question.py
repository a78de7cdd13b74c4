"""What can be asked for one reader, checked against the limits."""

from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Integral
from typing import Any

from cohits.errors import InputError
from cohits.times import Duration, duration

MAX_K = 1_000
MAX_IDS = 1_000  # in a visitor's history, or in a list to leave out

Ids = str | int | Iterable[str | int]


@dataclass(frozen=True, slots=True)
class Filters:
    categories: tuple[str, ...] = ()  # any of them, in any letter case
    max_age: int | None = None
    exclude: tuple[str, ...] = ()

    @classmethod
    def of(cls, category: Ids | None = None, max_age: Duration | None = None, exclude: Ids | None = None) -> "Filters":
        age = None if max_age is None else duration(max_age)
        return cls(as_ids(category, "category"), age, as_ids(exclude, "exclude"))


@dataclass(frozen=True, slots=True)
class Question:
    user: str | None = None
    read: tuple[str, ...] = ()  # oldest first
    k: int = 10
    filters: Filters = Filters()
    explain: bool = False

    @classmethod
    def of(
        cls, user: str | int | None = None, read: Ids | None = None, k: int = 10, explain: bool = False, **filters: Any
    ) -> "Question":
        reader = None if user is None else as_id(user)
        return cls(reader, as_ids(read, "read"), checked_k(k), Filters.of(**filters), explain)


def checked_k(k: int) -> int:
    if not isinstance(k, int | Integral) or not 1 <= k <= MAX_K:
        raise InputError(f"k must be a whole number from 1 to {MAX_K:,}, not {k!r}")
    return int(k)


def as_id(value: object) -> str:
    """Ids are strings. A number stands for its digits, as it does in a frame."""
    if isinstance(value, str):
        if value and "\0" not in value and (value.isascii() or value.encode(errors="replace").decode() == value):
            return value
    elif isinstance(value, Integral) or (isinstance(value, float) and value.is_integer()):
        return str(int(value))
    raise InputError("an id or a name is a whole number, or text that is not empty and has no NUL or broken character")


def as_ids(values: Ids | None, name: str) -> tuple[str, ...]:
    if values is None:
        return ()
    ids = tuple(map(as_id, [values] if isinstance(values, str | bytes) or not isinstance(values, Iterable) else values))
    if len(ids) > MAX_IDS:
        raise InputError(f"{name} may hold at most {MAX_IDS:,} values, not {len(ids):,}")
    return ids
