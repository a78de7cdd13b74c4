"""Which articles are near-identical copies of one story."""

from collections.abc import Callable

import numpy as np

from cohits.graph.arrays import Ints, Sparse

_SAME_STORY = 0.9  # the cosine from which two texts are copies
_FEWEST_TERMS = 3  # shorter texts, such as "Weather", are alike by chance
_MIXERS = np.random.default_rng(0).integers(2**62, size=(10, 3)).astype(np.uint64) * np.uint64(4) + np.uint64(1)


def signatures(terms: Sparse, term_hashes: Ints) -> Ints:
    """MinHash signatures, (articles, 10), of which copies very likely share one. They are 0 for a very short text."""
    bands = np.zeros((terms.shape[0], len(_MIXERS)), np.uint64)
    lengths = np.diff(terms.indptr)
    rows = np.flatnonzero(lengths)
    for band, mixers in enumerate(_MIXERS if len(rows) else ()):
        for mixer in mixers:
            hashes = (term_hashes.astype(np.uint64) * mixer >> np.uint64(43)).astype(np.uint32)[terms.indices]
            bands[rows, band] = (bands[rows, band] << np.uint64(21)) | np.minimum.reduceat(hashes, terms.indptr[rows])
    bands[lengths < _FEWEST_TERMS] = 0
    return bands


def stories(signatures: Ints, vectors_of: Callable[[Ints], Sparse]) -> Ints:
    """For each article the first of its copies, most often itself. Only neighbours by signature are compared."""
    size, rows = len(signatures), np.flatnonzero(signatures.any(axis=1))
    pairs = []
    for band in signatures[rows].T:
        order = np.argsort(band, kind="stable")
        same = np.flatnonzero(np.diff(band[order]) == 0)
        pairs.append(rows[order[same]] * size + rows[order[same + 1]])
    left, right = np.divmod(np.unique(np.concatenate(pairs)), max(size, 1))
    if not len(left) or not (alike := vectors_of(left).multiply(vectors_of(right)).sum(axis=1) >= _SAME_STORY).any():
        return np.arange(size, dtype=np.int32)
    from scipy.sparse.csgraph import connected_components

    links = Sparse((np.ones(alike.sum()), (left[alike], right[alike])), shape=(size, size))
    groups = connected_components(links, directed=False)[1]
    return np.unique(groups, return_index=True)[1].astype(np.int32)[groups]
