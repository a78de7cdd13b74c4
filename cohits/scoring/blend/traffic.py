"""How each article is being read, with no more credit than a handful of views deserves."""

from functools import cached_property

import numpy as np

from cohits.graph.arrays import Floats, Ints, Mask
from cohits.graph.model import Graph
from cohits.scoring.blend.sizes import HANDFUL
from cohits.times import DAY, HOUR, NO_TIME

_YOUTH = 3  # hours, over which a new article loses the benefit of the doubt
_SURGE = 2  # times the pace that an article's last day predicts


class Traffic:
    """Arrays with a value for each article."""

    def __init__(self, graph: Graph) -> None:
        self.activity, self.catalogue = graph.activity, graph.catalogue
        self.clock, self.timed = graph.activity.clock, graph.timed
        self.sums = graph.activity.sums
        self.unviewed = self.activity.article_degrees == 0
        self.dated = self.catalogue.published != NO_TIME

    @cached_property
    def born(self) -> Ints:
        """When it appeared. A date of publication may be only a day, so its first readers tell the hour."""
        published, seen = self.catalogue.published, self.activity.first_seen
        undated = np.where(self.unviewed, self.clock, seen)
        return np.where(self.dated, seen.clip(published, published + DAY), undated)

    @cached_property
    def hours(self) -> Floats:
        """Its age, up to a year."""
        return ((self.clock - self.born) / HOUR).clip(0, 24 * 365) * self.timed

    @cached_property
    def doubt(self) -> Floats:
        """How many of its recent views count only if its past makes them likely. None do for a new article."""
        return 1.5 * HANDFUL * np.minimum(self.hours / _YOUTH, 1)  # a handful, and a real reader or two

    def credible(self, counts: Floats) -> Floats:
        """Fading counts of readers, less the `doubt` as far as they outrun the article's last day."""
        settled = self.sums.trends[-1]
        pace = _SURGE * counts.sum() / max(settled.sum(), 1e-9)
        return np.maximum(counts - self.doubt, np.minimum(counts, min(pace, 1) * np.maximum(settled - self.doubt, 0)))

    def trend(self, counts: Floats) -> Floats:
        """Fading counts as a signal. A third of a reader still tells something where views are few."""
        return relative(3 * self.credible(counts))

    @cached_property
    def _lately(self) -> Floats:
        return self.credible(self.sums.trends[2])

    @cached_property
    def current(self) -> Floats:
        """The trend of the last hour or so."""
        return relative(self._lately).astype(np.float32)

    @cached_property
    def top_trend(self) -> float:
        return float(self._lately.max(initial=0))

    @cached_property
    def latest(self) -> int:
        """The clock or, in a log without times, the last publication."""
        return self.clock if self.timed else int(self.catalogue.published.max(initial=NO_TIME))

    @cached_property
    def days(self) -> Floats:
        """Its publication, counted from `latest`; NaN if it has none."""
        return np.where(self.dated, (self.catalogue.published - self.latest) / DAY, np.nan).astype(np.float32)

    @cached_property
    def birth_hours(self) -> Floats:
        """`born`, counted from the clock."""
        return -self.hours.astype(np.float32)

    @cached_property
    def fresh(self) -> Mask:
        """Nobody has viewed it, and it is undated or at most a week old."""
        return self.unviewed & (~self.dated | (self.catalogue.published > self.latest - 7 * DAY))

    @cached_property
    def popularity(self) -> Floats:
        return relative(self.activity.strengths[0])

    @cached_property
    def favour(self) -> Floats:
        """Of two articles that a history leads to, a shortlist prefers one that is being read now, or never was."""
        return (1 + np.log1p(3 * self._lately) + self.unviewed).astype(np.float32)


def relative(counts: Floats) -> Floats:
    """The logarithm, counted from the largest, so that it means the same on a site of any size."""
    logs = np.log1p(counts)
    return logs - logs.max(initial=0)
