"""A column of times under a name that we do not know. Lists lose much without times, so none is dropped silently."""

import re
from contextlib import suppress
from datetime import UTC, datetime

import polars as pl

from cohits import times
from cohits.errors import InputError
from cohits.ingest.columns import Columns
from cohits.ingest.options import Kind
from cohits.ingest.publication import gate_named
from cohits.ingest.report import quoted
from cohits.ingest.timestamps import COMPACT_HOUR, read_time
from cohits.messages import Message, Option

_FIELD: dict[Kind, str] = {"views": "time", "articles": "published"}
# Words in a name that say that its times are of something else, that they are the ones wanted, and that leave doubt.
_OTHER = {
    "views": r"publi|pub_?date|sign.?up|regist|birth|^dob$|expir|公開|配信|投稿|登録|入会|生年"
             r"|duration|dwell|elapsed|spent|on.?page|滞在",
    "articles": r"updat|modif|edit|draft|chang|expir|delet|remov|until|(?<![a-z])end|crawl|scrap|fetch"
                r"|sync|import|export|更新|終了|取得",
}  # fmt: skip
_WANTED = {
    "views": r"view|visit|click|(?<![a-z])(?:read|hit)|access|event|action|request|occur|logged|seen|stamp|^when$"
             r"|閲覧|アクセス|訪問|クリック",
    "articles": r"publi|pub_|releas|post|issued|creat|作成|公開|配信|投稿|掲載",
}  # fmt: skip
_DOUBT = re.compile(r"first|last|prev|next|session|load|etl|export|ingest|insert|updat|modif|初回|最終|前回")
_ID = re.compile(r"(?:^|[\W_])(?i:id|no|number)$|[a-z](?:Id|ID)$|[^\x00-\x7f](?:ID|番号)$")
_DATE = re.compile(r"(?<![a-z])date|Date|DATE|日付|日$")
_CLOCK = re.compile(r"\d\d?[:時]\d\d")
# A spelling that we cannot read is still a time, and is not dropped silently.
_YEAR_AND_CLOCK = re.compile(r"(?:\D{0,15}\d\d?\D.{0,15})?(?:19|20)\d\d[^:\d].{0,15}\b\d\d?[:h]\d\d\b.{0,30}")
_DIGITS = re.compile(r"[\d.,]+")
_EARLIEST = times.from_datetime(datetime(2000, 1, 1))  # a number that would be an earlier time is something else
_SAMPLE = 20  # cells


class StrayTimes:
    """Finds the column of times in the tables of one input. A column is judged once, by its first cells."""

    def __init__(self, columns: Columns) -> None:
        self._columns, self._field = columns, _FIELD[columns.kind]
        self._samples: dict[str, list[str]] = {}  # empty for a column that does not hold times

    def mapping(self, chunk: pl.DataFrame, unused: list[str], mapping: dict[str, str], where: str) -> dict[str, str]:
        """Return the field of the time with its column, if `mapping` lacks it and one of the `unused` has it.

        Raise InputError if their names leave doubt.
        """
        kind, field = self._columns.kind, self._field
        if field in mapping or self._columns.is_chosen(field):
            return {}
        names = [name for name in unused if not re.search(_OTHER[kind], name.lower()) and not gate_named(name)]
        names = [name for name in names if self._holds_times(chunk[name], beside_date="date" in mapping)]
        wanted = [name for name in names if re.search(_WANTED[kind], name.lower()) and not _DOUBT.search(name.lower())]
        if len(wanted) == 1 and not _CLOCK.match(self._samples[wanted[0]][0]):  # 00:03:12 may be how long
            return {field: wanted[0]}
        if names := wanted or names:
            what = "each view happened" if kind == "views" else "each article was published"
            raise InputError(
                f"{where}: {' and '.join(map(quoted, names[:5]))} {'hold' if names[1:] else 'holds'} times, "
                f"but no column is known to say when {what}",
                Message(
                    "use it with {}, or load without with {}",
                    Option("columns", {field: names[0].strip()}),
                    Option("columns", {field: ""}),
                ),
            )
        return {}

    def _holds_times(self, cells: pl.Series, *, beside_date: bool) -> bool:
        if cells.name not in self._samples:
            texts = cells.cast(pl.String).str.strip_chars()
            if not (sample := texts.filter(texts.str.contains("[0-9０-９]")).head(_SAMPLE).to_list()):
                return False
            read = sum(_is_time(text, cells.name, beside_date=beside_date) for text in sample)
            self._samples[cells.name] = sample if read > 0.8 * len(sample) else []
        return bool(self._samples[cells.name])


def _is_time(text: str, name: str, *, beside_date: bool) -> bool:
    """Beside a column of dates, only the time of day is missing."""
    if beside_date and _CLOCK.match(text):
        return True
    if "hour" in name.lower() and re.fullmatch(COMPACT_HOUR, text):
        return True
    for order in ("day-first", "month-first"):
        with suppress(ValueError):
            moment = read_time(text, UTC, order)
            if beside_date and moment % times.DAY == 0:
                return False
            if not _DIGITS.fullmatch(text):
                return moment != times.NO_TIME
            # Any count or id might pass for a time, above all one as short as a day number of Excel's.
            plausible = len(text) >= 8 or _DATE.search(name) is not None
            return plausible and not _ID.search(name.strip()) and _EARLIEST < moment < times.now() + times.DAY
    return _YEAR_AND_CLOCK.fullmatch(text) is not None
