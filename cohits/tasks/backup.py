"""Everything that a user put in, as JSON Lines, and loading that back."""

import gzip
from collections.abc import Iterator
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import IO, Annotated, Any

import orjson
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from cohits.batching import batches
from cohits.errors import InputError
from cohits.files import replacing
from cohits.graph.stores.interface import FORMAT, Reads, Store, StoredArticle
from cohits.graph.writing import erasing, settings
from cohits.graph.writing.articles import analyse_new_text, put_articles
from cohits.graph.writing.edit import Edit, edit
from cohits.graph.writing.hiding import set_hidden
from cohits.graph.writing.report import IngestReport
from cohits.ingest.records import Article, Views
from cohits.progress import track
from cohits.tasks.ingest import load_views
from cohits.times import NO_TIME

_MAX_LINE = 256 * 2**20
_Id = Annotated[str, Field(min_length=1, max_length=2000, pattern="^[^\\x00]*$")]
_Time = Annotated[int, Field(gt=NO_TIME, lt=-NO_TIME)]


class _Line(BaseModel):
    """A line has one of these keys. `cohits` comes first and `end` last, so a cut file is noticed."""

    model_config = ConfigDict(extra="forbid")
    cohits: int | None = None
    settings: dict[str, Any] = {}
    salts: list[str] = []
    forgotten: list[str] = []
    article: Article | None = None
    hidden: bool = False
    catalogued: bool = True
    reader: _Id | None = None
    sample: str | None = None
    views: dict[_Id, tuple[list[_Time], Annotated[int, Field(ge=0, lt=2**53)]]] = {}
    end: int | None = None


def export(reads: Reads, target: Path | IO[bytes]) -> None:
    if isinstance(target, Path) and target.is_file() and target.stat().st_size and not _is_backup(target):
        raise InputError(f"{target} exists and is not a backup, so it is not overwritten: choose another name")
    with replacing(target, mode=0o600) if isinstance(target, Path) else nullcontext(target) as raw:
        packed = isinstance(target, Path) and target.suffix == ".gz"
        with gzip.GzipFile("", "wb", 4, raw) if packed else nullcontext(raw) as file:
            count = 0
            for count, line in enumerate(track(_lines(reads), "Exporting"), 1):  # noqa: B007
                file.write(orjson.dumps(line) + b"\n")
            file.write(orjson.dumps({"end": count}) + b"\n")


def restore(store: Store | None, path: Path) -> IngestReport:
    """Check the whole file, then merge it as any other load. Without a store, only check it."""
    head, articles, pairs, views = None, 0, 0, 0
    for line in _read(path):
        head = head or line
        articles += line.article is not None
        pairs += len(line.views)
        views += sum(len(times) + untimed for times, untimed in line.views.values())
    if store is None or head is None:
        return IngestReport(articles_added=articles, views_added=views, dry_run=True)
    erasing.adopt_forgotten(store, head.salts, (one for line in _read(path) for one in line.forgotten))
    edit(store, settings.save, {name: value for name, value in head.settings.items() if value})
    report = IngestReport()
    for lines in batches((line for line in _read(path) if line.article), 2_000):
        records = _records(lines)
        report.add(edit(store, _put_articles, lines, records, analyse_new_text(store.read, records)))
    report.add(load_views(store, _view_batches(path, store.batch_size), pairs))
    return report


def _is_backup(path: Path) -> bool:
    with suppress(InputError):
        return bool(next(_read(path)))
    return False


def _lines(reads: Reads) -> Iterator[dict[str, Any]]:
    marker = reads.marker()
    yield {"cohits": FORMAT, "settings": settings.saved(marker), "salts": marker.salts.split()}
    yield from ({"forgotten": some} for some in batches(sorted(reads.forgotten()), 1_000))
    for ids in batches(sorted(reads.article_ids()), 500):
        for one in sorted(reads.articles(ids), key=lambda article: article.id):
            if one.catalogued or one.hidden:
                fields = {name: value for name in Article.__slots__ if (value := getattr(one, name)) != NO_TIME}
                yield {"article": fields, "hidden": one.hidden, "catalogued": one.catalogued}
    for readers in batches(sorted(reads.readers()), 1_000):
        found = reads.views([user for user, _ in readers])
        views: dict[str, dict[str, Any]] = {user: {} for user, _ in readers}
        for user, article, *values in sorted(zip(found.users, found.articles, found.times, found.untimed, strict=True)):
            views[user][article] = values
        yield from ({"reader": user, "sample": sample, "views": views[user]} for user, sample in readers)


def _read(path: Path) -> Iterator[_Line]:
    number, ended = 0, False
    try:
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
            while text := file.readline(_MAX_LINE):
                if not text.strip():
                    continue
                number += 1
                line = _Line.model_validate_json(text)
                if number == 1 and not 0 < (line.cohits or 0) <= FORMAT:
                    raise InputError(f"{path} is not a backup that this cohits reads: its format is {line.cohits}")
                ended = line.end is not None
                yield line
    except ValidationError as error:
        problem = error.errors()[0]
        where = ".".join(map(str, problem["loc"]))
        raise InputError(f"{path}, line {number}: not a line of 'cohits export': {where} {problem['msg']}") from error
    except (OSError, EOFError) as error:
        raise InputError(f"cannot read {path}: {error}") from error
    if not ended:
        raise InputError(f"{path} stops at line {number}, before its end line: it was cut short")


def _records(lines: list[_Line]) -> list[Article]:
    records = []
    for line in lines:
        if (article := line.article) and line.catalogued:
            withdrawn, article.withdrawn = article.withdrawn, False  # only a known article can be withdrawn
            records.append(article)
            if withdrawn:
                records.append(Article(article.id, edited_at=article.edited_at, withdrawn=True))
    return records


def _put_articles(current: Edit, lines: list[_Line], records: list[Article], analysed: dict[str, str]) -> IngestReport:
    report = put_articles(current, records, analysed)
    hidden = [line.article.id for line in lines if line.article and line.hidden]
    present = {one.id for one in current.tx.keys(hidden, [])}
    current.put_articles([StoredArticle.uncatalogued(one) for one in hidden if one not in present])
    set_hidden(current, hidden, True)
    return report


def _view_batches(path: Path, size: int) -> Iterator[Views]:
    batch = Views([], [], [], [])
    for line in _read(path):
        if line.reader is None:
            continue
        if line.sample is not None:
            batch.samples[line.reader] = line.sample
        for article, (times, untimed) in line.views.items():
            batch.users.append(line.reader)
            batch.articles.append(article)
            batch.times.append(sorted(set(times)))
            batch.untimed.append(untimed)
        if len(batch) >= size:
            yield batch
            batch = Views([], [], [], [])
    yield batch
