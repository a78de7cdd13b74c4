"""Gradient descent, on the whole objective or cell by cell."""

import numpy as np

from cohits.graph.arrays import row_indices
from cohits.scoring.factorization.objective import Factors, Objective

_SAMPLES_A_CELL = 3  # random cells drawn for each stored one, when missing cells count


def full_descent(objective: Objective, factors: Factors, iterations: int) -> Factors:
    """Descend along the full gradient.

    The step is halved until it lowers the loss enough (Armijo's rule), so there is no rate to choose.
    """
    loss, step = objective.loss(factors), 1 / float(np.abs(objective.cells.data).max())
    for _ in range(iterations):
        gradient = objective.gradient(factors)
        slope = sum(float(np.vdot(side, side)) for side in gradient)
        for _ in range(60):
            moved = Factors(factors.rows - step * gradient.rows, factors.columns - step * gradient.columns)
            if (moved_loss := objective.loss(moved)) < loss - 1e-4 * step * slope:
                break
            step /= 2
        else:
            break  # a minimum, as far as rounding can tell
        factors, loss, step = moved, moved_loss, step * 1.5
    return factors


def stochastic_descent(
    objective: Objective, factors: Factors, *, iterations: int, rate: float, random: np.random.Generator
) -> Factors:
    """Each pass visits the stored cells in random order, and the rate falls evenly to 0.

    With w the missing weight and p a prediction, the error is w Σ p² over all cells, plus (1 - w) p² - 2 x p over the
    stored ones, plus a constant. A fresh sample of all cells stands for the first sum in each pass.
    """
    from cohits.scoring.factorization import kernels

    cells, (height, width) = objective.cells, objective.cells.shape
    weight = 0.0 if objective.complete else objective.missing_weight
    samples = _SAMPLES_A_CELL * cells.nnz if weight else 0
    values = np.concatenate([cells.data, np.zeros(samples)])
    weights = np.repeat([1 - weight, weight * height * width / max(samples, 1)], [cells.nnz, samples])
    rate /= float(np.sqrt(np.mean(cells.data**2)))  # so that one rate suits values of any scale
    stored_rows = row_indices(cells.indptr)
    for iteration in range(iterations):
        rows = np.concatenate([stored_rows, random.integers(height, size=samples)])
        columns = np.concatenate([cells.indices, random.integers(width, size=samples)])
        # A row pays its penalty once a pass, spread over its visits.
        row_decay, column_decay = (
            objective.regularization / np.maximum(np.bincount(side), 1) for side in (rows, columns)
        )
        visits = kernels.Visits(
            order=random.permutation(len(rows)), rows=rows, columns=columns, values=values, weights=weights
        )
        decay = kernels.Decay(rows=row_decay, columns=column_decay)
        kernels.descend_cells(visits, factors, decay, rate * (1 - iteration / iterations))
    return factors
