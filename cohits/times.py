"""Times are UTC microseconds since 1970, held as integers."""

import re
import time
from datetime import UTC, datetime, timedelta

from cohits.errors import InputError

SECOND = 1_000_000
MINUTE = 60 * SECOND
HOUR = 60 * MINUTE
DAY = 24 * HOUR
CLOCK_SKEW = 10 * MINUTE  # how far ahead of ours another clock may run
NO_TIME = -(2**62)  # sorts before every real time, and a difference with it cannot overflow

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_UNITS = {"s": SECOND, "m": MINUTE, "h": HOUR, "d": DAY, "w": 7 * DAY}

Duration = str | timedelta


def now() -> int:
    return time.time_ns() // 1000


def to_datetime(micros: int | None) -> datetime | None:
    return None if micros is None or micros == NO_TIME else _EPOCH + timedelta(microseconds=int(micros))


def from_datetime(moment: datetime) -> int:
    """Return a datetime as microseconds. One without a zone is in UTC."""
    return (moment.replace(tzinfo=moment.tzinfo or UTC) - _EPOCH) // timedelta(microseconds=1)


def duration(value: Duration) -> int:
    """Return the microseconds in a timedelta, or in text such as 90s, 15m, 2h, 30d or 1w."""
    micros = 0
    if isinstance(value, timedelta):
        micros = value // timedelta(microseconds=1)
    elif re.fullmatch(r"[\d.]+ ?M", str(value).strip()):
        raise InputError(f"{value!r} could mean months or minutes: write days, such as 180d, or minutes, such as 15m")
    elif match := re.fullmatch(r"(\d{1,9}(?:\.\d+)?) ?([smhdw])", str(value).strip().lower()):
        micros = round(float(match[1]) * _UNITS[match[2]])
    if not 0 < micros <= 36_500 * DAY:
        raise InputError(f"{value!r} is not a duration such as 90s, 15m, 2h or 30d, above zero and at most 100 years")
    return micros


def in_words(micros: int) -> str:
    """Return a duration in the largest unit that divides it, such as "2 days" or "90 minutes"."""
    units = {"day": DAY, "hour": HOUR, "minute": MINUTE}
    name, size = next(((name, size) for name, size in units.items() if micros % size == 0), ("second", SECOND))
    return f"{micros / size:g} {name}{'s' * (micros != size)}"
