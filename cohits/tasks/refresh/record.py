"""The store's record of refreshes, and the run number that keeps two of them apart."""

import json
from collections.abc import Callable
from typing import Any

from cohits.errors import RefreshRunningError
from cohits.graph.stores.interface import Marker, Store
from cohits.graph.writing.edit import Edit, edit
from cohits.times import SECOND, now


def refreshes(marker: Marker) -> dict[str, Any]:
    """`last` is the last run that began, and `done` the last that ended well."""
    return {"last": None, "done": None} | json.loads(marker.refreshes)


class Run:
    """One refresh. A server restart frees its lock while it goes on, so each write checks that it is the newest."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.started = now()
        self.number: int | None = None

    def begin(self) -> None:
        def work(current: Edit) -> int:
            current.marker.run += 1
            _record(current, last={"started": self.started, "seconds": None, "error": None})
            return current.marker.run

        self.number = self.number or edit(self.store, work)

    def write(self, work: Callable[..., object], *arguments: object) -> None:
        def checked(current: Edit) -> None:
            if current.marker.run != self.number:
                raise RefreshRunningError("a newer refresh has taken over")
            work(current, *arguments)

        edit(self.store, checked)

    def succeed(self, summary: dict[str, Any], stamp: str) -> None:
        def work(current: Edit) -> None:
            ended = self._ended(None)
            _record(current, last=ended, done=ended | summary)
            current.marker.unlisted_since = 0 if current.marker.stamp == stamp else self.started

        self.write(work)

    def fail(self, error: str) -> None:
        self.begin()
        self.write(lambda current: _record(current, last=self._ended(error)))

    def _ended(self, error: str | None) -> dict[str, Any]:
        return {"started": self.started, "seconds": round((now() - self.started) / SECOND, 3), "error": error}


def _record(current: Edit, **entries: Any) -> None:
    current.marker.refreshes = json.dumps(refreshes(current.marker) | entries)
