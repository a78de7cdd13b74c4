"""What a batch of readers have read: the question that every method answers."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cohits.graph.arrays import Ints, Sparse, csr, offsets, row_indices, take_rows
from cohits.times import NO_TIME


@dataclass(eq=False)
class Histories:
    """History i is the entries indptr[i]:indptr[i + 1], oldest first, each article once."""

    indptr: Ints
    articles: Ints  # columns of the catalogue
    times: Ints  # NO_TIME where unknown
    counts: Ints  # views of the article
    asked_at: Ints  # for each history, the log's clock when its list is wanted; NO_TIME in a log without times

    @classmethod
    def of(cls, read: Sequence[Sequence[int] | Ints], asked_at: int = NO_TIME) -> "Histories":
        """Visitors who have just read these articles, in this order."""
        articles = np.array([article for history in read for article in history], np.int32)
        return cls(
            offsets(np.array([len(history) for history in read], np.int64)),
            articles,
            np.full(len(articles), asked_at, np.int64),
            np.ones(len(articles), np.int32),
            np.full(len(read), asked_at, np.int64),
        )

    def __len__(self) -> int:
        return len(self.indptr) - 1

    def __getitem__(self, row: int) -> Ints:
        return self.articles[self.indptr[row] : self.indptr[row + 1]]

    @cached_property
    def lengths(self) -> Ints:
        return self.indptr[1:] - self.indptr[:-1]

    @cached_property
    def rows(self) -> Ints:
        """The history of each entry."""
        return row_indices(self.indptr)

    @cached_property
    def last(self) -> tuple[Ints, Ints]:
        """Each one's last article and its time, as histories x 1. They are 0 and NO_TIME where there is none."""
        at = np.where(self.lengths, self.indptr[1:] - 1, -1)[:, None]
        return np.append(self.articles, 0)[at], np.append(self.times, NO_TIME)[at]

    def take(self, rows: Ints) -> "Histories":
        indptr, at = take_rows(self.indptr, rows)
        return Histories(indptr, self.articles[at], self.times[at], self.counts[at], self.asked_at[rows])

    def slice(self, rows: slice) -> "Histories":
        indptr = self.indptr[rows.start : rows.stop + 1]
        at = np.s_[indptr[0] : indptr[-1]]
        return Histories(indptr - indptr[0], self.articles[at], self.times[at], self.counts[at], self.asked_at[rows])

    def newest(self, limit: int) -> "Histories":
        """Only the last `limit` articles of each."""
        lengths = self.lengths
        if lengths.max(initial=0) <= limit:
            return self
        indptr = offsets(np.minimum(lengths, limit))
        at = np.arange(indptr[-1]) + np.repeat(self.indptr[1:] - indptr[1:], np.diff(indptr))
        return Histories(indptr, self.articles[at], self.times[at], self.counts[at], self.asked_at)

    def matrix(self, articles: int, *, counts: bool = False) -> Sparse:
        """Histories x articles, with ones or with view counts."""
        data = self.counts.astype(np.float64) if counts else np.ones(len(self.articles))
        matrix = csr(data, self.articles.copy(), self.indptr, articles)
        matrix.sort_indices()
        return matrix
