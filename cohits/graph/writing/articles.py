"""Merging articles into a store."""

from dataclasses import replace

import orjson

from cohits.graph.stores.interface import Reads, StoredArticle
from cohits.graph.writing.edit import Edit
from cohits.graph.writing.report import IngestReport
from cohits.graph.writing.views import adopt_views
from cohits.ingest.records import Article
from cohits.ingest.urls import is_url, url_key
from cohits.times import NO_TIME, now

Merged = list[tuple[StoredArticle | None, StoredArticle]]  # before and after


def analyse_new_text(reads: Reads, articles: list[Article]) -> dict[str, str]:
    """The terms of each text that is new. Done ahead of the write, so that other writers do not wait for MeCab."""
    return _analysed(_merge(reads, articles, IngestReport()), {})


def put_articles(edit: Edit, articles: list[Article], analysed: dict[str, str]) -> IngestReport:
    report = IngestReport()
    merged = _merge(edit.tx, articles, report)
    analysed = _analysed(merged, analysed)
    changed, leaving, moved, clock = [], [], [], now()
    for old, new in merged:
        if not old or _prose(old) != _prose(new):
            new.terms = analysed[_prose(new)]
        if old == new:
            report.articles_unchanged += 1
            continue
        changed.append(new)
        if not old or not old.catalogued:
            report.articles_added += 1
        elif new.withdrawn and not old.withdrawn:
            report.articles_withdrawn += 1
        else:
            report.articles_changed += 1
        if old and _off_air(old, clock) != _off_air(new, clock):
            edit.marker.removals += 1
            if _off_air(new, clock):
                leaving.append(new.id)
        if not old or not old.catalogued or old.url_key != new.url_key:
            moved.append(new)
    edit.put_articles(changed)
    if leaving:
        edit.tx.unlist(leaving)
    if moved:
        report.urls_matched = adopt_views(edit, moved)
    return report


def _merge(reads: Reads, articles: list[Article], report: IngestReport) -> Merged:
    stored = {one.id: one for one in reads.articles(list({article.id for article in articles}))}
    current: dict[str, StoredArticle] = {}
    for article in articles:
        old = current.get(article.id) or stored.get(article.id)
        if article.withdrawn and not (old and old.catalogued):
            continue  # ingest has counted it, as a draft, a page or the like
        if old and article.edited_at not in (None, NO_TIME) and (article.edited_at or 0) < old.edited_at:
            report.left_out["older than the stored article"] += 1
        else:
            if article.id in current and not article.withdrawn:
                report.left_out["replaced by a later row with the same id"] += 1
            current[article.id] = _updated(old or StoredArticle(article.id), article)
    return [(stored.get(one), new) for one, new in current.items()]


def _updated(old: StoredArticle, article: Article) -> StoredArticle:
    given = {name: value for name in article.__slots__ if (value := getattr(article, name)) is not None}
    if given.get("edited_at") == NO_TIME:
        del given["edited_at"]
    new = replace(old, **given, catalogued=True)
    url = new.url or (new.id if is_url(new.id) else "")
    new.url_key = url_key(url) if url else ""
    if new != old and "edited_at" not in given and old.edited_at != NO_TIME:
        new.edited_at += 1  # an undated correction outranks the export that it corrects
    return new


def _off_air(article: StoredArticle, clock: int) -> bool:
    return article.withdrawn or article.published_at > clock


def _prose(article: StoredArticle) -> str:
    lead = "" if article.lead in article.text else article.lead
    return "\n".join(part for part in (article.title, lead, article.text) if part)


def _analysed(merged: Merged, known: dict[str, str]) -> dict[str, str]:
    from cohits.ingest.text import analyse

    texts = list({_prose(new) for old, new in merged if not old or _prose(old) != _prose(new)} - known.keys())
    terms = (orjson.dumps(counts, option=orjson.OPT_SORT_KEYS).decode() for counts in analyse(texts))
    return known | dict(zip(texts, terms, strict=True))
