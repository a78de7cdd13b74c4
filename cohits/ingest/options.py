"""The keyword options of `site.ingest`."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from cohits.errors import InputError
from cohits.ingest.publication import Verdict
from cohits.ingest.timestamps import DateOrder, zone_named

Kind = Literal["articles", "views"]


@dataclass(frozen=True, kw_only=True)
class Options:
    encoding: str | None = None  # of text files; detected when None
    columns: Mapping[str, str] = field(default_factory=dict)  # our field -> the input's column, or "" for none
    statuses: Mapping[str, Verdict] = field(default_factory=dict)  # VALUE or COLUMN:VALUE -> what it means
    timezone: str = "UTC"  # of times that name no zone
    date_order: DateOrder | None = None  # of dates such as 01/02/2024
    sheet: str | None = None  # of a workbook
    wide: bool = False  # views are one row a reader and one column an article
    include: str | Sequence[str] = ()  # URL patterns; when given, a view by URL must match one
    exclude: str | Sequence[str] = ()
    bad_rows: str | os.PathLike[str] | None = None  # load the rest, and write the bad rows to this CSV file
    key_file: Path | None = None  # the key that hashes visitors' addresses
    new_key: bool = False  # accept a key other than the one that earlier logs were loaded with
    dry_run: bool = False

    def __post_init__(self) -> None:
        zone_named(self.timezone)
        if self.date_order not in (None, "day-first", "month-first"):
            raise InputError(f"--date-order is day-first or month-first, not {self.date_order!r}")
        for value, meaning in self.statuses.items():
            if meaning not in ("published", "withdrawn"):
                raise InputError(f"--status takes VALUE=published or VALUE=withdrawn, not {value}={meaning}")
        try:
            "a".encode(self.encoding or "utf-8")
        except (LookupError, ValueError):
            raise InputError(f"--encoding {self.encoding!r} is unknown; try utf-8, cp932, euc-jp or cp1252") from None
