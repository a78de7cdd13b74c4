"""The store's record of refreshes, and the run number that keeps two of them apart."""

import json
from collections.abc import Callable
from typing import Any

from cohits.errors import RefreshRunningError
from cohits.graph.stores.interface import Metadata, Store
from cohits.graph.writing.edit import Edit, edit
from cohits.graph.writing.forgotten import Forgotten, without_quotations
from cohits.times import SECOND, now


def refreshes(metadata: Metadata) -> dict[str, Any]:
    """Return the saved records of three runs, each None if there has been no such run.

    `last` is the last run that began, `done` the last that stored lists, and `filed` the last that wrote only a file.
    """
    return {"last": None, "done": None, "filed": None} | json.loads(metadata.refreshes)


def clear_error(current: Edit, forgotten: Forgotten) -> None:
    """Remove quoted input values and forgotten ids from the last run's saved error. It still says where and why."""
    if (last := refreshes(current.metadata)["last"]) and last["error"]:
        error = forgotten.removed_from(without_quotations(last["error"]))[:2000]
        record(current, last=last | {"error": error or "failed"})


class Run:
    """The writes of one refresh.

    A server restart frees the lock while the refresh goes on, so each write checks that this is still the newest run.
    """

    def __init__(self, store: Store, *, file_only: bool = False) -> None:
        self.store = store
        self.kind = "filed" if file_only else "done"
        self.started = now()
        self.number: int | None = None

    def begin(self) -> None:
        """Take the next run number and record the start, unless this run has already done so."""

        def work(current: Edit) -> int:
            current.metadata.run += 1
            record(current, last={"started": self.started, "seconds": None, "error": None})
            if done := refreshes(current.metadata)[self.kind]:  # what it made is about to be replaced
                record(current, **{self.kind: done | {"inputs": None}})
            return current.metadata.run

        self.number = self.number or edit(self.store, work)

    def write(self, work: Callable[..., object], *arguments: object) -> None:
        """Run `work(edit, *arguments)` in a transaction, or raise `RefreshRunningError` if a newer run has begun."""

        def checked(current: Edit) -> None:
            if current.metadata.run != self.number:
                raise RefreshRunningError("a newer refresh has taken over")
            work(current, *arguments)

        edit(self.store, checked)

    def succeed(self, summary: dict[str, Any], stamp: str) -> None:
        """Record that the run ended well. `stamp` is that of the snapshot from which the lists were made."""

        def work(current: Edit) -> None:
            ended = self._ended(None)
            record(current, last=ended, **{self.kind: ended | summary})
            if self.kind == "done":
                current.metadata.unlisted_since = 0 if current.metadata.stamp == stamp else self.started

        self.write(work)

    def fail(self, error: str) -> None:
        def work(current: Edit) -> None:
            record(current, last=self._ended(error))
            clear_error(current, Forgotten(current.tx))

        self.begin()
        self.write(work)

    def _ended(self, error: str | None) -> dict[str, Any]:
        return {"started": self.started, "seconds": round((now() - self.started) / SECOND, 3), "error": error}


def record(current: Edit, **entries: Any) -> None:
    """Replace these entries in the record that `refreshes` returns."""
    current.metadata.refreshes = json.dumps(refreshes(current.metadata) | entries)
