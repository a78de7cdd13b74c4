"""JSON Lines, JSON arrays of any length, and JSON Feed."""

import json
import re
from collections.abc import Collection, Iterator
from itertools import count, takewhile
from typing import IO, Any

from cohits.errors import InputError
from cohits.ingest import limits
from cohits.ingest.columns import Columns
from cohits.ingest.readers.files import File
from cohits.ingest.readers.markup import html_to_text
from cohits.ingest.readers.values import Unreadable, record_chunks, unwrapped
from cohits.ingest.table import Table
from cohits.ingest.urls import without_campaign

# Numbers keep their digits, since they may be ids. 12.0 is 12.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=lambda text: re.sub(r"\.0+$", "", text), strict=False)
_GAP = re.compile(r"(?:[\s,]|//[^\n]*\n|```[a-z]*)*+")  # with the comments and code fences of pasted JSON
_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"?', re.DOTALL)
_BLOCK = 2**20


def read_json(file: File, columns: Columns) -> Table:
    if _has_one_record_a_line(file):
        return Table(file.name, f"JSON Lines, {file.encoding}", record_chunks(_lines(file)), unit="line")
    return Table(
        file.name, f"JSON, {file.encoding}", record_chunks(enumerate(records(file, columns), 1)), unit="record"
    )


def records(file: File, columns: Columns) -> Iterator[Any]:
    return (record for value in _values(file) for record in _unwrapped(value, columns))


def array_items(file: File, wrappers: Collection[str]) -> Iterator[tuple[str, Any]]:
    """Yield the items of the arrays in one large object, each with its array's key, without holding the whole file.

    The arrays may lie within the objects, or arrays of objects, that have the keys `wrappers`.
    """
    with file.open_text() as text:
        window, depth = _Window(text), 0
        while mark := window.next_mark():
            if mark in "[{}]":
                window.position += 1
                depth += 1 if mark in "[{" else -1
                continue
            key = _next_value(window, file, "a key")
            if window.next_mark() != ":" or not isinstance(key, str):
                raise InputError(f"{file.name}: it is not JSON (a key and a colon are missing)")
            window.position += 1
            if window.next_mark() == "[" and key not in wrappers:
                window.position += 1
                for number in takewhile(lambda _: window.next_mark() != "]", count(1)):
                    yield key, _next_value(window, file, f"{key[:40]}, record {number}")
                window.position += 1
            elif key not in wrappers:
                _next_value(window, file, key[:40])
    if depth:
        raise InputError(f"{file.name}: the JSON object is not closed: is the file complete?")


def _has_one_record_a_line(file: File) -> bool:
    with file.open_text() as text:
        return re.match(r"\s*\{[^\n]*\}[ \t]*\n\s*\{", text.read(_BLOCK)) is not None


def _lines(file: File) -> Iterator[tuple[int, Any]]:
    with file.open_text() as text:
        for number, line in enumerate(file.lines(text), 1):
            if line := line.strip():
                try:
                    value, end = _decode(line, 0, file)
                    yield number, value if line[end:] in ("", ",") else Unreadable("more text follows the JSON object")
                except json.JSONDecodeError as error:
                    yield number, Unreadable(f"it is not JSON: {error.msg}: character {error.colno}")


def _values(file: File) -> Iterator[Any]:
    """Yield the items of an array, or values that follow one another, without holding the whole file."""
    with file.open_text() as text:
        window, in_array = _Window(text), False
        for number in count(1):
            while (mark := window.next_mark()) == ("]" if in_array else "["):
                window.position += 1
                in_array = not in_array
            if not mark:
                break
            yield _next_value(window, file, f"record {number}")
    if in_array:
        raise InputError(f"{file.name}: the JSON array is not closed: is the file complete?")


class _Window:
    """The part of a file that is being decoded."""

    def __init__(self, stream: IO[str]) -> None:
        self._stream, self.text, self.position = stream, stream.read(_BLOCK), 0

    def extend(self) -> bool:
        """Read more of the file, and return whether there was any."""
        held = len(self.text) - self.position  # doubled, since a long record is decoded anew each time
        more = self._stream.read(max(_BLOCK, min(held, limits.LINE_CHARACTERS - held)))
        self.text, self.position = self.text[self.position :] + more, 0
        return bool(more)

    def next_mark(self) -> str:
        """Move to the next character that means something and return it, or "" at the end."""
        while True:
            gap = _GAP.match(self.text, self.position)
            self.position = gap.end() if gap else self.position
            if self.position < len(self.text) or not self.extend():
                return self.text[self.position : self.position + 1]


def _next_value(window: _Window, file: File, place: str) -> Any:
    while True:
        try:
            value, window.position = _decode(window.text, window.position, file)
            return value
        except json.JSONDecodeError as error:
            too_long = len(window.text) - window.position > limits.LINE_CHARACTERS
            if too_long or not window.extend():
                limit = f", or is longer than the limit of {limits.LINE_CHARACTERS:,} characters" * too_long
                raise InputError(f"{file.name}, {place}: it is not JSON ({error.msg}){limit}") from None


def _decode(text: str, start: int, file: File) -> tuple[Any, int]:
    try:
        value, end = _DECODER.raw_decode(text, start)
        brackets = text.count("[", start, end) + text.count("{", start, end)
        if brackets <= limits.NESTING or not _too_deep(value):
            return value, end
    except json.JSONDecodeError as error:
        marks = _STRING.sub("", text[start : error.pos])
        if marks.count("[") + marks.count("{") - marks.count("]") - marks.count("}") <= limits.NESTING:
            raise
    except RecursionError:
        pass
    raise InputError(f"{file.name}: its JSON is nested deeper than the limit of {limits.NESTING} levels")


def _too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(limits.NESTING):
        children = (child for item in level for child in (item.values() if isinstance(item, dict) else item))
        level = [child for child in children if isinstance(child, dict | list)]
    return bool(level)


def _feed_item(item: dict[str, Any], feed: dict[str, Any]) -> dict[str, Any]:
    """Return an item of a JSON Feed with our names for the keys that are not among the usual ones."""
    html = item.get("content_html")
    ours = {
        "text": item.get("content_text") or (html_to_text(html) if isinstance(html, str) else None),
        "edited": item.get("date_modified"),
        # Without an id, the URL makes one, which must not change.
        "url": without_campaign(url) if isinstance(url := item.get("url"), str) and item.get("id") else None,
        "author": unwrapped(
            item.get("authors") or item.get("author") or feed.get("authors") or feed.get("author"), "name"
        ),
        "image": item.get("image") or item.get("banner_image"),
        # The format has no categories, and a list shows a section.
        "category": tags[:1] if isinstance(tags := item.get("tags"), list) and "category" not in item else None,
    }
    theirs = {key: value for key, value in item.items() if key not in ("author", "authors")}
    return theirs | {field: value for field, value in ours.items() if value}


def _unwrapped(value: Any, columns: Columns) -> list[Any]:
    """Return the records in an answer such as {"count": 2, "articles": [...]}, or else the value itself."""
    if isinstance(value, dict):
        if "jsonfeed.org/version/" in str(value.get("version")) and isinstance(value.get("items"), list):
            return [_feed_item(item, value) if isinstance(item, dict) else item for item in value["items"]]
        lists = [inner for inner in value.values() if isinstance(inner, list) and inner and isinstance(inner[0], dict)]
        if lists and not columns.score(list(value)):
            fitting = [inner for inner in lists if columns.score(list(inner[0]))]
            if len(fitting) == 1:
                return fitting[0]
    return [value]
