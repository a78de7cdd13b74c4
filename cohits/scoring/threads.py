"""Sharing rows among the cores. numpy, scipy and the compiled kernels all let go of the interpreter's lock."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

from cohits.batching import CORES

_STEPS_FOR_A_THREAD = 2_000_000


def in_parts(work: Callable[[int, int], None], rows: int, steps: int) -> None:
    """Call work(start, end) over all rows, on every core if that pays. Rows must not depend on each other."""
    parts = min(8 * CORES, rows, steps // _STEPS_FOR_A_THREAD)
    if parts < 2 or CORES == 1:
        work(0, rows)
        return
    with ThreadPoolExecutor(CORES) as pool:
        for done in [pool.submit(work, *part) for part in pairwise(rows * at // parts for at in range(parts + 1))]:
            done.result()
