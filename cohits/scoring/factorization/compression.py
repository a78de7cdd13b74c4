"""The error and the size of a factorization at each rank."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from cohits.errors import InputError
from cohits.scoring.factorization.fitting import factorize
from cohits.scoring.factorization.objective import Factors, Objective
from cohits.scoring.factorization.settings import RankSettings
from cohits.scoring.factorization.svd import truncated_svd


@dataclass(frozen=True)
class Compression:
    """How closely factors of one rank R reproduce an I x J matrix, and how large they are beside it."""

    rank: int
    error: float  # ‖X - U Vᵀ‖ / ‖X‖, with missing cells weighed as in the fit
    ratio: float  # the numbers in U and V for each cell of X: R (I + J) / I J
    ratio_to_stored: float  # and for each stored cell; above 1, the sparse matrix itself is smaller


def compression_by_rank(matrix: Any, ranks: Sequence[int], **options: Any) -> list[Compression]:
    """Factorize the matrix at each rank, and return the error and the size of each result.

    It uses the SVD, which no other factors beat. With missing values, or with any `options`, it uses `factorize`.
    """
    for rank in ranks:
        RankSettings(rank=rank)
    objective = Objective.of(matrix, options.get("missing_weight"))
    cells, (height, width) = objective.cells, objective.cells.shape
    if not (len(ranks) and cells.data.any()):
        raise InputError("this needs at least one rank, and a matrix that is not all zeros")
    if max(ranks) > min(height, width):
        raise InputError(f"a {height} x {width} matrix has a rank of at most {min(height, width)}, not {max(ranks)}")
    if options or not (objective.missing_weight or objective.complete):
        fits = (factorize(matrix, rank, **options) for rank in ranks)
    else:
        u, v = truncated_svd(matrix, max(ranks))
        fits = (Factors(u[:, :rank], v[:, :rank]) for rank in ranks)
    total = float(np.square(cells.data, dtype=np.float64).sum())
    return [
        Compression(
            rank=int(rank),
            error=(objective.squared_error(factors) / total) ** 0.5,
            ratio=rank * (height + width) / (height * width),
            ratio_to_stored=rank * (height + width) / cells.nnz,
        )
        for rank, factors in zip(ranks, fits, strict=True)
    ]
