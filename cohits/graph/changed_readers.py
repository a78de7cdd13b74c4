"""Whose views have changed since a snapshot, according to the store's record of changes."""

import orjson

from cohits.graph.snapshot import Snapshot
from cohits.graph.stores.interface import Metadata, Reads

_MOST_ROWS = 20_000  # of changes; reading more would hold up the caller


class ChangedReaders:
    """It follows the changes from call to call, and so belongs to one thread."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._revision, self._stamp = snapshot.revision, snapshot.stamp
        self._readers: set[str] | None = set()

    def up_to(self, metadata: Metadata, reads: Reads) -> set[str] | None:
        """None if it could be anyone."""
        if self._readers is None or metadata.stamp == self._stamp:
            return self._readers
        if metadata.revision - self._revision <= _MOST_ROWS:
            for change in reads.changes(self._revision):
                if change.previous != self._stamp:
                    break
                self._readers.update(user for users, *_ in orjson.loads(change.body)["edges"] for user in users)
                self._revision, self._stamp = change.revision, change.stamp
        # A bulk load, an erasure or another store leaves a gap. But the changes may lead past the metadata.
        if not self._snapshot.precedes(metadata) or (
            self._revision <= metadata.revision and self._stamp != metadata.stamp
        ):
            self._readers = None
        return self._readers
