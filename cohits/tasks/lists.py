"""A fitted method, with the rules that every list follows whoever asks for it."""

import numpy as np

from cohits.graph.arrays import Floats, Ints, Mask
from cohits.graph.histories import Histories
from cohits.graph.hops import Hops
from cohits.graph.model import Graph
from cohits.graph.stores.interface import Metadata
from cohits.graph.writing.settings import saved
from cohits.scoring import registry
from cohits.scoring.baselines import Popular
from cohits.scoring.method import Method, Scorer
from cohits.tasks.question import Filters
from cohits.times import NO_TIME, now


def configured(name: str | None, metadata: Metadata) -> Method:
    """The named method, or the default, with the settings saved in the store."""
    name = name or registry.DEFAULT
    return registry.make(name, saved(metadata)["methods"].get(name))


def allowed(graph: Graph, filters: Filters, listed: Mask | None = None) -> Mask:
    """What may be shown now. `listed` overrules the graph's own idea of what is hidden.

    `exclude` is no part of this. It is taken off the finished list, so that it cannot reorder the rest.
    """
    catalogue, clock = graph.catalogue, now()
    mask = (catalogue.listed if listed is None else listed) & (catalogue.published <= clock)
    if filters.categories:
        inside = np.zeros_like(mask)
        for category in filters.categories:
            inside[catalogue.by_category.get(category.casefold(), [])] = True
        mask &= inside
    if filters.max_age is not None:
        born = np.where(catalogue.published == NO_TIME, graph.activity.first_seen, catalogue.published)
        mask &= born >= clock - filters.max_age
    return mask


class Lists:
    def __init__(self, method: Method, graph: Graph, hops: Hops | None = None, earlier: "Lists | None" = None) -> None:
        """`earlier`, of the same store a moment ago, may spare some work."""
        self.scorer: Scorer = (earlier and earlier.scorer.followed_by(method, graph)) or method.fit(graph, hops)
        self.for_everyone = self.scorer if self.scorer.trends else Popular().fit(graph)

    def top(self, histories: Histories, k: int, mask: Mask, informed: Mask | None = None) -> tuple[Ints, Floats]:
        """Columns padded with -1, and scores rounded for showing. A shorter list is the start of a longer one."""
        columns, scores = np.full((len(histories), k), -1, np.int32), np.zeros((len(histories), k))
        if not mask.any():
            return columns, scores
        informed = self.scorer.informed(histories) if informed is None else informed
        if self.scorer is self.for_everyone or informed.all():
            columns[:], scores[:] = self.scorer.top(histories, k, mask)
        else:
            for scorer, rows in ((self.scorer, informed), (self.for_everyone, ~informed)):
                if rows.any():
                    columns[rows], scores[rows] = scorer.top(histories.take(np.flatnonzero(rows)), k, mask)
        return columns, scores.round(7)
