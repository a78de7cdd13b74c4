"""TF-IDF vectors of the articles, and which articles are copies of one story."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cohits.graph.arrays import Ints, Sparse, keep_largest, owners, with_data

LEADING_TERMS = 128
_LEADING_ARTICLES = 64, 500  # of each term: the most that keep a search from every article within
_SEARCH_STEPS = 1_500_000_000
_SAME_STORY = 0.9  # the cosine from which two texts are copies
_FEWEST_TERMS = 3  # shorter texts, such as "Weather", are alike by chance


@dataclass(eq=False)
class TextIndex:
    """Derived from the term counts alone. The snapshot saves every field, so each is an array or a sparse matrix."""

    vectors: Sparse  # articles x terms, rows of length 1
    leading: Sparse  # only each article's weightiest terms, so that a search costs the same in any catalogue
    leading_postings: Sparse  # terms x articles: for each term, the articles in which it weighs most
    stories: Ints  # for each article, the first of its near-identical copies, most often itself

    @classmethod
    def of(cls, terms: Sparse) -> "TextIndex":
        articles, vocabulary = terms.shape
        idf = np.log((1 + articles) / (1 + np.bincount(terms.indices, minlength=vocabulary))) + 1
        weights = (1 + np.log(terms.data)) * idf.astype(np.float32)[terms.indices]
        rows = owners(terms.indptr)
        vectors = with_data(terms, weights / np.sqrt(np.bincount(rows, weights**2, articles), dtype=np.float32)[rows])
        leading = keep_largest(vectors, LEADING_TERMS)
        depth = int(np.clip(_SEARCH_STEPS // max(leading.nnz, 1), *_LEADING_ARTICLES))
        return cls(vectors, leading, keep_largest(leading.T.tocsr(), depth), _stories(vectors))

    @cached_property
    def postings(self) -> Sparse:
        """Terms x articles, whole."""
        return self.vectors.T.tocsr()


def _stories(vectors: Sparse) -> Ints:
    """Copies very likely share one of several MinHash signatures, so only neighbours by signature are compared."""
    stories = np.arange(vectors.shape[0], dtype=np.int32)
    lengths = np.diff(vectors.indptr)
    some = np.flatnonzero(lengths)
    if len(some) < 2:
        return stories
    random = np.random.default_rng(0)
    pairs = []
    for _ in range(10):
        signature = np.zeros(len(some), np.uint64)
        for _ in range(3):
            hashes = random.integers(2**21, size=vectors.shape[1], dtype=np.uint32)[vectors.indices]
            signature = (signature << np.uint64(21)) | np.minimum.reduceat(hashes, vectors.indptr[some])
        order = np.argsort(signature, kind="stable")
        same = np.flatnonzero(np.diff(signature[order]) == 0)
        pairs.append(some[order[same]] * len(stories) + some[order[same + 1]])
    left, right = np.divmod(np.unique(np.concatenate(pairs)), len(stories))
    cosines = vectors[left].multiply(vectors[right]).sum(axis=1)
    copies = (cosines >= _SAME_STORY) & (lengths[left] >= _FEWEST_TERMS)
    if not copies.any():
        return stories
    from scipy.sparse.csgraph import connected_components

    links = Sparse((np.ones(copies.sum()), (left[copies], right[copies])), shape=(len(stories),) * 2)
    groups = connected_components(links, directed=False)[1]
    return np.unique(groups, return_index=True)[1].astype(np.int32)[groups]
