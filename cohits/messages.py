"""Messages that name options. The library says which option it means, and each interface spells it in its own way."""

from collections.abc import Callable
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


class Message:
    """A constant template with a `{}` for each value. A value is an `Option`, another `Message`, or plain text."""

    def __init__(self, template: str, *values: object) -> None:
        self.template, self.values = template, values

    def __str__(self) -> str:
        return self.spelled(as_keyword)

    def spelled(self, spelling: Spelling) -> str:
        def text(value: object) -> object:
            if isinstance(value, Message):
                return value.spelled(spelling)
            return spelling(value) if isinstance(value, Option) else value

        return self.template.format(*map(text, self.values))

    @property
    def options(self) -> list[Option]:
        nested = (value.options if isinstance(value, Message) else [value] for value in self.values)
        return [value for values in nested for value in values if isinstance(value, Option)]
