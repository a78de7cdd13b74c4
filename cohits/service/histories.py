"""Readers' histories as the store has them now, without asking it about those who have read nothing new."""

import numpy as np

from cohits.graph.arrays import find, offsets
from cohits.graph.changed_readers import ChangedReaders
from cohits.graph.histories import Histories
from cohits.graph.stores.interface import Metadata
from cohits.tasks.question import Question
from cohits.tasks.recommend import Recommender


class CurrentHistories:
    """It follows the store's changes from the recommender's snapshot on, and so belongs to one thread."""

    def __init__(self, recommender: Recommender) -> None:
        self.recommender = recommender
        self._changed = ChangedReaders(recommender.snapshot)

    def of(self, questions: list[Question], metadata: Metadata) -> tuple[Histories, set[str]]:
        """The same as `Recommender.histories`."""
        snapshot = self.recommender.snapshot
        if snapshot.trimmed or (changed := self._changed.up_to(metadata, self.recommender.store.read)) is None:
            return self.recommender.histories(questions)
        graph = self.recommender.graph
        rows = find(
            graph.readers,
            ["" if question.read or question.user in changed else question.user or "" for question in questions],
        )
        held = rows >= 0
        if held.all():
            return graph.histories(rows), set()
        live, unknown = self.recommender.histories([questions[at] for at in np.flatnonzero(~held)])
        places = np.argsort(np.argsort(~held, kind="stable"))
        return _joined(graph.histories(rows[held]), live).take(places), unknown


def _joined(first: Histories, second: Histories) -> Histories:
    names = ("lengths", "articles", "times", "counts", "asked_at")
    lengths, *columns = (np.concatenate([getattr(first, name), getattr(second, name)]) for name in names)
    return Histories(offsets(lengths), *columns)
