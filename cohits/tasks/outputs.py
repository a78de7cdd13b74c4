"""The files of lists and of bad rows that cohits writes. The store keeps their paths, so `forget` can clear them."""

import logging
import os
from pathlib import Path
from typing import Literal

from cohits.errors import CohitsError
from cohits.files import delete_abandoned_drafts
from cohits.graph.stores.interface import Store
from cohits.graph.writing.forgotten import Forgotten, without_quotations

log = logging.getLogger("cohits")
_KIND = "output"


def remember(store: Store, path: Path, holds: Literal["lists", "bad rows"]) -> None:
    """Record in the store that this file holds readers' ids, and drop the records of files that were deleted."""
    known, name = store.read.records(_KIND), _name(path)
    if known.get(name) != holds:
        gone = [other for other in known if os.path.isdir(_path(other).parent) and not os.path.exists(_path(other))]
        store.write(lambda tx, _: tx.put_records(_KIND, dict.fromkeys(gone) | {name: holds}))


def clear_of_forgotten(store: Store, only: Path | None = None) -> None:
    """Remove forgotten readers from each recorded file on this machine, or from the file `only`.

    A file that no longer looks like one that cohits wrote is left as it is.
    """
    failures = []
    if forgotten := Forgotten(store.read):
        for name, holds in store.read.records(_KIND, [_name(only)] if only else None).items():
            path = _path(name)
            try:
                delete_abandoned_drafts(path)
                if path.is_file() and (_clear_lists if holds == "lists" else _clear_bad_rows)(path, forgotten):
                    log.info("Took forgotten readers out of %s", path)
            except OSError as error:
                failures.append(f"{path} ({error.strerror})")
    if failures:
        raise CohitsError(f"forgotten readers are gone from the store, but may still be in {', '.join(failures)}")


def _name(path: Path) -> str:
    """Encode a path as a record's key. A path may hold any bytes, and a key only text."""
    return os.fsencode(path.resolve()).decode("latin-1")


def _path(name: str) -> Path:
    return Path(os.fsdecode(name.encode("latin-1")))


def _clear_lists(path: Path, forgotten: Forgotten) -> bool:
    from cohits.tasks.list_file import remove_readers

    return remove_readers(path, forgotten)


def _clear_bad_rows(path: Path, forgotten: Forgotten) -> bool:
    """Blank forgotten ids in every cell, since a bad row may have its reader in any. Returns whether there were any."""
    from cohits.ingest import bad_rows
    from cohits.ingest.columns import Columns

    columns = Columns("views")

    def cleared(row: dict[str, str]) -> dict[str, str]:
        kept = dict(row)
        for name, cell in row.items():
            # A number under `article_id` or `count` is no reader, even if a reader had that number.
            elsewhere = name and any(field != "user_id" for field, _ in columns.fields_of(name))
            if name and name not in bad_rows.OWN_COLUMNS and not (elsewhere and cell.isdigit()):
                kept[name] = "" if cell.removeprefix("'") in forgotten else forgotten.removed_from(cell)
        return kept if kept == row else kept | {"bad_cause": without_quotations(row["bad_cause"])}

    rows = bad_rows.read(path) or []
    if (kept := list(map(cleared, rows))) != rows:
        bad_rows.rewrite(path, kept)
    return kept != rows
