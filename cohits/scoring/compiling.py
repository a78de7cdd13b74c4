"""Compiling a loop with numba, which is slow to import."""

from collections.abc import Callable
from typing import Any

from numba import njit


def compiled(loop: Callable[..., Any], **options: Any) -> Callable[..., Any]:
    """The loop as machine code that lets go of the interpreter's lock, cached on disk where there is a place."""
    try:
        return njit(cache=True, nogil=True, **options)(loop)
    except RuntimeError:  # neither the install nor the home folder can be written, so each process compiles anew
        return njit(nogil=True, **options)(loop)
