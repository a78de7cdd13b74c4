"""The paper's initial scores: 1 - the Hellinger distance to the target reader (equation 12).

An article is its distribution over terms, and a reader is the mean of what they read. For distributions,
distance² = 1 - <√p, √q>, so every distance comes from one sparse product.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import sparse

from cohits.graph.arrays import Floats, Ints, Sparse, rows_sum_to_one
from cohits.graph.histories import Histories
from cohits.graph.model import Graph
from cohits.scoring.ranking import best

_BLOCK = 4_000_000  # profile entries worked on at once
_KEPT = 80_000_000  # profile entries worth keeping in memory, about a gigabyte
_DENSE = 40_000_000  # the most entries in the dense part of the profiles


class _Profiles(NamedTuple):
    """All readers' profiles. The terms that many readers have are dense, where a batch shares the work."""

    common_terms: Ints
    common: Floats  # common terms x readers
    rare: Sparse  # terms x readers, with the rows of the common terms empty


class InitialScores:
    """Computes x⁰ for the readers and y⁰ for the articles of a graph.

    A reader's profile is √p, for their distribution p over terms. With `keep_profiles`, all profiles are computed once
    and kept if they fit in memory, which pays when many histories will be scored.
    """

    def __init__(self, graph: Graph, *, keep_profiles: bool) -> None:
        self.graph = graph
        self.distributions = rows_sum_to_one(graph.catalogue.terms)
        self.article_roots = self.distributions.sqrt().T.tocsr()
        self._kept = self._whole_profiles() if keep_profiles else None

    def targets(self, histories: Histories) -> Sparse:
        """Return √q for each history, as histories x terms. Articles without text do not count in the mean."""
        summed = histories.matrix(len(self.graph.catalogue)) @ self.distributions
        summed.sort_indices()
        return rows_sum_to_one(summed).sqrt()

    def articles(self, targets: Sparse) -> Floats:
        """Return y⁰, as histories x articles."""
        return _closeness((targets @ self.article_roots).toarray())

    def readers(self, targets: Sparse) -> Floats:
        """Return x⁰, as histories x readers."""
        if self._kept is None:
            used = np.unique(targets.indices)  # the other terms add nothing to these products
            targets, blocks = targets[:, used], self._profiles(self.distributions[:, used])
            return _closeness(np.hstack([(targets @ block).toarray() for block in blocks]))
        profiles = self._kept
        common_targets = targets[:, profiles.common_terms]
        # A few histories use few rows of the dense part, so their targets stay sparse.
        overlap = (
            common_targets.toarray() if common_targets.nnz > 4 * len(profiles.common_terms) else common_targets
        ) @ profiles.common
        for row, target in zip(overlap, targets, strict=True):
            row += target.data @ profiles.rare[target.indices]
        return _closeness(overlap)

    def _whole_profiles(self) -> _Profiles | None:
        """Compute the profiles of all readers, or return None if they would not fit in memory."""
        if self._sizes(self.distributions).sum() > _KEPT:
            return None
        profiles = sparse.hstack(list(self._profiles(self.distributions)), format="csr")
        sizes = np.diff(profiles.indptr)
        common = best(sizes, min(int((sizes > profiles.shape[1] / 12).sum()), _DENSE // max(profiles.shape[1], 1)))
        dense = profiles[common].toarray()
        profiles.data[np.repeat(np.isin(np.arange(len(sizes)), common), sizes)] = 0
        profiles.eliminate_zeros()
        return _Profiles(common_terms=common, common=dense, rare=profiles)

    def _sizes(self, distributions: Sparse) -> Floats:
        """Return an upper bound on the number of entries in each reader's profile."""
        return np.minimum(self.graph.browsed @ np.diff(distributions.indptr), distributions.shape[1])

    def _profiles(self, distributions: Sparse) -> Iterator[Sparse]:
        """Yield √p for one block of readers after another, as terms x readers."""
        browsed = self.graph.browsed
        with_text = np.maximum(browsed @ (np.diff(self.distributions.indptr) > 0), 1)
        cuts = np.flatnonzero(np.diff(np.cumsum(self._sizes(distributions)) // _BLOCK)) + 1
        for start, end in zip([0, *cuts], [*cuts, browsed.shape[0]], strict=True):
            block = (browsed[start:end] @ distributions).T.tocsr()
            block.data = np.sqrt(block.data / with_text[start:end][block.indices])
            yield block


def _closeness(overlap: Floats) -> Floats:
    """Turn each overlap <√p, √q> into 1 - √(1 - overlap), in place."""
    # Near an overlap of 1 the root would blow rounding error up to the eighth digit.
    for row in overlap:  # in place, and a row at a time, which stays in the processor's cache
        np.subtract(1, row.round(12, out=row), out=row)
        np.subtract(1, np.sqrt(np.maximum(row, 0, out=row), out=row), out=row)
    return overlap
