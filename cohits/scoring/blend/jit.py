"""Runs a loop as plain Python while that is cheaper than loading numba, and compiled from then on."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import pairwise
from typing import Any

from cohits.scoring.blend import kernels

_INTERPRETED_STEPS = 400_000  # about as long as it takes to import numba and load its cache
_STEPS_FOR_A_THREAD = 2_000_000
CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
_steps = 0


def runner(kernel: Callable[..., Any], steps: int) -> Callable[..., Any]:
    """The kernel, in the form that suits a job of this many steps. Both forms give the same result."""
    global _steps
    _steps += steps
    return kernel if _steps <= _INTERPRETED_STEPS else _compiled()[kernel]


def compile_all() -> None:
    """From now on run compiled, as a long-lived process should."""
    runner(kernels.product, _INTERPRETED_STEPS + 1)


def in_parts(work: Callable[[int, int], None], rows: int, steps: int) -> None:
    """Call work(start, end) over all rows, on every core if that pays. Rows must not depend on each other."""
    parts = min(8 * CORES, rows, steps // _STEPS_FOR_A_THREAD)
    if parts < 2 or CORES == 1:
        work(0, rows)
        return
    with ThreadPoolExecutor(CORES) as pool:
        for done in [pool.submit(work, *part) for part in pairwise(rows * at // parts for at in range(parts + 1))]:
            done.result()


@cache
def _compiled() -> dict[Callable[..., Any], Callable[..., Any]]:
    from numba import njit
    from numba.extending import register_jitable

    register_jitable(kernels.largest)
    loops = (kernels.product, kernels.link, kernels.shortlist, kernels.choose)
    return {loop: njit(cache=True, nogil=True, error_model="numpy")(loop) for loop in loops}
