"""Readers' histories as the store has them now, without asking it about those who have read nothing new."""

import numpy as np
import orjson

from cohits.graph.arrays import find, offsets
from cohits.graph.histories import Histories
from cohits.graph.stores.interface import Marker
from cohits.tasks.question import Question
from cohits.tasks.recommend import Recommender

_MOST_ROWS = 20_000  # of changes; reading more would hold up the batch


class CurrentHistories:
    """It follows the store's changes from the recommender's snapshot on, and so belongs to one thread."""

    def __init__(self, recommender: Recommender) -> None:
        snapshot = recommender.snapshot
        self.recommender = recommender
        self._revision, self._stamp = snapshot.revision, snapshot.stamp
        # The readers whose history the snapshot does not hold whole. None stands for any reader.
        self._changed: set[str] | None = None if snapshot.trimmed else set()

    def of(self, questions: list[Question], marker: Marker) -> tuple[Histories, set[str]]:
        """The same as `Recommender.histories`."""
        if self._changed is not None and marker.stamp != self._stamp:
            self._follow(self._changed, marker)
        if (changed := self._changed) is None:
            return self.recommender.histories(questions)
        graph = self.recommender.graph
        rows = find(graph.readers, ["" if one.read or one.user in changed else one.user or "" for one in questions])
        held = rows >= 0
        if held.all():
            return graph.histories(rows), set()
        live, unknown = self.recommender.histories([questions[at] for at in np.flatnonzero(~held)])
        places = np.argsort(np.argsort(~held, kind="stable"))
        return _joined(graph.histories(rows[held]), live).take(places), unknown

    def _follow(self, changed: set[str], marker: Marker) -> None:
        if marker.revision - self._revision <= _MOST_ROWS:
            for change in self.recommender.store.read.changes(self._revision):
                if change.previous != self._stamp:
                    break
                changed.update(user for users, *_ in orjson.loads(change.body)["edges"] for user in users)
                self._revision, self._stamp = change.revision, change.stamp
        # A bulk load or an erasure leaves a gap.
        if self._revision <= marker.revision and self._stamp != marker.stamp:
            self._changed = None


def _joined(first: Histories, second: Histories) -> Histories:
    names = ("lengths", "articles", "times", "counts", "asked_at")
    lengths, *columns = (np.concatenate([getattr(first, name), getattr(second, name)]) for name in names)
    return Histories(offsets(lengths), *columns)
