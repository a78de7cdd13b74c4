"""Ranking metrics over the whole catalogue, from the places where the targets landed."""

import numpy as np

from cohits.graph.arrays import Floats, Sparse, row_indices
from cohits.scoring.ranking import rounded

K = 10  # the length of a list
METRICS = ("P@5", "P@10", "MAP", "MRR", "recall@10", "nDCG@10")


def places(scores: Floats, targets: Sparse) -> Floats:
    """Where each target stands in its row, from 1, with ties as in a real list. Infinite if it can be on no list."""
    scores = rounded(scores)
    found = np.full(targets.nnz, np.inf)
    for at, (row, column) in enumerate(
        zip(row_indices(targets.indptr).tolist(), targets.indices.tolist(), strict=True)
    ):
        line = scores[row]
        if (score := line[column]) > -np.inf:
            found[at] = 1 + np.count_nonzero(line[:column] >= score) + np.count_nonzero(line[column:] > score)
    return found


def measure(scores: Floats, targets: Sparse) -> Floats:
    """Cases x METRICS. Every case has a target."""
    case, sizes = row_indices(targets.indptr), np.diff(targets.indptr)
    place = places(scores, targets)
    place = place[np.lexsort((place, case))]
    found_so_far = np.arange(1, len(place) + 1) - targets.indptr[case]

    def total(values: Floats) -> Floats:
        return np.bincount(case, values, len(sizes)).astype(np.float64)

    hits = total(1.0 * (place <= K))
    ideal = np.cumsum(1 / np.log2(np.arange(K) + 2))[np.minimum(sizes, K) - 1]
    return np.column_stack(
        [
            total(1.0 * (place <= 5)) / 5,
            hits / K,
            total(found_so_far / place) / sizes,
            1 / place[targets.indptr[:-1]],
            hits / sizes,
            total((place <= K) / np.log2(place + 1)) / ideal,
        ]
    )
