"""The two inner loops that numpy cannot vectorize. Importing numba is slow, so import this only to use it."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from cohits.graph.arrays import Floats, Ints
from cohits.scoring.compiling import compiled
from cohits.scoring.factorization.objective import Factors

_compiled = partial(compiled, fastmath=True)


class CsrRows(NamedTuple):
    """Consecutive rows of a CSR matrix. `indptr` points into the whole matrix's `indices` and `values`."""

    indptr: Ints
    indices: Ints
    values: Floats


class RowSystem(NamedTuple):
    """The system (diagonal + extra_weight Σ v vᵀ) u = Σ x v, with sums over a row's cells, and when to stop."""

    fixed: Floats  # V, columns x rank
    diagonal: Floats  # rank
    preconditioner: Floats  # rank
    extra_weight: Any  # 1 - the missing weight, as a scalar of V's precision
    steps: int  # at most
    tolerance: float  # of the residual, relative to that at the start


class Visits(NamedTuple):
    """The cells that one pass of stochastic descent visits. Each array has one entry for each cell."""

    order: Ints  # a permutation of the cells
    rows: Ints
    columns: Ints
    values: Floats
    weights: Floats


class Decay(NamedTuple):
    """The share of its penalty that each row and each column pays at one visit."""

    rows: Floats
    columns: Floats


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
def solve_rows(cells: CsrRows, system: RowSystem, solved: Floats) -> None:
    """Improve each row u of `solved` (rows x rank) in place, by preconditioned conjugate gradients on its system."""
    indptr, indices, values = cells.indptr, cells.indices, cells.values
    fixed, diagonal, preconditioner, extra_weight = (
        system.fixed,
        system.diagonal,
        system.preconditioner,
        system.extra_weight,
    )
    residual, direction, product = np.empty_like(diagonal), np.empty_like(diagonal), np.empty_like(diagonal)
    for row in range(len(solved)):
        u, start, end = solved[row], indptr[row], indptr[row + 1]
        if start == end:
            u[:] = 0
            continue
        for k in range(len(u)):
            residual[k] = -diagonal[k] * u[k]
        for cell in range(start, end):
            v = fixed[indices[cell]]
            _add(residual, values[cell] - extra_weight * _dot(v, u), v)
        for k in range(len(u)):
            direction[k] = preconditioner[k] * residual[k]
        norm = _dot(residual, direction)
        converged = system.tolerance * system.tolerance * norm
        for _ in range(system.steps):
            for k in range(len(u)):
                product[k] = diagonal[k] * direction[k]
            for cell in range(start, end):
                v = fixed[indices[cell]]
                _add(product, extra_weight * _dot(v, direction), v)
            curvature = _dot(direction, product)
            if norm <= converged or curvature <= 0:
                break
            _add(u, norm / curvature, direction)
            _add(residual, -norm / curvature, product)
            for k in range(len(u)):
                product[k] = preconditioner[k] * residual[k]
            previous_norm, norm = norm, _dot(residual, product)
            for k in range(len(u)):
                direction[k] = product[k] + norm / previous_norm * direction[k]


@_compiled
def descend_cells(visits: Visits, factors: Factors, decay: Decay, rate: float) -> None:
    """Take one gradient step in place for each visit, on ½ weight p² - value p with p = u·v, and on the penalty."""
    rows, columns, values, weights = visits.rows, visits.columns, visits.values, visits.weights
    for cell in visits.order:
        u, v = factors.rows[rows[cell]], factors.columns[columns[cell]]
        # Shortened where a full step would overshoot, so that no rate and no outlier can make it diverge.
        step = rate / (1 + rate * (weights[cell] * (_dot(u, u) + _dot(v, v)) + abs(values[cell])))
        move = step * (values[cell] - weights[cell] * _dot(u, v))
        keep_u, keep_v = 1 / (1 + rate * decay.rows[rows[cell]]), 1 / (1 + rate * decay.columns[columns[cell]])
        for k in range(len(u)):
            u[k], v[k] = keep_u * (u[k] + move * v[k]), keep_v * (v[k] + move * u[k])
