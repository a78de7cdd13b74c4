"""Compiling a loop with numba, which is slow to import."""

from collections.abc import Callable
from typing import Any

from numba import njit


def compiled(loop: Callable[..., Any], **options: Any) -> Callable[..., Any]:
    """Compile the loop to machine code that releases the GIL, and cache it on disk if there is a place to write."""
    try:
        return njit(cache=True, nogil=True, **options)(loop)
    except RuntimeError:  # neither the install nor the home folder can be written, so each process compiles anew
        return njit(nogil=True, **options)(loop)
