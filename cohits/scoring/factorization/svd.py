"""The best rank-R approximation of a matrix with no missing values."""

from typing import Any

import numpy as np
from scipy.sparse.linalg import svds

from cohits.errors import InputError
from cohits.scoring.factorization.objective import Factors, Objective
from cohits.scoring.factorization.settings import RankSettings


def truncated_svd(matrix: Any, rank: int, *, seed: int = 0) -> Factors:
    """Return U √Σ (rows x rank) and V √Σ (columns x rank) of X ≈ U Σ Vᵀ, largest singular value first.

    Dimensions beyond the matrix's own rank are 0.
    """
    RankSettings(rank=rank, seed=seed)
    objective = Objective.of(matrix)
    if not (objective.missing_weight or objective.complete):
        raise InputError("the SVD cannot skip missing values: use factorize")
    cells = objective.cells.astype(np.float64)
    if not cells.data.any():
        return Factors(*(np.zeros((size, rank)) for size in cells.shape))
    if 2 * rank >= min(cells.shape):  # the dense matrix is then about the size of the factors
        u, values, vt = np.linalg.svd(cells.toarray(), full_matrices=False)
    else:
        u, values, vt = svds(cells, rank, random_state=np.random.default_rng(seed))
    order = np.argsort(-values, kind="stable")[:rank]
    u, values, v = u[:, order], values[order], vt[order].T
    values[values < values[0] * 1e-12] = 0
    signs = np.sign(v[np.abs(v).argmax(axis=0), np.arange(len(values))])  # the solver leaves them open
    return Factors(*(np.pad(side * signs * np.sqrt(values), [(0, 0), (0, rank - len(values))]) for side in (u, v)))
