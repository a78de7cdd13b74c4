"""A log's own time, so that an old log works like a live one. No handful of views can move it."""

import numpy as np

from cohits.graph.arrays import Ints
from cohits.times import NO_TIME

_WITNESSES = 20  # readers


def clock_of(last_seen: Ints) -> int:
    """The newest of the readers' latest views that fits the pace of the others. NO_TIME in a log without times.

    A view counts if it follows the 20th newest reader by no more than twice the time that the 20 before took to come.
    A log has times once half its readers have them or, in a large log, a twentieth.
    """
    times = last_seen[last_seen != NO_TIME]
    if not len(times) or len(times) < min(len(last_seen) / 2, max(100, len(last_seen) / 20)):
        return NO_TIME
    witnesses = min(_WITNESSES, (len(times) + 1) // 2)
    newest = np.sort(np.partition(times, -min(2 * witnesses, len(times)))[-2 * witnesses :])
    limit = newest[-witnesses] + 2 * (newest[-witnesses] - newest[0])
    return int(newest[newest <= limit][-1])
