"""The two inner loops that numpy cannot vectorize. Importing numba is slow, so import this only to use it."""

from functools import partial

import numpy as np

from cohits.graph.arrays import Floats, Ints
from cohits.scoring.compiling import compiled

_compiled = partial(compiled, fastmath=True)


@_compiled
def _dot(a: Floats, b: Floats) -> float:
    total = a.dtype.type(0)
    for k in range(len(a)):
        total += a[k] * b[k]
    return total  # type: ignore[return-value]


@_compiled
def _add(target: Floats, factor: float, source: Floats) -> None:
    for k in range(len(target)):
        target[k] += factor * source[k]


@_compiled
def solve_rows(
    indptr: Ints,
    indices: Ints,
    values: Floats,
    fixed: Floats,
    solved: Floats,
    diagonal: Floats,
    scale: Floats,
    extra: float,
    steps: int,
    tolerance: float,
) -> None:
    """Improve each row u of `solved` towards (diagonal + extra Σ v vᵀ) u = Σ x v, over the row's cells.

    Conjugate gradients, preconditioned by `scale`, for at most `steps` steps.
    """
    residual, direction, product = np.empty_like(diagonal), np.empty_like(diagonal), np.empty_like(diagonal)
    for row in range(len(solved)):
        u, start, end = solved[row], indptr[row], indptr[row + 1]
        if start == end:
            u[:] = 0
            continue
        for k in range(len(u)):
            residual[k] = -diagonal[k] * u[k]
        for at in range(start, end):
            v = fixed[indices[at]]
            _add(residual, values[at] - extra * _dot(v, u), v)
        for k in range(len(u)):
            direction[k] = scale[k] * residual[k]
        size = _dot(residual, direction)
        small = tolerance * tolerance * size
        for _ in range(steps):
            for k in range(len(u)):
                product[k] = diagonal[k] * direction[k]
            for at in range(start, end):
                v = fixed[indices[at]]
                _add(product, extra * _dot(v, direction), v)
            curvature = _dot(direction, product)
            if size <= small or curvature <= 0:
                break
            _add(u, size / curvature, direction)
            _add(residual, -size / curvature, product)
            for k in range(len(u)):
                product[k] = scale[k] * residual[k]
            before, size = size, _dot(residual, product)
            for k in range(len(u)):
                direction[k] = product[k] + size / before * direction[k]


@_compiled
def descend_cells(
    order: Ints,
    rows: Ints,
    columns: Ints,
    values: Floats,
    weights: Floats,
    left: Floats,
    right: Floats,
    left_decay: Floats,
    right_decay: Floats,
    rate: float,
) -> None:
    """One gradient step for each cell, on ½ weight p² - value p with p = u·v, and on its share of the penalty."""
    for at in order:
        u, v = left[rows[at]], right[columns[at]]
        # Shortened where a full step would overshoot, so that no rate and no outlier can make it diverge.
        step = rate / (1 + rate * (weights[at] * (_dot(u, u) + _dot(v, v)) + abs(values[at])))
        move = step * (values[at] - weights[at] * _dot(u, v))
        keep_u, keep_v = 1 / (1 + rate * left_decay[rows[at]]), 1 / (1 + rate * right_decay[columns[at]])
        for k in range(len(u)):
            u[k], v[k] = keep_u * (u[k] + move * v[k]), keep_v * (v[k] + move * u[k])
