"""Sparse products that keep only each row's largest entries, so that nothing grows as articles x articles."""

import numpy as np

from cohits.graph.arrays import Floats, Ints, Sparse, csr, keep_largest, offsets, with_data
from cohits.scoring.blend import kernels
from cohits.scoring.blend.jit import in_parts, runner

_SMALL = 500_000  # multiplications up to which the whole product is cheap


def pruned_product(left: Sparse, right: Sparse, k: int, favour: Floats) -> Sparse:
    """left @ right, keeping in each row the k entries that are largest when multiplied by their column's `favour`."""
    steps = int(np.diff(right.indptr)[left.indices].sum())
    if steps < _SMALL or left.shape[0] == 1:
        return pruned(left @ right, k, favour)
    shape = left.shape[0], min(k, right.shape[1])
    columns, values = np.zeros(shape, np.uint32), np.zeros(shape, np.float32)
    run, arrays = runner(kernels.product, steps), (unsigned(left), unsigned(right), favour, columns, values)
    in_parts(lambda start, end: run(start, end, *arrays), shape[0], steps)
    kept = values > 0
    return csr(values[kept], columns[kept].view(np.int32), offsets(kept.sum(axis=1)), right.shape[1])


def pruned(matrix: Sparse, k: int, favour: Floats) -> Sparse:
    kept = keep_largest(with_data(matrix, matrix.data * favour[matrix.indices]), k)
    kept.eliminate_zeros()
    return with_data(kept, kept.data / favour[kept.indices])


def unsigned(matrix: Sparse) -> tuple[Ints, Ints, Floats]:
    indices = matrix.indices.astype(np.int32, copy=False).view(np.uint32)
    return matrix.indptr.astype(np.uint32), indices, matrix.data.astype(np.float32, copy=False)
