"""Checks of numeric settings, with messages for the user."""

from numbers import Integral, Real

from cohits.errors import InputError


def check_count(name: str, value: object, least: int = 1) -> None:
    if not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{name} must be a whole number of at least {least}, not {value!r}")


def check_share(name: str, value: object, below: float = 1) -> None:
    if not isinstance(value, Real) or not 0 < float(value) < below:
        raise InputError(f"{name} must be above 0 and below {below}, not {value!r}")
