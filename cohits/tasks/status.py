"""What a store holds, and how fresh it is."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from cohits.graph.stores.interface import Store
from cohits.graph.writing.settings import saved
from cohits.tasks.refresh_record import refreshes
from cohits.times import Duration, duration, from_datetime, now, to_datetime


@dataclass
class Status:
    """The counts of a store, and the times of its newest view, refreshes and calibration."""

    store: str
    format: int
    articles: int  # in the catalogue
    uncatalogued: int  # known only from their views
    hidden: int
    withdrawn: int
    readers: int
    forgotten: int
    views: int
    edges: int
    lists: int
    newest_view: datetime | None
    last_refresh: datetime | None  # when the last run began
    last_refresh_seconds: float | None  # None while it runs, or if it was killed
    last_refresh_error: str | None
    last_good_refresh: datetime | None
    lists_behind_since: datetime | None  # the oldest write that no refresh has covered
    calibrated: datetime | None
    retention: timedelta | None

    def stale(self, *, max_list_age: Duration | None = None, max_view_age: Duration | None = None) -> list[str]:
        """Return a sentence for each limit that is passed, for a monitor. Lists do not age while nothing is new."""
        problems = []
        if max_list_age is not None:
            limit = now() - duration(max_list_age)
            if self.last_good_refresh is None:
                problems.append("no refresh has finished")
            elif self.lists_behind_since and from_datetime(self.lists_behind_since) < limit:
                problems.append(f"the lists lack what was written at {self.lists_behind_since:%F %T} UTC")
        if max_view_age is not None:
            limit = now() - duration(max_view_age)
            if self.newest_view is None:
                problems.append("no view has a time")
            elif from_datetime(self.newest_view) < limit:
                problems.append(f"the newest view is from {self.newest_view:%F %T} UTC")
        return problems


def status(store: Store) -> Status:
    metadata, counts = store.read.metadata(), store.read.counts()
    settings, record = saved(metadata), refreshes(metadata)
    last, done = record["last"] or {}, record["done"] or {}
    return Status(
        store=store.name,
        format=metadata.format,
        articles=counts["catalogued"],
        uncatalogued=counts["articles"] - counts["catalogued"],
        **{name: counts[name] for name in ("hidden", "withdrawn", "readers", "forgotten", "views", "edges", "lists")},
        newest_view=to_datetime(counts["newest_view"]),
        last_refresh=to_datetime(last.get("started")),
        last_refresh_seconds=last.get("seconds"),
        last_refresh_error=last.get("error"),
        last_good_refresh=to_datetime(done.get("started")),
        lists_behind_since=to_datetime(metadata.unlisted_since or None),
        calibrated=to_datetime((settings["calibration"] or {}).get("at")),
        retention=timedelta(microseconds=settings["retention"]) if settings["retention"] else None,
    )
