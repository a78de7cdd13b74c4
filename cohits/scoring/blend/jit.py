"""Runs a loop as plain Python while that is cheaper than loading numba, and compiled from then on."""

from collections.abc import Callable
from functools import cache
from typing import Any

from cohits.scoring.blend import kernels

_INTERPRETED_STEPS = 400_000  # about as long as it takes to import numba and load its cache
_steps = 0


def runner(kernel: Callable[..., Any], steps: int) -> Callable[..., Any]:
    """The kernel, in the form that suits a job of this many steps. Both forms give the same result."""
    global _steps
    _steps += steps
    return kernel if _steps <= _INTERPRETED_STEPS else _compiled()[kernel]


def compile_all() -> None:
    """From now on run compiled, as a long-lived process should."""
    runner(kernels.product, _INTERPRETED_STEPS + 1)


@cache
def _compiled() -> dict[Callable[..., Any], Callable[..., Any]]:
    from numba.extending import register_jitable

    from cohits.scoring.compiling import compiled

    register_jitable(kernels.largest)
    loops = (kernels.product, kernels.link, kernels.shortlist, kernels.choose)
    return {loop: compiled(loop, error_model="numpy") for loop in loops}
