"""Alternating least squares: with one side fixed, each row of the other is a small linear system."""

import os
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np

from cohits.graph.arrays import Floats
from cohits.scoring.factorization.objective import Factors, Objective

_STEPS = 3  # of conjugate gradients in each pass; the next pass goes on from there
_CELLS_A_TASK = 50_000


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

    def solve(span: tuple[int, int]) -> None:
        first, end = span
        indptr = cells.indptr[first : end + 1]
        kernels.solve_rows(indptr, cells.indices, cells.data, fixed, solved[first:end], *settings)

    cuts = np.searchsorted(cells.indptr, np.arange(_CELLS_A_TASK, cells.nnz, _CELLS_A_TASK)).tolist()
    with ThreadPoolExecutor(os.cpu_count()) as pool:  # rows are independent, so threads change no result
        list((pool.map if cuts else map)(solve, pairwise([0, *cuts, len(solved)])))
    return solved @ basis.T
