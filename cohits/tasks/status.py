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

    store: str  # the store's file path or Neo4j address
    format: int  # the version number of the store's format
    articles: int  # the number of articles whose records were loaded, including hidden and withdrawn ones
    uncatalogued: int  # the number of articles that are known only from their views
    hidden: int  # the number of articles that were taken off the lists with `hide`
    withdrawn: int  # the number of articles that the input marked as withdrawn from publication
    readers: int  # the number of readers
    forgotten: int  # the number of reader ids that were forgotten, and that later loads leave out
    views: int  # the number of views, including repeated views of an article by the same reader
    edges: int  # the number of distinct pairs of a reader and an article that they viewed
    lists: int  # the number of readers who have a stored list
    newest_view: datetime | None  # the time of the newest view, or None if no view has a time
    last_refresh: datetime | None  # when the last refresh began, or None if there has been none
    last_refresh_seconds: float | None  # how long the last refresh took. None while it runs, or if it was killed
    last_refresh_error: str | None  # the error message of the last refresh, if it failed
    last_good_refresh: datetime | None  # when the last successful refresh began, or None if there has been none
    lists_behind_since: datetime | None  # the time of the oldest change that the stored lists do not reflect, if any
    calibrated: datetime | None  # when the blend was last calibrated, or None if it never was
    retention: timedelta | None  # how long views are kept, or None if they are kept for ever

    def stale(self, *, max_list_age: Duration | None = None, max_view_age: Duration | None = None) -> list[str]:
        """Return a message for each age limit that is exceeded, for use in monitoring. The age of the lists counts
        from the oldest change that they do not reflect, so they do not age while nothing changes.
        """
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
