"""What a refresh reports."""

import os
from dataclasses import dataclass

from cohits.messages import Option, Spelling, as_keyword


@dataclass
class RefreshReport:
    """What a refresh did. Printing it gives one line."""

    method: str
    output: str | os.PathLike[str] | None = None
    readers: int = 0  # who got a list
    scope: str = "every reader"
    lists_removed: int = 0
    views_deleted: int = 0  # past the retention period
    readers_deleted: int = 0  # left with no view
    calibrated: bool = False
    seconds: float = 0.0
    skipped: bool = False  # nothing was new, so nothing was written
    dry_run: bool = False  # then the counts are of the store as it is, without the folder's new files
    active_only: bool = False  # only the readers seen lately were covered, as `scope` says

    def __str__(self) -> str:
        return self.spelled(as_keyword)

    def spelled(self, spelling: Spelling) -> str:
        """Return the report as one line, with the option that it names written as an interface spells it."""
        if self.dry_run:
            return (
                f"Would delete {self.views_deleted:,} views past the retention period and {self.readers_deleted:,} "
                f"readers left with none, remove {self.lists_removed:,} old lists, and refresh {self.readers:,}"
            )
        if self.skipped:
            return "Nothing is new since the last refresh, so nothing was written"
        more = f" ({spelling(Option('all_readers', True))} covers everyone)" if self.active_only else ""
        more += f"; removed {self.lists_removed:,} old lists" if self.lists_removed else ""
        more += f"; wrote {self.output}" if self.output else ""
        return f"Refreshed {self.readers:,} lists with {self.method} in {self.seconds:.1f} s: {self.scope}{more}"
