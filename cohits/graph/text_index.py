"""TF-IDF vectors of the articles, their nearest neighbours, and their copies. An edit redoes only what it touches."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from cohits.batching import in_parts
from cohits.graph import copies, recycling
from cohits.graph.arrays import (
    Floats,
    Ints,
    Mask,
    Sparse,
    csr,
    inverse,
    keep_largest,
    row_indices,
    top_of_rows,
    with_data,
)
from cohits.graph.frequencies import Frequencies, idf
from cohits.graph.sampling import id_hashes

LEADING_TERMS = 128
_LEADING_ARTICLES = 64, 500  # of each term: the most that keep a search from every article within
_SEARCH_STEPS = 1_500_000_000
_NEIGHBOURS = 32, 480  # of each article: the most that keep all of them within
_NEIGHBOUR_ENTRIES = 12_000_000
_STEPS_AT_ONCE = 400_000
_FEW_SHIFTED = 500  # articles
_searching = threading.Lock()


@dataclass(eq=False)
class TextIndex:
    """Derived from the term counts and the frequencies alone. The snapshot saves every field."""

    frequencies: Frequencies
    leading: Sparse  # articles x terms: only the weightiest of each vector, so that a search costs the same anywhere
    leading_postings: Sparse  # terms x articles: for each term, the articles in which it weighs most
    signatures: Ints
    stories: Ints  # for each article, the first of its near-identical copies, most often itself
    lengths: Ints  # how many neighbours each article has, or -1 until they are searched
    neighbours: Ints  # articles x places, nearest first and padded with -1
    cosines: Floats

    @classmethod
    def of(cls, terms: Sparse, vocabulary: Sequence[str], frequencies: Frequencies) -> TextIndex:
        size = terms.shape[0]
        width = int(np.clip(_NEIGHBOUR_ENTRIES // max(frequencies["articles"], 1), *_NEIGHBOURS))
        leading, signatures = _of_each(terms, vocabulary, frequencies)
        return cls(
            frequencies=frequencies,
            leading=leading,
            leading_postings=_postings(leading, frequencies),
            signatures=signatures,
            stories=copies.stories(signatures, lambda rows: vectors(terms[rows], vocabulary, frequencies)),
            lengths=np.full(size, -1, np.int32),
            neighbours=np.full((size, width), -1, np.int32),
            cosines=np.zeros((size, width), np.float32),
        )

    def after(self, terms: Sparse, vocabulary: Sequence[str], *, sources: Ints, moved_terms: Ints) -> TextIndex:
        """The index of a changed catalogue.

        `sources` has each article's old row, or -1 if its text is new. `moved_terms` has each old term's column, or -1.
        """
        if not len(self.stories):
            return TextIndex.of(terms, vocabulary, self.frequencies)
        size, old_size, new = terms.shape[0], len(self.stories), np.flatnonzero(sources < 0)
        moved = inverse(sources, old_size + 1)  # so that -1 stays -1
        picked = sources.copy()
        picked[new] = old_size + np.arange(len(new))
        fresh, signatures = _of_each(terms[new], vocabulary, self.frequencies)
        old = csr(self.leading.data, moved_terms[self.leading.indices].clip(0), self.leading.indptr, len(vocabulary))
        leading = sparse.vstack([old, fresh], format="csr")[picked]
        signatures = np.vstack([self.signatures, signatures])[picked]

        lost = moved_terms[self.leading[moved[:-1] < 0].indices]
        touched = np.union1d(fresh.indices, lost[lost >= 0])
        redone, before = _postings(leading[:, touched], self.frequencies), self.leading_postings
        before = csr(before.data, np.where(moved < 0, size, moved)[before.indices], before.indptr, size + 1)
        before.resize(before.shape[0] + 1, size + 1)  # an empty row for new terms, and a column for old texts
        term_sources = inverse(moved_terms, len(vocabulary))
        earlier = before[term_sources[touched]][:, :size]
        term_sources[touched] = before.shape[0] + np.arange(len(touched))
        redone.resize(len(touched), size + 1)
        postings = sparse.vstack([before, redone], format="csr")[term_sources]
        postings, redone = csr(postings.data, postings.indices, postings.indptr, size), redone[:, :size]

        with _searching:
            lengths = np.append(self.lengths, np.int32(-1))[sources]
            listed, cosines = (recycling.take_rows(values, sources) for values in (self.neighbours, self.cosines))
        neighbours = moved.take(listed)
        lengths[((neighbours < 0) != (listed < 0)).any(axis=1)] = -1
        index = TextIndex(
            frequencies=self.frequencies,
            leading=leading,
            leading_postings=postings,
            signatures=signatures,
            stories=copies.stories(signatures, lambda rows: vectors(terms[rows], vocabulary, self.frequencies)),
            lengths=lengths,
            neighbours=neighbours,
            cosines=cosines,
        )
        # A cosine changes only with an article that joined or left a term's postings.
        lengths[_reached(index, touched, redone - earlier)] = -1
        return index

    def search(self, articles: Ints) -> None:
        """Make sure that these articles' neighbours are known."""
        if self.lengths[articles].min(initial=0) >= 0:
            return
        with _searching:
            missing = np.unique(articles[self.lengths[articles] < 0])
            queries = self.leading[missing]
            steps = int(np.diff(self.leading_postings.indptr)[queries.indices].sum()) + 50 * len(missing)

            def work(rows: slice) -> None:
                cosines = queries[rows] @ self.leading_postings
                cosines.data[cosines.indices == np.repeat(missing[rows], np.diff(cosines.indptr))] = 0
                width = self.neighbours.shape[1]
                self.neighbours[missing[rows]], self.cosines[missing[rows]] = top_of_rows(cosines, width)

            in_parts(work, len(missing), steps // _STEPS_AT_ONCE)
            self.lengths[missing] = (self.neighbours[missing] >= 0).sum(axis=1)

    def nearest(self, allowed: Mask, k: int) -> tuple[Ints, Floats]:
        """Each article's first k allowed neighbours, padded with -1, and their cosines."""
        self.search(np.arange(len(allowed)))
        shown = np.append(allowed, False)[self.neighbours]
        places = np.argsort(~shown, axis=1, kind="stable")[:, :k]
        shown, neighbours, cosines = (
            np.take_along_axis(values, places, 1) for values in (shown, self.neighbours, self.cosines)
        )
        return np.where(shown, neighbours, -1), cosines * shown


def vectors(terms: Sparse, vocabulary: Sequence[str], frequencies: Frequencies) -> Sparse:
    """TF-IDF rows of length 1, from term counts."""
    used, words = _used(terms, vocabulary)
    weights = np.zeros(len(vocabulary), np.float32)
    weights[used] = idf(frequencies, words)
    weights, rows = (1 + np.log(terms.data)) * weights[terms.indices], row_indices(terms.indptr)
    return with_data(terms, weights / np.sqrt(np.bincount(rows, weights**2, terms.shape[0]), dtype=np.float32)[rows])


def _of_each(terms: Sparse, vocabulary: Sequence[str], frequencies: Frequencies) -> tuple[Sparse, Ints]:
    """What depends on an article's own text alone: its leading terms and its signatures."""
    used, words = _used(terms, vocabulary)
    term_hashes = np.zeros(len(vocabulary), np.int64)
    term_hashes[used] = id_hashes(words)
    return keep_largest(vectors(terms, vocabulary, frequencies), LEADING_TERMS), copies.signatures(terms, term_hashes)


def _used(terms: Sparse, vocabulary: Sequence[str]) -> tuple[Ints, list[str]]:
    used = np.flatnonzero(np.bincount(terms.indices, minlength=len(vocabulary)))
    return used, list(map(vocabulary.__getitem__, used.tolist()))


def _postings(leading: Sparse, frequencies: Frequencies) -> Sparse:
    entries = min(frequencies["entries"], LEADING_TERMS * frequencies["articles"])
    return keep_largest(leading.T.tocsr(), int(np.clip(_SEARCH_STEPS // max(entries, 1), *_LEADING_ARTICLES)))


def _reached(index: TextIndex, touched: Ints, difference: Sparse) -> Mask:
    """The articles whose neighbours may differ, given the `difference` in the postings of the `touched` terms."""
    leading, postings, neighbours, cosines = index.leading, index.leading_postings, index.neighbours, index.cosines
    shifted = np.unique(difference.indices)
    if len(shifted) > max(_FEW_SHIFTED, len(neighbours) // 20):  # searching anew then costs less than finding out
        return np.ones(len(neighbours), bool)
    affected = (leading[:, touched] @ abs(difference[:, shifted])).tocsr()  # articles x shifted
    rows, others = row_indices(affected.indptr), shifted[affected.indices]
    now = (leading @ postings[:, shifted]).multiply(affected > 0).tocsr()
    reached = np.zeros(len(neighbours), bool)
    reached[row_indices(now.indptr)[now.data >= 0.999 * cosines[row_indices(now.indptr), -1]]] = True
    is_shifted = np.zeros(len(neighbours) + 1, bool)
    is_shifted[shifted] = True
    holders, places = np.nonzero(is_shifted[neighbours])
    size = np.int64(len(neighbours))
    reached[holders[np.isin(holders * size + neighbours[holders, places], rows * size + others)]] = True
    return reached
