"""The steps of a seed expansion. Cypher, SQL or a sparse matrix answers them, with the same result."""

import zlib
from typing import Protocol

import numpy as np

from cohits.graph.arrays import Ints, take_rows
from cohits.graph.model import Graph


def draw(reader: str) -> int:
    """A fixed random number for a reader. It breaks ties at a LIMIT, where the stores order ids differently."""
    return zlib.crc32(reader.encode())


class Hops(Protocol):
    """Readers are rows of the whole graph, and articles are its columns."""

    def readers_of(self, articles: Ints, newest: int | None = None) -> Ints:
        """The readers of each article, or only its `newest` ones. A reader comes once for each article."""

    def articles_of(self, readers: Ints) -> Ints:
        """The articles of each reader. An article comes once for each reader."""

    def edges(self, readers: Ints, among: Ints | None = None) -> Graph:
        """The subgraph of these readers, given in ascending order: all their edges, or those to `among`."""


class MatrixHops:
    def __init__(self, graph: Graph) -> None:
        self.graph = graph

    def readers_of(self, articles: Ints, newest: int | None = None) -> Ints:
        by_article = self.graph.by_article
        spans = map(slice, by_article.indptr[articles].tolist(), by_article.indptr[articles + 1].tolist())
        found = (by_article.indices[at] if newest is None else self._newest(at, newest) for at in spans)
        return np.concatenate([by_article.indices[:0], *found], dtype=np.intp)

    def articles_of(self, readers: Ints) -> Ints:
        return self.graph.articles[take_rows(self.graph.indptr, readers)[1]]

    def edges(self, readers: Ints, among: Ints | None = None) -> Graph:
        return self.graph.take(readers, among)

    def _newest(self, at: slice, limit: int) -> Ints:
        readers = self.graph.by_article.indices[at]
        if len(readers) <= limit:
            return readers
        draws = [draw(self.graph.readers[row]) for row in readers.tolist()]
        return readers[np.lexsort((draws, self.graph.last[self.graph.by_article.data[at]]))[-limit:]]
