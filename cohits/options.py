"""The base class of every set of options, and the kinds of value that several sets share.

A set is declared once, beside the code that uses it. The same class checks the keywords of a Python call, gives the
command line its flags and help, is the schema of an HTTP request, and checks the settings that a store has saved.
Modules that declare one must not import numpy, since `--help` imports them.
"""

import difflib
import os
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from datetime import timedelta
from numbers import Integral
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainValidator,
    ValidationError,
    WithJsonSchema,
    model_validator,
)

from cohits.errors import InputError, UnknownOptionError
from cohits.messages import Message, Option
from cohits.times import duration

MAX_K = 1_000
MAX_IDS = 1_000  # in a visitor's history, or in any other list of ids
_MOST_KEYS = 30
_PLAINER = {" after validation": "", "greater than or equal to": "at least", "less than or equal to": "at most"}
_LONGEST_SHOWN = 100  # characters of a wrong value


class Options(BaseModel):
    """A frozen set of named values that refuses unknown keys, so that a misspelt filter cannot pass for no filter."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    def __init__(self, /, **values: Any) -> None:
        """Check values that come from Python, where text is not a number. Raises `InputError`."""
        self._checked({name: plain(value) for name, value in values.items()}, strict=True, into=self)

    # As in pydantic's own RootModel. Otherwise the text of a request or a flag would pass through here, and be refused.
    __init__.__pydantic_base_init__ = True  # type: ignore[attr-defined]

    @classmethod
    def parsed(cls, values: Mapping[str, Any], owner: str = "") -> Self:
        """Check values that come from a command line or from JSON, where "5" is a number. Raises `InputError`."""
        return cls._checked(dict(values), strict=False, owner=owner)

    @classmethod
    def among(cls, arguments: Mapping[str, Any]) -> Self:
        """Check those of a function's `locals()` that are options of this set."""
        return cls(**{name: arguments[name] for name in cls.model_fields if name in arguments})

    def given(self) -> dict[str, Any]:
        """Return the values that were given, without the defaults of the others."""
        return {name: value for name, value in self if name in self.model_fields_set}

    def replaced(self, **changes: Any) -> Self:
        """Return a checked copy with these values changed."""
        return type(self)(**self.given() | changes)

    @classmethod
    def _checked(cls, values: dict[str, Any], *, strict: bool, owner: str = "", into: Self | None = None) -> Self:
        refuse_unknown(values, cls.model_fields, owner or cls.__name__)
        try:
            return cls.__pydantic_validator__.validate_python(values, strict=strict, self_instance=into)
        except ValidationError as error:
            refusal = _refusal(error.errors()[0], values)
        raise refusal  # out here, so that it does not keep pydantic's error, which quotes every value

    @model_validator(mode="before")
    @classmethod
    def _few_keys(cls, given: Any) -> Any:
        """Otherwise each unknown key of a request would make an error of its own."""
        if isinstance(given, dict) and len(given) > _MOST_KEYS:
            unknown = next(key for key in given if key not in cls.model_fields)
            raise ValueError(f"it has {len(given):,} keys, and {unknown[:60]!r} is none that it may have")
        return given


def refuse_unknown(names: Iterable[str], known: Collection[str], owner: str) -> None:
    """Raise `UnknownOptionError` for the first name that is not known, and suggest a close one."""
    for name in names:
        if name not in known:
            offered = difflib.get_close_matches(str(name), known, 1, cutoff=0.75) or list(known)
            choices = Message(", ".join(["{}"] * len(offered)) or "none", *map(Option, offered))
            template = "{} has no option {}; " + ("did you mean {}?" if len(offered) == 1 < len(known) else "it has {}")
            raise UnknownOptionError(Message(template, owner, Option(str(name)), choices))


def plain(value: Any) -> Any:
    """A numpy scalar stands for the Python value that it holds."""
    return value.item() if getattr(value, "ndim", None) == 0 else value


def _refusal(error: Mapping[str, Any], values: dict[str, Any]) -> InputError:
    """Turn one of pydantic's errors into one that carries the option."""
    cause = error.get("ctx", {}).get("error")
    if isinstance(cause, InputError) and (cause.options or not error["loc"]):
        return cause
    name = error["loc"][0]
    if cause:
        several = not isinstance(values.get(name), str | float) and isinstance(error["loc"][-1], int)
        place = f" at position {error['loc'][1]}" if several else ""
        return InputError(Message("{} is not valid{}: {}", Option(name), place, cause))
    value = values.get(name)
    shown = isinstance(value, str | int | float) and len(str(value)) <= _LONGEST_SHOWN and name != "password"
    _, should, expected = error["msg"].partition(", unable")[0].partition("should ")
    for theirs, ours in _PLAINER.items():
        expected = expected.replace(theirs, ours)
    problem = should + expected if should else f"is not valid: {error['msg'].lower()}"
    return InputError(Message("{} {}", Option(name, value if shown else None), problem))


@dataclass(frozen=True)
class Placeholder:
    """What stands for a value in the command line's help, such as FILE. It goes inside `Annotated`."""

    text: str


def as_id(value: object) -> str:
    """Ids are strings. A number stands for its digits, as it does in a frame."""
    if isinstance(value, str):
        if value and "\0" not in value and (value.isascii() or value.encode(errors="replace").decode() == value):
            return value
        raise InputError("an id or a name must not be empty, nor have a NUL or a broken character")
    if (isinstance(value, Integral) and not isinstance(value, bool)) or (isinstance(value, float) and value % 1 == 0):
        return str(int(value))
    raise InputError(f"an id or a name is text or a whole number, not {type(value).__name__}")


def as_tuple(values: Any) -> tuple[Any, ...]:
    """One value stands for a list of one, and None for an empty one."""
    if values is None:
        return ()
    if isinstance(values, Mapping) or hasattr(values, "columns"):  # which would stand for its keys
        raise InputError(f"it takes a list or one column, not a whole {type(values).__name__}")
    return (values,) if isinstance(values, str | bytes) or not isinstance(values, Iterable) else tuple(values)


def _duration(value: Any) -> Any:
    duration(value)
    return value


def as_path(value: Any) -> Path:
    if not isinstance(value, str | os.PathLike) or "\0" in str(value):
        raise InputError(f"a path is text or a Path, with no NUL, and not {value!r:.{_LONGEST_SHOWN}}")
    return Path(value)


Id = Annotated[str, BeforeValidator(as_id), Placeholder("ID")]
Ids = Annotated[tuple[Id, ...], Field(max_length=MAX_IDS, fail_fast=True), BeforeValidator(as_tuple)]
Names = Annotated[Ids, Placeholder("NAME")]
Period = Annotated[str | timedelta, PlainValidator(_duration), WithJsonSchema({"type": "string"}), Placeholder("TIME")]
# An empty name, as from an unset shell variable, names no file.
File = Annotated[Path, PlainValidator(lambda value: None if value == "" else as_path(value)), Placeholder("FILE")]
Count = Annotated[int, Field(ge=1), Placeholder("N")]
Whole = Annotated[int, Field(ge=0), Placeholder("N")]
Share = Annotated[float, Field(gt=0, lt=1), Placeholder("SHARE")]
ListLength = Annotated[int, Field(ge=1, le=MAX_K, description="The length of a list"), Placeholder("N")]
DryRun = Annotated[bool, Field(description="Say what would happen, and change nothing")]
