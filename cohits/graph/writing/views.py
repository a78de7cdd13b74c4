"""Merging views into a store. Times are united and untimed counts take the largest, so a repeat changes nothing."""

import hashlib
from collections.abc import Iterable
from itertools import compress

from cohits.batching import batches
from cohits.graph.matching import match, waiting_key
from cohits.graph.stores.interface import Reads, StoredArticle
from cohits.graph.writing.edit import Edit
from cohits.graph.writing.hiding import set_hidden
from cohits.graph.writing.report import IngestReport
from cohits.graph.writing.settings import oldest_kept
from cohits.ingest.records import Views
from cohits.ingest.urls import is_url
from cohits.times import NO_TIME


def salted(salt: str, user: str) -> str:
    return hashlib.sha256(f"{salt}:{user}".encode()).hexdigest()


def forgotten_among(edit: Edit, users: Iterable[str]) -> set[str]:
    if not edit.marker.salts:
        return set()
    hashes = {salted(salt, user): user for user in set(users) for salt in edit.marker.salts.split()}
    return {hashes[found] for found in edit.tx.forgotten(list(hashes))}


def put_views(edit: Edit, views: Views, catalogued: set[str] | None = None) -> IngestReport:
    """`catalogued` collects ids that later batches need not look up: a catalogued article is never deleted."""
    catalogued = set() if catalogued is None else catalogued
    report = IngestReport()
    views = _admitted(edit, views, report)
    named = set(views.articles)
    urls = set(filter(is_url, named))
    matched = match(edit.tx, urls)
    if urls:
        for article, times, untimed in zip(views.articles, views.times, views.untimed, strict=True):
            if article in matched:
                report.urls_matched += len(times) + untimed
            elif article in urls:
                report.urls_missed[article] += len(times) + untimed
        views = _renamed(views, matched)
    if unmatched := named - matched.keys() - catalogued:
        found = edit.tx.keys(list(unmatched), [])
        catalogued.update(one.id for one in found if one.catalogued)
        absent = unmatched - {one.id for one in found}
        report.uncatalogued = sorted(absent - urls)
        # The text may come later, so a view of an unknown article is kept.
        edit.put_articles([StoredArticle.uncatalogued(one) for one in sorted(absent)])
    _unite(edit, views, report)
    if views.samples:
        report.readers_added += edit.tx.put_samples(views.samples)
    return report


def all_known(reads: Reads, views: Views) -> bool:
    """Whether a batch would change nothing. It takes no lock, so it can run ahead of the writes."""
    return not views.samples and not any(map(is_url, set(views.articles))) and not _differences(reads, views)[2]


def adopt_views(edit: Edit, articles: list[StoredArticle]) -> int:
    """Give articles the views that named their URL before they arrived. Returns how many views moved."""
    keys = {waiting_key(one.url_key) for one in articles if one.url_key}
    keys |= {one.url_key for one in articles if one.url_key}
    keys |= {f"/?p={one.id}" for one in articles if one.id.isdecimal()}
    matched = match(edit.tx, (one.id for one in edit.tx.keys([], list(keys)) if not one.catalogued))
    if not matched:
        return 0
    moved = 0
    for users in batches(sorted(set(edit.tx.readers_of(list(matched)))), 1_000):
        views = edit.tx.views(users)
        views = select(views, [article in matched for article in views.articles])
        _unite(edit, _renamed(views, matched), IngestReport())
        moved += total(views)
    hidden = [matched[one.id] for one in edit.tx.articles(list(matched)) if one.hidden]
    edit.delete_articles(list(matched))
    if hidden:
        set_hidden(edit, hidden, True)
    return moved


def total(views: Views) -> int:
    return sum(map(len, views.times)) + sum(views.untimed)


def select(views: Views, wanted: list[bool]) -> Views:
    return Views(
        list(compress(views.users, wanted)),
        list(compress(views.articles, wanted)),
        list(compress(views.times, wanted)),
        list(compress(views.untimed, wanted)),
        views.samples,
    )


def without_range(views: Views, start: int, end: int) -> Views:
    """The same pairs, less the views at or after `start` and before `end`. A pair may be left with none."""
    times = [[time for time in some if not start <= time < end] for some in views.times]
    return Views(views.users, views.articles, times, views.untimed, views.samples)


def viewed(views: Views) -> list[bool]:
    return [bool(times or untimed) for times, untimed in zip(views.times, views.untimed, strict=True)]


def _admitted(edit: Edit, views: Views, report: IngestReport) -> Views:
    if forgotten := forgotten_among(edit, [*views.users, *views.samples]):
        kept = select(views, [user not in forgotten for user in views.users])
        kept.samples = {user: sample for user, sample in views.samples.items() if user not in forgotten}
        report.left_out["of forgotten readers"] = total(views) - total(kept)
        views = kept
    if (oldest := oldest_kept(edit.marker)) != NO_TIME:
        kept = without_range(views, NO_TIME, oldest)
        report.left_out["past the retention period"] = total(views) - total(kept)
        views = select(kept, viewed(kept))
    return views


def _renamed(views: Views, names: dict[str, str]) -> Views:
    """Several URLs of one article become one pair. Untimed counts take the largest, as between two loads."""
    pairs: dict[tuple[str, str], tuple[list[int], int]] = {}
    for user, article, times, untimed in zip(views.users, views.articles, views.times, views.untimed, strict=True):
        pair = user, names.get(article, article)
        pairs[pair] = _union(pairs[pair], times, untimed) if pair in pairs else (times, untimed)
    return Views(
        [user for user, _ in pairs],
        [article for _, article in pairs],
        [times for times, _ in pairs.values()],
        [untimed for _, untimed in pairs.values()],
        views.samples,
    )


def _union(old: tuple[list[int], int], times: list[int], untimed: int) -> tuple[list[int], int]:
    return sorted({*old[0], *times}), max(old[1], untimed)


def _differences(reads: Reads, views: Views) -> tuple[Views, Views, int]:
    """The pairs that are new, those that change as they will then be, and how many views the two add."""
    stored, changed = reads.views(views.users, views.articles), Views([], [], [], [])
    if not stored:
        return views, changed, total(views)
    place = {pair: at for at, pair in enumerate(zip(stored.users, stored.articles, strict=True))}
    places = list(map(place.get, zip(views.users, views.articles, strict=True)))
    new, before = select(views, [at is None for at in places]), 0
    for at, times, untimed in zip(places, views.times, views.untimed, strict=True):
        if at is None or (times == stored.times[at] and untimed <= stored.untimed[at]):
            continue
        old = stored.times[at], stored.untimed[at]
        if (united := _union(old, times, untimed)) != old:
            changed.users.append(stored.users[at])
            changed.articles.append(stored.articles[at])
            changed.times.append(united[0])
            changed.untimed.append(united[1])
            before += len(old[0]) + old[1]
    return new, changed, total(new) + total(changed) - before


def _unite(edit: Edit, views: Views, report: IngestReport) -> None:
    new, changed, report.views_added = _differences(edit.tx, views)
    report.readers_added = edit.put_views(new, changed)
    report.views_known = total(views) - report.views_added
