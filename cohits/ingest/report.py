"""What a reading leaves out, and its bad rows."""

import csv
import os
import re
from collections import Counter
from pathlib import Path

import polars as pl

from cohits.cells import text_cell
from cohits.errors import InputError
from cohits.ingest.spool import Scratch, Spool
from cohits.ingest.table import PROBLEM, ROW, Table

_SHOWN = 5


def quoted(value: object) -> str:
    """A user's value in a message: short, and with control characters spelled out."""
    text = re.sub(r"^\0(?=[\[{])", "", str(value))  # the mark of a list or an object is ours
    return repr(text if len(text) <= 60 else text[:57] + "...")


class Report:
    def __init__(self, scratch: Scratch, bad_rows: str | os.PathLike[str] | None) -> None:
        self.left_out: Counter[str] = Counter()
        self.notes: list[str] = []
        self.used_key = False  # whether addresses were hashed
        self.bad_rows_path = None if bad_rows is None else Path(bad_rows).expanduser()
        self._bad_rows = Spool(scratch)
        self._header = dict.fromkeys(["bad_input", "bad_row", "bad_cause"])

    def add_bad_rows(self, table: Table, chunk: pl.DataFrame, causes: dict[int, str]) -> None:
        """Refuses the input, unless the user asked for a file of bad rows. `causes` is by position in the chunk."""
        positions = sorted(causes)
        if self.bad_rows_path is None:
            lines = [f"{table.name}, {table.unit} {chunk[ROW][at]}: {causes[at]}" for at in positions[:_SHOWN]]
            if len(positions) > _SHOWN:
                lines.append(f"and at least {len(positions) - _SHOWN:,} more bad rows")
            raise InputError("\n".join(lines) + ". Nothing was loaded; --bad-rows FILE loads the other rows")
        bad = chunk[positions].drop(PROBLEM, strict=False).cast(pl.String).rename({ROW: "\0"})
        bad = bad.with_columns(
            pl.Series("bad_row", bad["\0"]),
            pl.Series("bad_cause", [causes[at] for at in positions]),
            bad_input=pl.lit(table.name),
        ).drop("\0")
        self._header.update(dict.fromkeys(bad.columns))
        self._bad_rows.add(bad)
        self.left_out["bad rows"] += len(positions)

    def write_bad_rows(self) -> None:
        """Also when there are none, so that an earlier run's file does not mislead."""
        if self.bad_rows_path is None:
            return
        try:
            with self.bad_rows_path.open("w", encoding="utf-8-sig", newline="") as file:
                writer = csv.writer(file)
                writer.writerow(map(text_cell, self._header))
                for frame in self._bad_rows:
                    for row in frame.iter_rows(named=True):
                        writer.writerow(text_cell(row.get(name) or "").replace("\0", "\ufffd") for name in self._header)
        except OSError as error:
            raise InputError(f"--bad-rows {self.bad_rows_path}: {error.strerror}") from None
        if count := self.left_out["bad rows"]:
            self.notes.append(f"{self.bad_rows_path}: {count:,} bad {'row' if count == 1 else 'rows'} written")
