"""Runs a loop as plain Python where that is cheaper than loading numba, and compiled once numba is loaded."""

from collections.abc import Callable
from functools import cache
from typing import Any

from cohits.scoring.blend import kernels

INTERPRETED_STEPS = 1_500_000  # about as long as it takes to import numba and load its cache


def runner(kernel: Callable[..., Any], steps: int) -> Callable[..., Any]:
    """The kernel, in the form that suits a job of this many steps. Both forms give the same result."""
    return _compiled()[kernel] if steps > INTERPRETED_STEPS or _compiled.cache_info().currsize else kernel


def compile_all() -> None:
    """From now on run compiled, as a process with many lists to make should."""
    _compiled()


@cache
def _compiled() -> dict[Callable[..., Any], Callable[..., Any]]:
    from numba.extending import register_jitable

    from cohits.scoring.compiling import compiled

    for helper in kernels.HELPERS:
        register_jitable(helper)
    return {kernel: compiled(kernel, error_model="numpy") for kernel in kernels.KERNELS}
