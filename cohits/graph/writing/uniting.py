"""How two accounts of a reader's views of an article become one. Loading again, or in another order, changes nothing.

Times are united. The count at each time, and the count of views without a time, take the larger.
"""

from typing import NamedTuple

from cohits.graph.stores.interface import Reads
from cohits.ingest.records import Pair, Views
from cohits.times import NO_TIME

# Format 1 kept all but one view of a dated count as views without a time. This entry among a pair's repeats says
# that its untimed views may be such, so that loading the same counts again dates them and does not double them.
MAYBE_DATED = {NO_TIME: 0}


class _Viewed(NamedTuple):
    times: list[int]
    untimed: int
    repeats: dict[int, int]


def differences(reads: Reads, views: Views) -> tuple[Views, Views, int]:
    """The pairs that are new, those that change as they will then be, and how many views the two add."""
    stored, changed = reads.views(views.users, views.articles), Views()
    if not stored:
        return views, changed, views.total()
    place, pairs = {pair: at for at, pair in enumerate(stored.pairs())}, views.pairs()
    places = list(map(place.get, pairs))
    new, before = views.select([at is None for at in places]), 0
    for pair, at, times, untimed in zip(pairs, places, views.times, views.untimed, strict=True):
        if at is None or (times == stored.times[at] and untimed <= stored.untimed[at] and pair not in views.repeats):
            continue
        old = _Viewed(stored.times[at], stored.untimed[at], stored.repeats.get(pair, {}))
        if (united := _union(old, _Viewed(times, untimed, views.repeats.get(pair, {})))) != old:
            changed.add(pair, *united)
            before += len(old.times) + old.untimed + sum(old.repeats.values())
    return new, changed, new.total() + changed.total() - before


def renamed(views: Views, names: dict[str, str]) -> Views:
    """Several URLs of one article become one pair, as between two loads."""
    pairs: dict[Pair, _Viewed] = {}
    for (user, article), times, untimed, repeats in views.rows():
        pair, one = (user, names.get(article, article)), _Viewed(times, untimed, repeats)
        pairs[pair] = _union(pairs[pair], one) if pair in pairs else one
    result = Views(samples=views.samples)
    for pair, one in pairs.items():
        result.add(pair, *one)
    return result


def without_range(views: Views, start: int, end: int) -> Views:
    """The same pairs, less the views at or after `start` and before `end`. A pair may be left with none."""
    times = [[time for time in some if not start <= time < end] for some in views.times]
    repeats = {
        pair: kept
        for pair, some in views.repeats.items()
        if (kept := {time: more for time, more in some.items() if time == NO_TIME or not start <= time < end})
    }
    return Views(views.users, views.articles, times, views.untimed, views.samples, repeats)


def viewed(views: Views) -> list[bool]:
    return [bool(times or untimed) for times, untimed in zip(views.times, views.untimed, strict=True)]


def mark_format_1(views: Views) -> Views:
    """Marks the pairs that have views both with and without a time, and gives those."""
    mixed = views.select([bool(times and untimed) for times, untimed in zip(views.times, views.untimed, strict=True)])
    mixed.repeats = {pair: mixed.repeats.get(pair, {}) | MAYBE_DATED for pair in mixed.pairs()}
    views.repeats |= mixed.repeats
    return mixed


def _union(one: _Viewed, other: _Viewed) -> _Viewed:
    times = sorted({*one.times, *other.times})
    if not one.repeats and not other.repeats:
        return _Viewed(times, max(one.untimed, other.untimed), {})
    repeats = {time: max(one.repeats.get(time, 0), other.repeats.get(time, 0)) for time in one.repeats | other.repeats}
    if not (untimed := max(_still_untimed(one, repeats), _still_untimed(other, repeats))):
        repeats.pop(NO_TIME, None)
    return _Viewed(times, untimed, repeats)


def _still_untimed(one: _Viewed, repeats: dict[int, int]) -> int:
    if NO_TIME not in one.repeats:
        return one.untimed
    return max(0, one.untimed - sum(repeats.get(time, 0) - one.repeats.get(time, 0) for time in one.times))
