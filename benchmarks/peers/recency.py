"""How peers count time. Tuning fits many candidates to one graph, so what they share is kept."""

from functools import lru_cache

import numpy as np

from cohits.graph.arrays import Floats, Ints, Sparse, csr, row_indices
from cohits.graph.histories import Histories
from cohits.graph.model import Graph
from cohits.times import HOUR

_HALF_LIVES = 14  # older views weigh too little to be worth reading
_LIGHTEST = 1e-3  # of the articles in a history, beside its newest


@lru_cache(maxsize=1)
def ages(graph: Graph) -> Floats:
    """Each edge's hours before the newest one; 0 in a log without times."""
    return ((graph.first.max() - graph.first) / HOUR).astype(np.float32)


@lru_cache(maxsize=16)
def recent(graph: Graph, half_life_hours: float) -> tuple[Ints, Floats]:
    """The edges that have not faded away, and their weights."""
    edges = np.flatnonzero(ages(graph) < _HALF_LIVES * half_life_hours)
    return edges, np.exp2(-ages(graph)[edges] / half_life_hours)


@lru_cache(maxsize=16)
def trend(graph: Graph, half_life_hours: float) -> Floats:
    """Each article's share of the faded views. A trace of the last days' orders those that have none."""
    shares = np.full(graph.shape[1], 1e-9)
    for hours, weight in ((half_life_hours, 1), (12.0, 1e-3)):
        views = _faded_views(graph, hours)
        shares += weight * views / views.sum()
    return shares


@lru_cache(maxsize=16)
def _faded_views(graph: Graph, half_life_hours: float) -> Floats:
    edges, weights = recent(graph, half_life_hours)
    return np.bincount(graph.articles[edges], weights, graph.shape[1])


def weighted(histories: Histories, articles: int, decay: float, memory_hours: float | None = None) -> Sparse:
    """Histories x articles. An article weighs `decay` times the one read after it, and halves every `memory_hours`."""
    owner = row_indices(histories.indptr)
    weights = decay ** (histories.indptr[owner + 1] - 1.0 - np.arange(len(owner)))
    kept = np.flatnonzero(weights >= _LIGHTEST)
    if memory_hours:
        weights *= np.exp2(((histories.times - histories.asked_at[owner]) / (memory_hours * HOUR)).clip(-30))
    return csr(weights[kept], histories.articles[kept], np.searchsorted(kept, histories.indptr), articles)
