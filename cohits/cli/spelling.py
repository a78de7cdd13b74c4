"""Options as the command line writes them."""

from collections.abc import Mapping

from cohits.messages import Option

_RENAMED = {"k": "-k", "columns": "--column", "statuses": "--status", "all_readers": "--all", "folder": "--from"}


def flag(name: str) -> str:
    """The flag for an option's keyword in Python."""
    return _RENAMED.get(name) or f"--{name.replace('_', '-')}"


def as_flag(option: Option) -> str:
    """`--timezone`, `--date-order day-first`, or `--column user_id=visitor`."""
    if isinstance(option.value, Mapping):
        return " ".join(f"{flag(option.name)} {key}={value}" for key, value in option.value.items())
    return flag(option.name) if option.value is None or option.value is True else f"{flag(option.name)} {option.value}"


def with_flags(value: object) -> object:
    """The text of an error, a message or a report that names options. Anything else is returned as it is."""
    return value.spelled(as_flag) if hasattr(value, "spelled") else value
