"""Rank-R factorization X ≈ U Vᵀ of any numpy or scipy matrix."""

from cohits.scoring.factorization.compression import Compression, compression_by_rank
from cohits.scoring.factorization.fitting import factorize, fold_in
from cohits.scoring.factorization.objective import Factors
from cohits.scoring.factorization.svd import truncated_svd

__all__ = ["Compression", "Factors", "compression_by_rank", "factorize", "fold_in", "truncated_svd"]
