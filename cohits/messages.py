"""Messages that name options. The library says which option it means, and each interface spells it in its own way."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass


@dataclass(frozen=True)
class Option:
    """An option, by its keyword in Python, and perhaps a value to give it."""

    name: str
    value: object = None


Spelling = Callable[[Option], str]


def as_keyword(option: Option) -> str:
    """Python's spelling: `timezone=`, or `date_order='day-first'`."""
    return f"{option.name}={'' if option.value is None else repr(option.value)}"


def spelled(value: object, spelling: Spelling) -> object:
    """Return the text of an error, a message or a report that names options, and anything else as it is."""
    return value.spelled(spelling) if hasattr(value, "spelled") else value


# Text that is written to a file or a store in the middle of a task cannot be spelled afterwards, as an error can.
written_spelling: ContextVar[Spelling] = ContextVar("written_spelling", default=as_keyword)


@contextmanager
def writing_in(spelling: Spelling) -> Iterator[None]:
    """Within this block, a file of bad rows and the saved error of a refresh name options in this spelling."""
    token = written_spelling.set(spelling)
    try:
        yield
    finally:
        written_spelling.reset(token)


class Message:
    """A constant template with a `{}` for each value. A value is an `Option`, a message or error, or plain text."""

    def __init__(self, template: str, *values: object) -> None:
        self.template, self.values = template, values

    def __str__(self) -> str:
        return self.spelled(as_keyword)

    def spelled(self, spelling: Spelling) -> str:
        def text(value: object) -> object:
            return spelling(value) if isinstance(value, Option) else spelled(value, spelling)

        return self.template.format(*map(text, self.values))

    @property
    def options(self) -> list[Option]:
        nested = (getattr(value, "options", [value]) for value in self.values)
        return [value for values in nested for value in values if isinstance(value, Option)]
