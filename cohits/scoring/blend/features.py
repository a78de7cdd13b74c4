"""Each history's shortlist of candidates, and what the ranker sees of them."""

import numpy as np

from cohits.graph.arrays import Floats, Ints, Mask
from cohits.graph.histories import Histories
from cohits.scoring.blend import kernels
from cohits.scoring.blend.jit import runner
from cohits.scoring.blend.kinds import Source
from cohits.scoring.blend.rows import Rows
from cohits.scoring.blend.signals import FITS, LEADS, LINKS, SIGNALS, TRAITS
from cohits.scoring.blend.sizes import TRENDING
from cohits.scoring.blend.traffic import Traffic
from cohits.times import HOUR, NO_TIME

_SUMMED = len(LINKS) + len(LEADS)
# A summed signal is scaled to its peak on the shortlist. The peak then tells the ranker how far to trust it.
NAMES = (*(signal.name for signal in SIGNALS), *(f"peak {signal.name}" for signal in SIGNALS[:_SUMMED]))
_FAINT = np.float32(0.04)  # of the peak: what an absent signal counts as
_SOURCE_TYPES = (np.uint32, np.uint32, np.uint32, np.float32, np.int32, np.float32, np.float32)


class Features:
    def __init__(self, rows: Rows) -> None:
        graph = rows.graph
        self.rows, self.sizes, self.traffic = rows, rows.sizes, Traffic(graph)
        self.traits = np.column_stack([trait.compute(self.traffic) for trait in TRAITS]).astype(np.float32)
        self.trend = (self.traits * np.array([trait.trend for trait in TRAITS], np.float32)).sum(axis=1)
        # Of equal trends the newer leads, so that a site without views shows its newest articles.
        self.trending = np.lexsort((-graph.catalogue.published, -self.trend)).astype(np.uint32)
        self.trend_ranks = np.argsort(self.trending)
        self.stories = graph.catalogue.text.stories.view(np.uint32)

    def of(self, histories: Histories, allowed: Mask) -> tuple[Ints, Floats]:
        """Histories x places of columns, padded with -1, and histories x NAMES x places. The rows must be filled."""
        counted = histories.newest(self.sizes.history)
        weights = history_weights(counted, timed=self.traffic.timed)
        leads = [
            (at, lead.worth, lead.compute(self.rows, counted, weights)) for at, lead in enumerate(LEADS, len(LINKS))
        ]
        places, worths, sources = zip(
            (0, 1.0, self._links(counted, weights)), *(one for one in leads if one[2]), strict=True
        )

        width = self.sizes.linked + TRENDING
        columns = np.full((len(histories), width), -1, np.int32)
        found = np.zeros((len(histories), len(NAMES), width), np.float32)
        steps = 5 * sum(int((source.ends - source.starts).sum()) for source in sources) + 30 * columns.size
        runner(kernels.shortlist, steps)(
            (histories.indptr.astype(np.uint32), histories.articles.astype(np.uint32)),
            tuple(map(_typed, sources)),
            (np.array(places, np.uint32), np.array(worths, np.float32), _SUMMED),
            (allowed, self.stories, self.traffic.favour, self.trending, self.traits),
            self.sizes.linked,
            columns,
            found,
        )
        summed = found[:, :_SUMMED]
        peaks = np.maximum(summed.max(axis=2, keepdims=True), np.float32(1e-4))
        summed *= 1 / (_FAINT * peaks)
        summed += 1
        np.log(summed, out=summed)
        found[:, len(SIGNALS) :] = np.log(peaks)
        for at, fit in enumerate(FITS, _SUMMED + len(TRAITS)):
            found[:, at] = fit.compute(self.traffic, counted, columns)
        return columns, found

    def _links(self, histories: Histories, weights: Floats) -> Source:
        rows, starts = self.rows, histories.articles.astype(np.int64) * self.sizes.links
        focused = np.column_stack([weights**link.focus for link in LINKS])
        table = rows.columns.ravel(), rows.priorities.ravel(), rows.values.reshape(-1, len(LINKS))
        ends = starts + np.minimum(
            rows.lengths[histories.articles], self.sizes.depths(self.sizes.links, histories, weights)
        )
        return Source(histories.indptr, starts, ends, focused, *table)


def history_weights(histories: Histories, *, timed: bool) -> Floats:
    """How much each article of a history counts. With times, the later it was read, the more."""
    if not timed:
        return np.ones(len(histories.articles), np.float32)
    ends = np.repeat(histories.indptr[1:], histories.lengths)
    back = (ends - np.arange(len(ends))).astype(np.float32)
    hours = ((histories.times[ends - 1] - histories.times) / HOUR).clip(0, 24 * 365).astype(np.float32)
    return np.where(histories.times[ends - 1] != NO_TIME, back**-1.25 * (1 + hours / 3) ** -0.2, np.float32(1))


def raw_signal(found: Floats, name: str) -> Floats:
    """A summed signal as it was before it was scaled."""
    return np.expm1(found[:, NAMES.index(name)]) * _FAINT * np.exp(found[:, NAMES.index(f"peak {name}")])


def _typed(source: Source) -> tuple[np.ndarray, ...]:
    """The kernel takes every source in the same types."""
    arrays = [np.ascontiguousarray(array, kind) for array, kind in zip(source, _SOURCE_TYPES, strict=True)]
    arrays[4] = arrays[4].view(np.uint32)
    return tuple(arrays)
