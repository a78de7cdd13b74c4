"""The two files of the Microsoft News Dataset, which have no header and no quoting."""

import re
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from cohits.ingest.readers.files import File
from cohits.ingest.readers.values import Unreadable, record_chunks
from cohits.ingest.table import Table

NEWS = re.compile(r"N\d+(\t[^\t\n]*){5}(\t(\[[^\t\n]*)?){2}$", re.MULTILINE)
BEHAVIORS = re.compile(r"\d+\t[^\t\n]+\t\d\d?/\d\d?/\d{4} \d\d?:\d\d:\d\d [AP]M\t[^\t\n]*\t")


def read_news(file: File) -> Table:
    return Table(file.name, "MIND news", record_chunks(_news(file)), unit="line", own_columns=True)


def read_behaviors(file: File) -> Table:
    chunks = record_chunks(_views(file))
    return Table(file.name, "MIND behaviors", chunks, unit="line", own_columns=True, repeats=True)


def _lines(file: File) -> Iterator[tuple[int, list[str]]]:
    with file.open_text() as text:
        for number, line in enumerate(file.lines(text), 1):
            if line.strip():
                yield number, line.rstrip("\n").split("\t")


def _news(file: File) -> Iterator[tuple[int, Any]]:
    for number, cells in _lines(file):
        if len(cells) == 8:
            yield (
                number,
                {"article_id": cells[0], "category": cells[1:3], "title": cells[3], "text": cells[4], "url": cells[5]},
            )
        else:
            yield number, Unreadable(f"it has {len(cells)} cells, but MIND's news.tsv has 8")


def _views(file: File) -> Iterator[tuple[int, Any]]:
    """Yield each view with its line number.

    Clicks have their impression's time. The history has none, and comes again with each impression.
    """
    seen: set[int] = set()
    for number, cells in _lines(file):
        try:
            _, reader, time, history, shown = cells
            moment = datetime.strptime(time, "%m/%d/%Y %I:%M:%S %p").isoformat()
        except ValueError:
            yield number, Unreadable("it is not an id, a reader, a time, a history and the articles shown")
            continue
        if len(seen) > 1_000_000:  # this only saves work: repeats that get through still count once
            seen.clear()
        if (mark := hash((reader, history))) not in seen:
            seen.add(mark)
            for article in history.split():
                yield number, {"user_id": reader, "article_id": article}
        for article in shown.split():
            if article.endswith("-1"):
                yield number, {"user_id": reader, "article_id": article[:-2], "time": moment}
