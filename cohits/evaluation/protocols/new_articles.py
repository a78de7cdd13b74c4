"""The cold-start protocol for articles."""

import numpy as np

from cohits.errors import InputError
from cohits.evaluation.options import NewArticlesOptions
from cohits.evaluation.protocols.base import Protocol
from cohits.evaluation.splits import Cases, EdgeSplit, Part, Round, Split, sample, without_times
from cohits.graph.arrays import Ints, take_rows
from cohits.graph.model import Graph
from cohits.messages import Message, Option


class NewArticles(NewArticlesOptions, Protocol):
    """Remove every view of some articles from the graph, and rank those articles for the readers who viewed them."""

    name = "new-articles"
    methods = ("blend", "cohits", "content", "popular")  # popular knows nothing here, and so shows the floor
    samples = ("readers", "tuning_readers")

    def splits(self, graph: Graph, random: np.random.Generator) -> list[Split]:
        viewed = random.permutation(np.flatnonzero(graph.catalogue.listed & (graph.activity.article_degrees > 0)))
        size = int(len(viewed) * self.held_out)
        if size < 2:
            raise InputError(
                f"{len(viewed)} viewed articles are too few",
                Message("raise {}, or load more views", Option("held_out")),
            )
        test = _part(graph, random, new=viewed[:size], unviewed=viewed[:size], limit=self.readers)
        development = _part(
            graph, random, new=viewed[size : 2 * size], unviewed=viewed[: 2 * size], limit=self.tuning_readers
        )
        return [Split(title="articles with no views yet", development=development, test=test)]


def _part(graph: Graph, random: np.random.Generator, *, new: Ints, unviewed: Ints, limit: int | None) -> Part:
    """Build a part that predicts the views of the `new` articles, for at most `limit` readers.

    The training graph has no view of the `unviewed` articles, which include the new ones.
    """
    allowed = np.isin(np.arange(graph.shape[1]), new)
    in_training, held_out = ~np.isin(graph.articles, unviewed, kind="table"), allowed[graph.articles]
    readers = sample(np.intersect1d(graph.rows[in_training], graph.rows[held_out]), limit, random)
    edges = take_rows(graph.indptr, readers)[1]
    edges = edges[np.lexsort((graph.first[edges], graph.rows[edges]))]
    cases = Cases.of(graph, EdgeSplit(history=edges[in_training[edges]], ground_truth=edges[held_out[edges]]))
    return Part.of(Round(without_times(graph, in_training), allowed, cases))
