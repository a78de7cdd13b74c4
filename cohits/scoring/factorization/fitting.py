"""Factorization by squared error, and folding in new rows."""

from dataclasses import replace
from typing import Any

import numpy as np

from cohits.errors import InputError
from cohits.graph.arrays import Floats
from cohits.scoring.factorization import als, descent
from cohits.scoring.factorization.objective import Factors, Objective
from cohits.scoring.factorization.settings import SolverSettings

ITERATIONS = {"als": 15, "gd": 300, "sgd": 100}  # by solver, unless the caller says otherwise


def factorize(
    matrix: Any,
    rank: int,
    *,
    solver: str = "als",
    regularization: float = 0.0,
    missing_weight: float | None = None,
    iterations: int | None = None,
    learning_rate: float = 0.05,
    seed: int = 0,
) -> Factors:
    """Return U (rows x rank) and V (columns x rank) with X ≈ U Vᵀ. A row or column with no stored cell gets zeros.

    solver: alternating least squares (als), full gradient descent (gd) or stochastic gradient descent (sgd).
    missing_weight: how much a missing cell counts as a 0. By default 1 for a sparse matrix, and 0 for NaNs.
    learning_rate: for sgd only.
    """
    SolverSettings.among(locals())
    objective = Objective.of(matrix, missing_weight, regularization)
    cells, random = objective.cells, np.random.default_rng(seed)
    if not cells.data.any():
        return Factors(*(np.zeros((size, rank), cells.dtype) for size in cells.shape))
    # A small start lets the strongest patterns grow first, which avoids most poor local minima.
    spread = 0.1 * (float(np.abs(cells.data).mean()) / rank) ** 0.5
    filled = np.diff(cells.indptr) > 0, np.bincount(cells.indices, minlength=cells.shape[1]) > 0
    start = Factors(*(random.random((len(side), rank), cells.dtype) * spread * side[:, None] for side in filled))
    iterations = iterations or ITERATIONS[solver]
    if solver == "als":
        return als.alternate(objective, start, iterations)
    if solver == "gd":
        return descent.full_descent(objective, start, iterations)
    return descent.stochastic_descent(objective, start, iterations=iterations, rate=learning_rate, random=random)


def fold_in(rows: Any, features: Any, *, regularization: float = 0.0, missing_weight: float | None = None) -> Floats:
    """Return the factors of new rows, by least squares against fixed features of the columns.

    `rows` is new rows x columns, `features` is columns x rank, and the result is new rows x rank. The features may be
    the column factors of a fit, or any others.
    """
    objective = Objective.of(rows, missing_weight, regularization)
    width = objective.cells.shape[1]
    feature_matrix = Objective.of(features)
    if feature_matrix.cells.shape[0] != width or not feature_matrix.cells.shape[1]:
        raise InputError(f"features need one row for each of the {width} columns, not {feature_matrix.cells.shape}")
    if not (feature_matrix.missing_weight or feature_matrix.complete):
        raise InputError("features cannot have missing values")
    return least_squares(objective, feature_matrix.cells.toarray())


def least_squares(objective: Objective, features: Floats) -> Floats:
    """Do the work of `fold_in`, on arguments that have already been checked."""
    cells, rank = objective.cells.astype(np.float64), features.shape[1]
    features = features.astype(np.float64, copy=False)
    if objective.missing_weight == 1 or objective.complete:  # one system serves every row
        gram = features.T @ features + objective.regularization * np.eye(rank)
        return cells @ features @ np.linalg.pinv(gram, hermitian=True)
    precise = replace(objective, cells=cells)
    return als.solve_rows(precise, fixed=features, start=np.zeros((cells.shape[0], rank)), steps=10 * rank)
