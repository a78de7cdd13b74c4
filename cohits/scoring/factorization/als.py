"""Alternating least squares: with one side fixed, each row of the other is a small linear system."""

import numpy as np

from cohits.batching import CORES, in_parts
from cohits.graph.arrays import Floats
from cohits.scoring.factorization.objective import Factors, Objective

_STEPS = 3  # of conjugate gradients in each pass; the next pass goes on from there
_STEPS_FOR_A_THREAD = 8_000_000  # multiplications


def alternate(objective: Objective, start: Factors, iterations: int) -> Factors:
    transposed = Objective(objective.cells.T.tocsr(), objective.missing_weight, objective.regularization)
    u, v = start
    for _ in range(iterations):
        u = solve_rows(objective, v, u, _STEPS)
        v = solve_rows(transposed, u, v, _STEPS)
    return Factors(u, v)


def solve_rows(objective: Objective, fixed: Floats, start: Floats, steps: int) -> Floats:
    """U for a fixed V. With w the missing weight, a row solves (w VᵀV + regularization + (1 - w) Σ v vᵀ) u = Σ x v."""
    from cohits.scoring.factorization import kernels

    cells, number = objective.cells, fixed.dtype.type
    # In the eigenvectors of VᵀV the part that all rows share is diagonal, so a step costs R and not R² a row.
    spectrum, basis = np.linalg.eigh(fixed.T @ fixed)
    diagonal = objective.missing_weight * np.maximum(spectrum, 0) + objective.regularization
    scale = 1 / (diagonal / diagonal.max() + 1e-6) if diagonal.any() else np.ones_like(diagonal)
    fixed, solved = fixed @ basis, start @ basis
    settings = diagonal, scale, number(1 - objective.missing_weight), steps, 1e4 * float(np.finfo(number).eps)

    def solve(rows: slice) -> None:
        indptr = cells.indptr[rows.start : rows.stop + 1]
        kernels.solve_rows(indptr, cells.indices, cells.data, fixed, solved[rows], *settings)

    in_parts(solve, len(solved), min(8 * CORES, cells.nnz * steps * fixed.shape[1] // _STEPS_FOR_A_THREAD))
    return solved @ basis.T
