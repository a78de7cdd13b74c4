"""Articles that nobody has viewed yet."""

from dataclasses import dataclass

import numpy as np

from cohits.errors import InputError
from cohits.evaluation.protocols.base import Protocol
from cohits.evaluation.splits import Cases, Part, Round, Split, sample, without_times
from cohits.graph.arrays import Ints, take_rows
from cohits.graph.model import Graph
from cohits.scoring.checks import check_share


@dataclass(frozen=True, kw_only=True)
class NewArticles(Protocol):
    name = "new-articles"
    methods = ("blend", "cohits", "content", "popular")  # popular knows nothing here, and so shows the floor
    samples = ("readers", "tuning_readers")

    held_out: float = 0.2  # the share of viewed articles in each of the two parts
    readers: int | None = 1500
    tuning_readers: int | None = 300

    def __post_init__(self) -> None:
        self._check_samples()
        check_share("held_out", self.held_out, below=0.5)

    def splits(self, graph: Graph, random: np.random.Generator) -> list[Split]:
        viewed = random.permutation(np.flatnonzero(graph.catalogue.listed & (graph.activity.article_degrees > 0)))
        size = int(len(viewed) * self.held_out)
        if size < 2:
            raise InputError(f"{len(viewed)} viewed articles are too few: raise held_out, or load more views")
        test = _part(graph, viewed[:size], viewed[:size], self.readers, random)
        development = _part(graph, viewed[size : 2 * size], viewed[: 2 * size], self.tuning_readers, random)
        return [Split("articles with no views yet", development, test)]


def _part(graph: Graph, new: Ints, unviewed: Ints, limit: int | None, random: np.random.Generator) -> Part:
    allowed = np.isin(np.arange(graph.shape[1]), new)
    known, hidden = ~np.isin(graph.articles, unviewed, kind="table"), allowed[graph.articles]
    readers = sample(np.intersect1d(graph.rows[known], graph.rows[hidden]), limit, random)
    edges = take_rows(graph.indptr, readers)[1]
    edges = edges[np.lexsort((graph.first[edges], graph.rows[edges]))]
    cases = Cases.of(graph, edges[known[edges]], edges[hidden[edges]])
    return Part.of(Round(without_times(graph, known), allowed, cases))
