"""Readers' histories as the store has them now, without asking it about those who have read nothing new."""

from collections.abc import Container, Sequence

import numpy as np

from cohits.graph.arrays import find, offsets
from cohits.graph.histories import Histories
from cohits.graph.live import Visitor, read_histories
from cohits.graph.snapshot import Snapshot
from cohits.graph.stores.interface import Reads


def current_histories(
    reads: Reads, snapshot: Snapshot, visitors: Sequence[Visitor], changed: Container[str] | None
) -> tuple[Histories, set[str]]:
    """Return what `read_histories` does, taking from the snapshot each history that it has whole.

    `changed` holds the readers whose views are newer than the snapshot, or is None if that could be anyone.
    """
    graph = snapshot.graph
    if snapshot.trimmed or changed is None:  # what was read must never come back, however long ago
        return read_histories(reads, graph, visitors)
    rows = find(graph.readers, ["" if read or not user or user in changed else user for user, read in visitors])
    held = rows >= 0
    if held.all():
        return graph.histories(rows), set()
    live, unknown = read_histories(reads, graph, [visitors[at] for at in np.flatnonzero(~held).tolist()])
    places = np.argsort(np.argsort(~held, kind="stable"))
    return _joined(graph.histories(rows[held]), live).take(places), unknown


def _joined(first: Histories, second: Histories) -> Histories:
    names = ("articles", "times", "counts", "asked_at")
    arrays = {name: np.concatenate([getattr(first, name), getattr(second, name)]) for name in names}
    return Histories(offsets(np.concatenate([first.lengths, second.lengths])), **arrays)
