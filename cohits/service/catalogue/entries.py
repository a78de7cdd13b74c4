"""A feed's answer becomes checked articles, by the readers of ingest."""

import re
from contextlib import suppress
from dataclasses import replace
from email.message import Message
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import NamedTuple

import orjson

from cohits.errors import InputError
from cohits.ingest import bad_rows
from cohits.ingest.columns import Columns
from cohits.ingest.inputs import read_inputs
from cohits.ingest.options import IngestOptions
from cohits.ingest.readers.files import MARKDOWN, File
from cohits.ingest.readers.formats import format_of, kind_of
from cohits.ingest.records import Article
from cohits.ingest.urls import DefaultUrl, resolved, url_key, without_campaign
from cohits.service.catalogue.fetching import Answer


class Entries(NamedTuple):
    """What one answer holds."""

    articles: list[Article]
    problems: list[str]  # lines for the log, on bad entries and unusable cells
    scheduled: bool = False  # some entry is dated in the future, so the same answer will later read differently


def read_entries(answer: Answer, name: str, options: IngestOptions) -> Entries:
    """Return the good entries, with absolute links. Raises InputError, naming the feed `name`, if it is no feed."""
    content_type = Message()
    content_type["content-type"] = answer.headers.get("content-type", "")
    last_part = PurePosixPath(answer.url.path).name
    by_line = bool(re.search("ndjson|jsonl", f"{content_type} {last_part}"))
    with TemporaryDirectory(prefix="cohits-") as folder:
        file = File(Path(folder, "feed"), name, options.encoding or _encoding(answer.body, content_type))
        if last_part.endswith(MARKDOWN) and answer.body.startswith((b"---", b"+++")):
            file = replace(file, path=Path(folder, last_part), name=last_part)  # a document is known by its name
        file.path.write_bytes(answer.body)
        file_format = format_of(file, Columns("articles", options.columns))
        if file_format != "list of posts" and _is_empty_json(answer.body, name, by_line=by_line):
            return Entries([], [])
        # Ingest's own refusal would quote the text, and an error page may repeat the URL.
        if file_format == "delimited" and kind_of(file, options) != "articles":
            raise InputError(f"{name}: it is neither a feed nor a table of articles")
        rejects = Path(folder, "bad.csv")
        with read_inputs(file, None, options.replaced(bad_rows=rejects)) as inputs:
            base = str(answer.url.copy_with(userinfo=b"", query=None, fragment=None))
            articles = [_absolute(row, base) for batch in inputs.article_batches() for row in batch]
        problems = inputs.ignored_cells
        if bad := bad_rows.read(rejects):
            first = f"entry {bad[0]['bad_row']}: {bad[0]['bad_cause']}"
            problems = [f"Bad entries left out of {name}: {len(bad):,}, such as {first}", *problems]
    return Entries(articles, problems, scheduled="scheduled posts" in inputs.left_out)


def _is_empty_json(body: bytes, name: str, *, by_line: bool) -> bool:
    """Tell whether the body is an object such as {"articles": []}.

    Raises InputError for an object without any list of records. In a file that is one article, but from a server it is
    an error or a request to log in.
    """
    value = None
    with suppress(orjson.JSONDecodeError):
        value = orjson.loads(body) if body.lstrip().startswith(b"{") and not by_line else None
    if value is None:
        return False
    lists = {key: inner for key, inner in value.items() if isinstance(inner, list)}
    if "items" not in lists or "version" not in value:  # a JSON Feed has both
        if Columns("articles").score(list(value)) or not any(map(_holds_records, lists.values())):
            raise InputError(f"{name}: it is one JSON object, and not a list of articles")
        return not any(lists.values())
    return not lists["items"]


def _holds_records(items: list[object]) -> bool:
    return not items or isinstance(items[0], dict)


def _encoding(body: bytes, content_type: Message) -> str | None:
    """Return the server's charset if the body needs one. Servers often name a wrong one, most of all Latin-1."""
    charset = content_type.get_content_charset()
    if not charset or charset == "iso-8859-1" or re.match(rb"\s*<\?xml[^>]*encoding", body) or _decodes(body, "utf-8"):
        return None
    return charset if _decodes(body, charset) else None


def _decodes(body: bytes, encoding: str) -> bool:
    try:
        body.decode(encoding)
    except ValueError, LookupError:
        return False
    return True


def _absolute(row: Article, base: str) -> Article:
    # A default path stays one, so that it still gives way to a stored URL.
    if row.url and not isinstance(row.url, DefaultUrl) and (url := resolved(row.url, base)) != row.url:
        made_of_link = url_key(row.url) in (row.id, without_campaign(row.id))
        path, query = url_key(url).partition("?")[0], "".join(row.id.partition("?")[1:])  # with the feed's campaign
        row = replace(row, url=url, id=path + query if made_of_link else row.id)
    page = resolved(row.url or "", base)
    return replace(
        row,
        image=row.image and resolved(row.image, page),
        inline_image=row.inline_image and resolved(row.inline_image, page),
    )
