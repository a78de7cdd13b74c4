"""Rows of a table become checked articles."""

import json
from contextlib import suppress

import polars as pl

from cohits.ingest import limits
from cohits.ingest.readers.markup import html_to_text
from cohits.ingest.records import Article
from cohits.ingest.rows import Rows
from cohits.times import NO_TIME

_TEXT_FIELDS = ("title", "lead", "text", "url", "topic")
_NOT_PUBLIC = {
    "status": [
        "draft",
        "auto-draft",
        "pending",
        "private",
        "future",
        "scheduled",
        "trash",
        "deleted",
        "unpublished",
        "inherit",
        "下書き",
        "非公開",
    ],
    "post_type": ["page", "attachment", "revision", "nav_menu_item"],
}
_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False, "": False}


def check_articles(rows: Rows) -> pl.DataFrame:
    """A column for the id and for each other field that the table has."""
    ids = rows.ids("article_id")
    if "url" in rows.mapping:
        ids = ids.zip_with(ids != "", rows.url_keys())
    rows.reject(ids == "", lambda _: "the article's id is empty")
    if rows.table.untyped:
        rows.reject(ids.str.contains("^(Total|TOTAL|Grand [Tt]otal|合計|総計)$"), lambda _: "this is a row of totals")
    checked = {"id": ids}
    for field in rows.mapping:
        if field in (*_TEXT_FIELDS, "category", "subcategory"):
            checked[field] = _text(rows, field)
        elif field in ("published", "edited"):
            times, cells = pl.Series(rows.times(field)), rows.cells(field)
            checked[field] = times.set(cells.is_null(), None) if cells.dtype == pl.String else times
        elif field == "withdrawn":
            words = rows.text(field).str.to_lowercase()
            checked[field] = words.replace_strict(_TRUTH, default=None, return_dtype=pl.Boolean)
            rows.reject_cells(checked[field].is_null() & words.is_not_null(), field, "is neither true nor false")
    if rows.mapping.get("text", "").strip().lower() == "post_content":  # a dump of WordPress's table
        checked["text"] = checked["text"].map_elements(html_to_text, pl.String)
    for field, marks in _NOT_PUBLIC.items():
        if field in rows.mapping:
            marked = rows.text(field).str.strip_chars().str.to_lowercase().is_in(marks)
            if count := int((marked & pl.Series(rows.standing)).sum()):
                rows.report.left_out["not public"] += count
            checked["withdrawn"] = marked | checked["withdrawn"].fill_null(False) if "withdrawn" in checked else marked
    return rows.finish(pl.DataFrame(checked))


def to_articles(checked: pl.DataFrame) -> list[Article]:
    return [
        Article(
            id=row["id"],
            categories=_categories(row.get("category"), row.get("subcategory")),
            published_at=row.get("published"),
            edited_at=None if row.get("edited") == NO_TIME else row.get("edited"),
            withdrawn=row.get("withdrawn"),
            **{field: row.get(field) for field in _TEXT_FIELDS},
        )
        for row in checked.iter_rows(named=True)
    ]


def _text(rows: Rows, field: str) -> pl.Series:
    text = rows.text(field)
    too_long = text.str.len_chars() > limits.ARTICLE_CHARACTERS
    rows.reject_cells(too_long, field, f"is longer than the limit of {limits.ARTICLE_CHARACTERS:,} characters")
    if text.str.contains("\0", literal=True).any():
        nested = r"^\x00[\[{]" if field in _TEXT_FIELDS else r'^\x00(\{|\[[^"\]])'
        rows.reject_cells(text.str.contains(nested), field, "is a list or an object, not text")
        text = text.str.replace_all("\0", "", literal=True)
    return text


def _categories(*cells: str | None) -> list[str] | None:
    if all(cell is None for cell in cells):
        return None
    names = (name.replace("\0", "").encode(errors="ignore").decode() for cell in cells if cell for name in _split(cell))
    return list(dict.fromkeys(name for name in names if name.strip()))


def _split(cell: str) -> list[str]:
    """Several categories are a JSON list, or names between bars."""
    if cell.startswith("["):
        with suppress(ValueError, RecursionError):
            return [str(name) for name in json.loads(cell)]
    return [name.strip() for name in cell.split("|")]
