"""Alternating least squares: with one side fixed, each row of the other is a small linear system."""

from dataclasses import replace

import numpy as np

from cohits.batching import CORES, in_parts
from cohits.graph.arrays import Floats
from cohits.scoring.factorization.objective import Factors, Objective

_STEPS = 3  # of conjugate gradients in each pass; the next pass goes on from there
_STEPS_FOR_A_THREAD = 8_000_000  # multiplications


def alternate(objective: Objective, start: Factors, iterations: int) -> Factors:
    """Improve U for a fixed V and then V for a fixed U, `iterations` times."""
    transposed = replace(objective, cells=objective.cells.T.tocsr())
    u, v = start
    for _ in range(iterations):
        u = solve_rows(objective, fixed=v, start=u, steps=_STEPS)
        v = solve_rows(transposed, fixed=u, start=v, steps=_STEPS)
    return Factors(u, v)


def solve_rows(objective: Objective, *, fixed: Floats, start: Floats, steps: int) -> Floats:
    """Improve U (`start`, rows x rank) for a fixed V (`fixed`, columns x rank), by `steps` of conjugate gradients.

    With w the missing weight, each row u solves (w VᵀV + regularization I + (1 - w) Σ v vᵀ) u = Σ x v, where the sums
    are over the row's stored cells.
    """
    from cohits.scoring.factorization import kernels

    cells, scalar = objective.cells, fixed.dtype.type
    # In the eigenvectors of VᵀV the part that all rows share is diagonal, so a step costs R and not R² a row.
    spectrum, basis = np.linalg.eigh(fixed.T @ fixed)
    diagonal = objective.missing_weight * np.maximum(spectrum, 0) + objective.regularization
    preconditioner = 1 / (diagonal / diagonal.max() + 1e-6) if diagonal.any() else np.ones_like(diagonal)
    fixed, solved = fixed @ basis, start @ basis
    system = kernels.RowSystem(
        fixed=fixed,
        diagonal=diagonal,
        preconditioner=preconditioner,
        extra_weight=scalar(1 - objective.missing_weight),
        steps=steps,
        tolerance=1e4 * float(np.finfo(scalar).eps),
    )

    def solve(rows: slice) -> None:
        indptr = cells.indptr[rows.start : rows.stop + 1]
        kernels.solve_rows(
            kernels.CsrRows(indptr=indptr, indices=cells.indices, values=cells.data), system, solved[rows]
        )

    in_parts(solve, len(solved), min(8 * CORES, cells.nnz * steps * fixed.shape[1] // _STEPS_FOR_A_THREAD))
    return solved @ basis.T
