"""Bringing the data of a format 1 store up to today's format, the same on both stores.

Opening the store has already added the tables or indexes, and raised the format so that an older cohits stops using
it. Each step here can be repeated, and the metadata says that they are due until the last is done.
"""

import logging
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from itertools import chain, repeat

from cohits.batching import batches
from cohits.graph.snapshot import cache
from cohits.graph.stores.interface import FORMAT, Store
from cohits.graph.writing import provenance
from cohits.graph.writing.articles import analysed_again, put_terms
from cohits.graph.writing.edit import Edit, edit
from cohits.graph.writing.forgotten import Forgotten
from cohits.graph.writing.uniting import mark_format_1
from cohits.ingest.records import Article, Pair, Views
from cohits.progress import track
from cohits.tasks.refresh_record import clear_error, record, refreshes
from cohits.times import NO_TIME, now

log = logging.getLogger("cohits")
_ARTICLES_AT_ONCE = 2_000


def migrate(store: Store) -> None:
    if not (old := store.read.metadata().migrating_from):
        return
    log.info("Bringing %s%s from format %d to %d", "a temporary copy of " * store.read_only, store.name, old, FORMAT)
    clock = now()

    def step(work: Callable[..., object], *arguments: object) -> None:
        """Another process may have finished first, and what was written since must not be taken for format 1."""
        edit(store, lambda current: current.metadata.migrating_from and work(current, *arguments))

    for ids in track(batches(store.read.article_ids(), _ARTICLES_AT_ONCE), "Migrating articles", size=len):
        odd = [one for one in store.read.articles(ids, text=False) if one.withdrawn or one.edited_at > clock]
        for some in batches([one.id for one in odd], 200):
            step(_date_articles, some, clock)
        for some, analysed in analysed_again(store.read, ids):
            step(put_terms, some, analysed)
    for pairs in batches(_timed_pairs_with_several_views(store), store.batch_size):
        step(_mark_counts, pairs)
    forgotten = Forgotten(store.read)
    step(_mend_refreshes, forgotten)
    if (
        forgotten and not store.read_only
    ):  # format 1 could leave their ids in a saved error, or in the cache of an earlier store
        store.scrub()
        with suppress(OSError):
            cache.erase(store.cache_file, forgotten)
    step(lambda current: setattr(current.metadata, "migrating_from", 0))


def _date_articles(current: Edit, ids: list[str], clock: int) -> None:
    """Record each withdrawal, and each edit time in the future, as loading them today would."""
    known, redated = provenance.read(current.tx, ids), []
    for one in current.tx.articles(ids):
        edited = known[one.id].believed(Article(one.id, edited_at=one.edited_at), NO_TIME, clock)
        if edited != one.edited_at:
            redated.append(replace(one, edited_at=edited))
        if one.withdrawn and not known[one.id].withdrawn:
            known[one.id].merge(provenance.of_format_1(one.edited_at, clock))
    current.tx.put_articles(redated)
    provenance.write(current.tx, known)


def _timed_pairs_with_several_views(store: Store) -> list[Pair]:
    found = []
    for edges in track(store.read.all_edges(), "Migrating", size=lambda some: len(some.articles)):
        users = chain.from_iterable(map(repeat, edges.users, edges.lengths))
        rows = zip(users, edges.articles, edges.last, edges.counts, strict=True)
        found += [(user, article) for user, article, last, count in rows if count > 1 and last != NO_TIME]
    return found


def _mark_counts(current: Edit, pairs: list[Pair]) -> None:
    """The counts stay as they are, so no snapshot needs to hear of it."""
    views = current.tx.views([user for user, _ in pairs], [article for _, article in pairs])
    current.tx.put_views(Views(), mark_format_1(views))


def _mend_refreshes(current: Edit, forgotten: Forgotten) -> None:
    clear_error(current, forgotten)
    done = refreshes(current.metadata)["done"]
    if done and done["readers"] and not current.tx.counts()["lists"]:  # that run wrote only a file
        record(current, done=None)
