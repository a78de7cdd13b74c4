"""From scores to ordered lists, with ties broken the same way everywhere."""

import numpy as np

from cohits.graph.arrays import Floats, Ints


def rounded(scores: Floats) -> Floats:
    """Round to single precision, about seven digits, so that the order of a sum cannot decide a tie."""
    return scores.astype(np.float32, copy=False)


def best(scores: Floats, k: int) -> Ints:
    """Return the positions of the k highest scores, best first. Of equal scores the earlier, the smaller id, wins."""
    scores = rounded(scores)
    if 0 < k < len(scores):
        threshold = np.partition(scores, -k)[-k]
        above = np.flatnonzero(scores > threshold)
        chosen = np.concatenate([above, np.flatnonzero(scores == threshold)[: k - len(above)]])
    else:
        chosen = np.arange(min(k, len(scores)))
    return chosen[np.argsort(-scores[chosen], kind="stable")]


def top_k(scores: Floats, k: int) -> tuple[Ints, Floats]:
    """Return the k best columns of each row and their scores, both rows x k. A score of -inf gets column -1."""
    columns = np.full((len(scores), k), -1, np.int32)
    values = np.full((len(scores), k), -np.inf, np.float32)
    for row, row_scores in enumerate(scores):
        chosen = best(row_scores, k)
        columns[row, : len(chosen)], values[row, : len(chosen)] = chosen, row_scores[chosen]
    columns[values == -np.inf] = -1
    return columns, values
