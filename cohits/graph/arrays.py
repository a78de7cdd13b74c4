"""Array types, and small steps on sparse rows that the graph and the methods share."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Mask = NDArray[np.bool_]
Sparse: TypeAlias = sparse.csr_array


def find(sorted_ids: Sequence[str], wanted: Iterable[str]) -> Ints:
    """The position of each wanted id, or -1. Bisection spares a short-lived process from building a dict."""
    size = len(sorted_ids)
    return np.fromiter(
        (at if (at := bisect_left(sorted_ids, one)) < size and sorted_ids[at] == one else -1 for one in wanted),
        np.int32,
    )


def offsets(lengths: Ints) -> Ints:
    """The index pointer of rows with these lengths."""
    indptr = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=indptr[1:])
    return indptr


def owners(indptr: Ints) -> Ints:
    """The row of each entry."""
    return np.repeat(np.arange(len(indptr) - 1, dtype=np.int32), np.diff(indptr))


def take_rows(indptr: Ints, rows: Ints) -> tuple[Ints, Ints]:
    """The index pointer of some rows, and where their entries are."""
    starts = indptr[rows]
    lengths = indptr[rows + 1] - starts
    taken = offsets(lengths)
    return taken, np.arange(taken[-1]) + np.repeat(starts - taken[:-1], lengths)


def order_within(rows: Ints, values: Ints) -> Ints:
    """The stable order by row, then by value. Where both fit one integer, sorting that is several times quicker."""
    if len(rows) < 1000:
        return np.lexsort((values, rows))
    lowest, span = int(values.min()), int(values.max()) - int(values.min()) + 1
    if span * (int(rows.max()) + 1) >= 2**63:
        return np.lexsort((values, rows))
    return np.argsort(rows.astype(np.int64) * span + (values - lowest), kind="stable")


def sums(positions: Ints, weights: Floats, size: int) -> Floats:
    """The total weight at each position."""
    return np.bincount(positions, weights, size).astype(np.float64, copy=False)


def csr(data: NDArray[Any], indices: Ints, indptr: Ints, columns: int) -> Sparse:
    """A matrix over these arrays. A 64-bit pointer would make scipy widen, and so copy, the indices."""
    if indptr[-1] < 2**31:
        indptr = indptr.astype(np.int32, copy=False)
    return Sparse((data, indices, indptr), shape=(len(indptr) - 1, columns))


def rows_sum_to_one(matrix: Sparse) -> Sparse:
    """An empty row stays empty."""
    rows = owners(matrix.indptr)
    return csr(
        matrix.data / sums(rows, matrix.data, matrix.shape[0])[rows], matrix.indices, matrix.indptr, matrix.shape[1]
    )


def keep_largest(matrix: Sparse, k: int) -> Sparse:
    """The k largest entries of each row. Of equal entries the earlier ones stay."""
    lengths = np.diff(matrix.indptr)
    kept = np.ones(matrix.nnz, bool)
    for row in np.flatnonzero(lengths > k).tolist():
        at = slice(matrix.indptr[row], matrix.indptr[row + 1])
        values = matrix.data[at]
        cut = np.partition(values, -k)[-k]
        level = values == cut
        kept[at] = (values > cut) | (level & (np.cumsum(level) <= k - np.count_nonzero(values > cut)))
    return csr(matrix.data[kept], matrix.indices[kept], offsets(np.minimum(lengths, k)), matrix.shape[1])


def with_data(matrix: Sparse, data: NDArray[Any]) -> Sparse:
    """The same entries with other values, in single precision."""
    return csr(data.astype(np.float32, copy=False), matrix.indices, matrix.indptr, matrix.shape[1])
