"""Sparse products that keep only each row's largest entries, so that nothing grows as articles x articles."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from cohits.graph.arrays import Floats, Ints, Sparse, csr, keep_largest, offsets, owners, with_data
from cohits.scoring.blend import kernels
from cohits.scoring.blend.jit import runner
from cohits.scoring.threads import in_parts

_FEW_ROWS = 64  # for these scipy's whole product is cheap, and numba need not be loaded


def pruned_product(left: Sparse, right: Sparse, k: int, favour: Floats | None = None) -> Sparse:
    """left @ right, keeping in each row the k entries that are largest when multiplied by their column's `favour`."""
    if left.shape[0] <= _FEW_ROWS:
        return pruned(left @ right, k, favour)
    shape, steps = (left.shape[0], min(k, right.shape[1])), multiplications(left, right)
    columns, values = np.zeros(shape, np.uint32), np.zeros(shape, np.float32)
    favour = np.ones(right.shape[1], np.float32) if favour is None else favour
    run, arrays = runner(kernels.product, 3 * steps), (stacked([left]), stacked([right]), favour, columns, values)
    in_parts(lambda start, end: run(start, end, *arrays), shape[0], steps)
    kept = values > 0
    return csr(values[kept], columns[kept].view(np.int32), offsets(kept.sum(axis=1)), right.shape[1])


def pruned(matrix: Sparse, k: int, favour: Floats | None = None) -> Sparse:
    if matrix.shape[0] > _FEW_ROWS:
        return pruned_product(sparse.eye_array(matrix.shape[0], dtype=np.float32, format="csr"), matrix, k, favour)
    if favour is None:
        return keep_largest(matrix, k)
    kept = keep_largest(with_data(matrix, matrix.data * favour[matrix.indices]), k)
    kept.eliminate_zeros()
    return with_data(kept, kept.data / favour[kept.indices])


def without_diagonal(matrix: Sparse, own_columns: Ints | None = None) -> Sparse:
    rows = owners(matrix.indptr)
    matrix.data[matrix.indices == (rows if own_columns is None else own_columns[rows])] = 0
    matrix.eliminate_zeros()
    return matrix


def multiplications(left: Sparse, right: Sparse) -> int:
    some = left.indices[:: 1 + left.nnz // 10_000]  # an estimate will do
    return int((right.indptr[some + 1] - right.indptr[some]).sum() * left.nnz / max(len(some), 1))


def stacked(matrices: Sequence[Sparse]) -> tuple[Ints, Ints, Floats]:
    """The arrays of these matrices one below the other, in the types that the kernels take."""
    if len(matrices) == 1:
        indptr, indices, data = matrices[0].indptr, matrices[0].indices, matrices[0].data
    else:
        indptr = offsets(np.concatenate([np.diff(one.indptr) for one in matrices]))
        indices, data = (np.concatenate([getattr(one, name) for one in matrices]) for name in ("indices", "data"))
    indptr, indices = (one.astype(np.int32, copy=False).view(np.uint32) for one in (indptr, indices))
    return indptr, indices, data.astype(np.float32, copy=False)
