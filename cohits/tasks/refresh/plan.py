"""What a refresh is asked to do, and what it reports."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from cohits.errors import InputError
from cohits.messages import Option, Spelling, as_keyword
from cohits.scoring import registry
from cohits.tasks.question import checked_k
from cohits.times import Duration, duration


@dataclass(frozen=True, kw_only=True)
class Plan:
    k: int = 10
    method: str | None = None
    output: str | os.PathLike[str] | None = None
    file_only: bool = False  # leave the stored lists alone
    all_readers: bool = False
    active: Duration = "30d"  # otherwise cover the readers seen within this much of the log's end
    folder: str | os.PathLike[str] | None = None  # first ingest what is new here
    ingest_options: Mapping[str, Any] = field(default_factory=dict)
    cluster: str | None = None  # the address of a Dask scheduler
    force: bool = False  # even with nothing new
    dry_run: bool = False  # only say what would be loaded, deleted and stored

    def check(self) -> None:
        checked_k(self.k)
        duration(self.active)
        registry.make(self.method or registry.DEFAULT)
        if self.ingest_options.get("dry_run"):
            raise InputError("dry_run is an option of the refresh itself, not one of its ingest_options")
        if self.folder and not Path(self.folder).is_dir():
            raise InputError(f"{self.folder} is not a folder")
        if self.output:
            path = Path(self.output)
            if path.suffix.lower() not in (".csv", ".tsv", ".json", ".jsonl", ".parquet"):
                raise InputError(f"{path}: the output's name must end in .csv, .tsv, .json, .jsonl or .parquet")
            if not path.parent.is_dir():
                raise InputError(f"{path}: there is no folder {path.parent}")
            if self.folder and path.resolve().is_relative_to(Path(self.folder).resolve()):
                raise InputError(f"{path} is inside {self.folder}, so the lists would be loaded back as views")
        elif self.file_only:
            raise InputError("--file-only needs --output")


@dataclass
class RefreshReport:
    method: str
    output: str | os.PathLike[str] | None = None
    readers: int = 0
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
