"""Text and Markdown files, one article each, as in the folder of a static site."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime, tzinfo
from pathlib import Path
from typing import Any

from cohits.ingest import limits
from cohits.ingest.columns import same_name
from cohits.ingest.fields import ARTICLE_FIELDS
from cohits.ingest.options import IngestOptions
from cohits.ingest.publication import VAGUE, gate_named
from cohits.ingest.readers import front_matter
from cohits.ingest.readers.files import HTML, MARKDOWN, File
from cohits.ingest.readers.front_matter import Matter, is_off, is_on, text_of
from cohits.ingest.readers.markup import html_to_text, markdown_to_html
from cohits.ingest.readers.static_sites.finding import Sites, absolute
from cohits.ingest.readers.static_sites.generator import DATED_NAME, Generator, Page, is_within
from cohits.ingest.readers.static_sites.template_tags import without_tags
from cohits.ingest.readers.values import Unreadable, record_chunks, unwrapped
from cohits.ingest.table import Table
from cohits.ingest.timestamps import DateOrder, read_time, zone_named
from cohits.ingest.urls import host_of
from cohits.times import to_datetime

LIVEDOOR = re.compile(r"(https?://\S+)\n(\d{4}-\d\d-\d\dT\S+)\n(.*)\n?")  # URL, time and title
_KEYS = {"article_id": ("id",)} | {field.name: field.front_matter for field in ARTICLE_FIELDS}
_INNER_KEYS = {"image": ("image", "path", "src", "url"), "author": ("name",)}  # where a theme makes these objects
_OFFSET = re.compile(r":\d\d[\d.]*(?: \d{4})?(Z| ?([+-]\d\d:?\d\d))")


def read_documents(
    files: Iterable[File], root: Path, name: str, *, sites: Sites, left_out: Counter[str], options: IngestOptions
) -> Table:
    """Return one table with a row for each file. An article's id is by default its path below `root`."""
    written: dict[str, int] = {}
    root = absolute(root)

    def records() -> Iterator[tuple[str, Any]]:
        for file in files:
            relative = _relative(file, root)
            record = _record(file, relative, sites, options)
            if isinstance(record, dict) and (cause := record.pop("why_not", None)):
                left_out[cause] += 1
            place = relative.as_posix().encode(errors="replace").decode()
            written[place] = file.modified
            yield place, record

    chunks = record_chunks(records())
    return Table(name, "one article a file", chunks, unit="file", own_columns=True, written_at=written)


def _relative(file: File, root: Path) -> Path:
    if file.name == "standard input":
        return Path(file.name)
    path = absolute(file.path)
    shared = root if is_within(path, root) else Path(os.path.commonpath([path, root]))
    return Path(*path.parts[len(shared.parts) :])


def _record(file: File, relative: Path, sites: Sites, options: IngestOptions) -> dict[str, Any] | Unreadable:
    with file.open_text() as stream:
        text = stream.read(limits.ARTICLE_CHARACTERS + 1)
    if len(text) > limits.ARTICLE_CHARACTERS:
        return Unreadable(f"it is longer than the limit of {limits.ARTICLE_CHARACTERS:,} characters")
    # A post that has a folder to itself takes the folder's name.
    place = relative.parent if relative.stem == "index" and relative.parent.name else relative.with_suffix("")
    if top := LIVEDOOR.match(text):
        fields = {"article_id": place.name, "category": [file.path.absolute().parent.name]}
        return fields | {"url": top[1], "published": top[2], "title": top[3], "text": text[top.end() :].strip()}
    try:
        matter, text = front_matter.split(text)
    except ValueError as error:
        return Unreadable(error)

    page = Page(absolute(file.path), matter or {})
    if site := sites.of(page.path, matter):
        page.matter = site.complete(page)
    record = {"article_id": place.as_posix()} | _category(relative) | _fields(page.matter, options)
    is_draft = "_drafts" in relative.parts or is_on(page.matter.get("draft")) or is_off(page.matter.get("published"))
    if cause := "drafts" if is_draft else site and site.why_not(page):
        return {"article_id": record["article_id"], "withdrawn": True, "why_not": cause}
    if matter is not None:
        record["withdrawn"] = False
    _set_times(record, page, site, options)
    if site and page.text(site.ADDRESS) and not host_of(page.text(site.ADDRESS)):
        record["url"] = site.url(page) or ""
    elif site:  # an address that only follows from the file's name gives way to any other
        record["default_url"] = site.url(page) or ""
    if site or file.suffix in MARKDOWN:
        text = without_tags(text, is_mdx=file.suffix == ".mdx")
    text = markdown_to_html(text) if file.suffix in MARKDOWN else text
    text = html_to_text(text) if file.suffix in MARKDOWN + HTML else text.strip()
    if "title" not in record:
        record["title"], _, text = text.partition("\n")
    return record | {"text": text.strip()}


def _category(relative: Path) -> dict[str, Any]:
    """Return the folder that holds a file as its category, passing over those named for a year or a month."""
    folders = Page(relative, {}).place.parent.parts
    names = [name for name in folders if not re.fullmatch(r"_posts|\d{4}|\d\d", name)]
    return {"category": names[-1:]} if names else {}


def _fields(matter: Matter, options: IngestOptions) -> dict[str, Any]:
    record = {field: matter[key] for field, keys in _KEYS.items() for key in reversed(keys) if key in matter}
    record |= {field: unwrapped(record[field], *keys) for field, keys in _INNER_KEYS.items() if field in record}
    for key, value in matter.items():
        is_gate = isinstance(value, str | bool) and gate_named(key) not in (None, *VAGUE)
        if key not in record and (is_gate or any(same_name(key, flag) for flag in options.tag_columns)):
            record[key] = value
    return record


def _set_times(record: dict[str, Any], page: Page, site: Generator | None, options: IngestOptions) -> None:
    """Read the record's times in the site's zone, and give the page the date that its address is made of."""
    own_zone = site and site.zone
    zone, order = own_zone or zone_named(options.timezone), options.date_order or (site.DATE_ORDER if site else None)

    def first(*texts: str) -> datetime | None:
        return next(filter(None, (_moment(text, zone, order) for text in texts)), None)

    # Ruby finds a date in almost any text, so the day at its start or in the file's name stands in for an odd one.
    days = (dated[1] for text in (page.text("date")[:10], page.place.name) if (dated := DATED_NAME.fullmatch(text)))
    date = first(page.text("date"), *days)
    if page.text("date").startswith("0001") and not date:  # how Hugo writes no date
        record.pop("published", None)
    page.date = date = site.moment(page, date, zone) if site and date else date
    # Hugo holds a page back until this time, and also takes `published` for it.
    embargo = page.text("publishdate") or page.text("pubdate") or page.text("published")
    if start := first(embargo):
        record["published"], page.date = start, date or start
    elif date and not (page.text("publishdate") or page.text("pubdate")):
        record["published"] = date
    for field in record.keys() & {"edited", "expires"}:
        moment = first(text_of(record[field]))
        if moment and own_zone:
            record[field] = moment
        elif not moment and field == "edited":  # the generator may never look at it
            del record[field]


def _moment(text: str, zone: tzinfo, order: DateOrder | None) -> datetime | None:
    """Return a time on the clock that it was written by, or None if it is empty or cannot be read."""
    with suppress(ValueError, OverflowError):
        if not text.startswith("0001") and (moment := to_datetime(read_time(text, zone, order))):
            offset = _OFFSET.search(text)
            return moment.astimezone(zone_named(offset[2] or "UTC") if offset else zone)
    return None
