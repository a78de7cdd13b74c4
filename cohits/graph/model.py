"""The Graph that scipy gets: who browsed what, and when."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from cohits.graph.activity import Activity
from cohits.graph.arrays import Ints, Mask, Sparse, csr, offsets, order_within, owners, take_rows
from cohits.graph.catalogue import Catalogue
from cohits.graph.histories import Histories
from cohits.times import NO_TIME


class Graph:
    """Readers in the order of their ids. Reader i has the edges indptr[i]:indptr[i + 1], in the order of the columns.

    An edge is dated by its `first` view, so reloading a page makes nothing trend. `last` orders a reader's history.
    """

    def __init__(
        self,
        catalogue: Catalogue,
        readers: list[str],
        indptr: Ints,
        articles: Ints,
        first: Ints,
        last: Ints,
        counts: Ints,
    ) -> None:
        self.catalogue = catalogue
        self.readers = readers
        self.indptr = indptr
        self.articles = articles
        self.first = first
        self.last = last
        self.counts = counts

    @classmethod
    def of(
        cls,
        catalogue: Catalogue,
        readers: list[str],
        rows: Ints | Sequence[int],
        columns: Ints | Sequence[int],
        times: Ints | Sequence[int] | None = None,
    ) -> "Graph":
        """From single views, in any order and with repeats. `readers` is sorted."""
        when = np.full(len(rows), NO_TIME) if times is None else np.asarray(times, np.int64)
        pairs = np.asarray(rows, np.int64) * len(catalogue) + np.asarray(columns, np.int64)
        order = np.lexsort((when, pairs))
        distinct, starts, counts = np.unique(pairs[order], return_index=True, return_counts=True)
        owner, articles = np.divmod(distinct, max(len(catalogue), 1))
        first, last = when[order[starts]], when[order[starts + counts - 1]]
        indptr = offsets(np.bincount(owner, minlength=len(readers)))
        return cls(catalogue, readers, indptr, articles.astype(np.int32), first, last, counts.astype(np.int32))

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.readers), len(self.catalogue)

    @property
    def timed(self) -> bool:
        return self.activity.newest != NO_TIME

    @cached_property
    def activity(self) -> Activity:
        return Activity.of(self)

    @cached_property
    def rows(self) -> Ints:
        """The reader of each edge."""
        return owners(self.indptr)

    @cached_property
    def browsed(self) -> Sparse:
        """B, the 0/1 readers x articles matrix."""
        return csr(np.ones(len(self.articles)), self.articles, self.indptr, len(self.catalogue))

    @cached_property
    def by_article(self) -> Sparse:
        """Articles x readers. Its data are positions in this graph's edge arrays."""
        positions = np.arange(len(self.articles), dtype=np.int32)
        return csr(positions, self.articles, self.indptr, len(self.catalogue)).T.tocsr()

    def keep(self, edges: Mask) -> "Graph":
        """The same readers and articles with only these edges."""
        indptr = offsets(np.bincount(self.rows[edges], minlength=len(self.readers)))
        return self._with(self.readers, indptr, edges)

    def take(self, readers: Ints, among: Ints | None = None) -> "Graph":
        """Only these readers, given in ascending order, with all their edges or those to `among`."""
        indptr, at = take_rows(self.indptr, readers)
        if among is not None:
            wanted = np.zeros(len(self.catalogue), bool)
            wanted[among] = True
            kept = np.flatnonzero(wanted.take(self.articles.take(at)))
            indptr, at = np.searchsorted(kept, indptr), at[kept]
        return self._with([self.readers[row] for row in readers.tolist()], indptr, at)

    def before(self, moment: int) -> "Graph":
        """The graph of first views earlier than `moment`. Repeats go, since some of them came later."""
        past = self.keep(self.first < moment)
        past.last, past.counts = past.first, np.ones_like(past.counts)
        return past

    def histories(self, readers: Ints) -> Histories:
        """What these readers have read, asked at the time of the newest view."""
        indptr, at = take_rows(self.indptr, readers)
        if self.timed:
            at = at[order_within(owners(indptr), self.last[at])]
        asked_at = np.full(len(readers), self.activity.newest, np.int64)
        return Histories(indptr, self.articles[at], self.last[at], self.counts[at], asked_at)

    def _with(self, readers: list[str], indptr: Ints, edges: Ints | Mask) -> "Graph":
        columns = (self.articles, self.first, self.last, self.counts)
        return Graph(self.catalogue, readers, indptr, *(column[edges] for column in columns))
