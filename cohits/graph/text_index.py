"""TF-IDF vectors of the articles."""

from dataclasses import dataclass

import numpy as np

from cohits.graph.arrays import Sparse, csr, owners


@dataclass(eq=False)
class TextIndex:
    """Derived from the term counts alone. The snapshot saves every field, so each is an array or a sparse matrix."""

    vectors: Sparse  # articles x terms, rows of length 1
    postings: Sparse  # terms x articles

    @classmethod
    def of(cls, terms: Sparse) -> "TextIndex":
        articles, vocabulary = terms.shape
        idf = np.log((1 + articles) / (1 + np.bincount(terms.indices, minlength=vocabulary))) + 1
        weights = (1 + np.log(terms.data)) * idf[terms.indices]
        rows = owners(terms.indptr)
        weights /= np.sqrt(np.bincount(rows, weights**2, articles))[rows]
        vectors = csr(weights.astype(np.float32), terms.indices, terms.indptr, vocabulary)
        return cls(vectors, vectors.T.tocsr())
