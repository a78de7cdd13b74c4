"""The blend's Co-HITS solve: F - F⁰ on the article side of equation 11, where both transitions are N.

It is one operator, applied directly to a few starts or worked out ahead for every article.
"""

import numpy as np
from scipy import sparse

from cohits.graph.arrays import Floats, Sparse, csr
from cohits.scoring import solver
from cohits.scoring.blend.products import pruned, pruned_product, without_diagonal


def spread_directly(scaled: Sparse, starts: Floats, *, mu: float, lam: float, tolerance: float = 0.01) -> Floats:
    """For each row of `starts`. The ranker sees logarithms, so two digits are enough."""
    used = np.bincount(scaled.indices, minlength=scaled.shape[1]) > 0
    small = csr(scaled.data, (np.cumsum(used, dtype=np.int32) - 1)[scaled.indices], scaled.indptr, int(used.sum()))
    peaks = np.maximum(starts.max(axis=1, initial=0), 1e-20)
    y0 = (starts[:, used].T / peaks).astype(np.float32, order="C")
    x0 = np.zeros((small.shape[0], len(starts)), np.float32)
    y = solver.regularized(small, small.T, x0, y0, mu=mu, lam=lam, tolerance=tolerance)[1]
    gained = np.zeros(starts.shape, np.float32)
    gained[:, used] = (np.maximum(y - y0, 0) * peaks).T
    return gained


def spread_from_each(
    scaled: Sparse, *, mu: float, lam: float, k: int, favour: Floats, depth: int = 3, onward: int = 32
) -> Sparse:
    """Articles x articles, k entries a row and no diagonal. Paths go on through each article's `onward` strongest.

    With nothing starting on the reader side, the solve is a power series in G = NᵀN. The solver itself gives
    the coefficients, when it is run on polynomials: multiplying by G shifts them by one place.
    """
    unit = np.eye(depth + 1)[0]
    same, shift = sparse.eye_array(depth + 1, format="csr"), sparse.eye_array(depth + 1, k=-1, format="csr")
    coefficients = solver.regularized(same, shift, 0 * unit, unit, mu=mu, lam=lam)[1].astype(np.float32)
    gram = pruned_product(scaled.T.tocsr(), scaled, k + 1, favour)
    identity = sparse.eye_array(gram.shape[0], dtype=np.float32, format="csr")
    series = pruned(gram, onward) * coefficients[depth]
    for power in range(depth - 1, 0, -1):  # Horner's rule
        left = series + coefficients[power] * identity
        series = pruned_product(left, gram, onward) if power > 1 else pruned_product(left, gram, k + 1, favour)
    return without_diagonal(series)
