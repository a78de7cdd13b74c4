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
        indptr, at = take_rows(by_article.indptr, articles)
        if newest is not None and len(articles):
            at = np.concatenate([self._newest(one, newest) for one in np.split(at, indptr[1:-1])])
        return by_article.indices[at]

    def articles_of(self, readers: Ints) -> Ints:
        return self.graph.articles[take_rows(self.graph.indptr, readers)[1]]

    def edges(self, readers: Ints, among: Ints | None = None) -> Graph:
        subgraph = self.graph.take(readers)
        return subgraph if among is None else subgraph.keep(np.isin(subgraph.articles, among, kind="table"))

    def _newest(self, at: Ints, limit: int) -> Ints:
        if len(at) <= limit:
            return at
        by_article = self.graph.by_article
        draws = [draw(self.graph.readers[row]) for row in by_article.indices[at].tolist()]
        return at[np.lexsort((draws, self.graph.last[by_article.data[at]]))[-limit:]]
