"""A fitted method, with the rules that every list follows whoever asks for it."""

import numpy as np

from cohits.graph.arrays import Floats, Ints, Mask, find
from cohits.graph.histories import Histories
from cohits.graph.hops import Hops
from cohits.graph.model import Graph
from cohits.graph.stores.interface import Marker
from cohits.graph.writing.settings import saved
from cohits.scoring import registry
from cohits.scoring.baselines import Popular
from cohits.scoring.method import Method
from cohits.tasks.question import Filters
from cohits.times import NO_TIME, now


def configured(name: str | None, marker: Marker) -> Method:
    """The named method, or the default, with the settings saved in the store."""
    name = name or registry.DEFAULT
    return registry.make(name, saved(marker)["methods"].get(name))


def allowed(graph: Graph, filters: Filters, listed: Mask | None = None) -> Mask:
    """What may be shown now. `listed` overrules the graph's own idea of what is hidden."""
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
    if filters.exclude:
        columns = find(catalogue.ids, filters.exclude)
        mask[columns[columns >= 0]] = False
    return mask


class Lists:
    def __init__(self, method: Method, graph: Graph, hops: Hops | None = None) -> None:
        self.scorer = method.fit(graph, hops)
        self.without_history = self.scorer if self.scorer.trends else Popular().fit(graph)

    def top(self, histories: Histories, k: int, mask: Mask) -> tuple[Ints, Floats]:
        """Columns padded with -1, and scores rounded for showing."""
        columns = np.empty((len(histories), k), np.int32)
        scores = np.empty((len(histories), k))
        empty = histories.lengths == 0
        if not mask.any():
            return np.full_like(columns, -1), np.zeros_like(scores)
        if self.scorer is self.without_history or not empty.any():
            columns[:], scores[:] = self.scorer.top(histories, k, mask)
        else:
            columns[empty], scores[empty] = self.without_history.top(Histories.of([[]]), k, mask)
            if len(rows := np.flatnonzero(~empty)):
                columns[rows], scores[rows] = self.scorer.top(histories.take(rows), k, mask)
        return columns, scores.round(7)
