"""Totals over the whole graph, which a subgraph cannot work out for itself."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from cohits.graph.arrays import Ints
from cohits.times import NO_TIME

if TYPE_CHECKING:
    from cohits.graph.model import Graph


@dataclass(eq=False)
class Activity:
    """The snapshot saves every field, so each is an integer or an array."""

    newest: int  # the time of the newest view, from which fading is counted; NO_TIME in a log without times
    reader_degrees: Ints
    article_degrees: Ints
    first_seen: Ints  # the time of each article's first view, or NO_TIME

    @classmethod
    def of(cls, graph: "Graph") -> "Activity":
        never = np.iinfo(np.int64).max
        first_seen = np.full(len(graph.catalogue), never)
        np.minimum.at(first_seen, graph.articles, graph.first)
        first_seen[first_seen == never] = NO_TIME
        return cls(
            int(graph.last.max(initial=NO_TIME)),
            np.diff(graph.indptr).astype(np.int32),
            np.bincount(graph.articles, minlength=len(graph.catalogue)).astype(np.int32),
            first_seen,
        )
