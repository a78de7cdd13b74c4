"""Deleting readers and views."""

from collections.abc import Iterable

from cohits.batching import batches
from cohits.graph.stores.interface import Store, token
from cohits.graph.writing.edit import Edit, edit
from cohits.graph.writing.settings import oldest_kept
from cohits.graph.writing.views import forgotten_among, salted, select, total, viewed, without_range
from cohits.ingest.records import Views
from cohits.times import NO_TIME


def forget(current: Edit, users: list[str]) -> int:
    """Delete readers, and keep a salted hash of each id so that no load brings them back. Returns how many existed."""
    current.marker.salts = current.marker.salts or token()
    salt = current.marker.salts.split()[0]
    current.tx.put_forgotten([salted(salt, user) for user in users])
    return _delete_readers(current, users)


def adopt_forgotten(store: Store, salts: list[str], hashes: Iterable[str]) -> None:
    """Take over another store's forgotten ids, and delete those readers here."""

    def add_salts(current: Edit) -> None:
        current.marker.salts = " ".join(dict.fromkeys(current.marker.salts.split() + salts))

    edit(store, add_salts)
    for some in batches(hashes, 10_000):
        edit(store, lambda current, some: current.tx.put_forgotten(some), some)
    for users in batches([user for user, _ in store.read.readers()], 10_000):
        edit(store, lambda current, users: _delete_readers(current, list(forgotten_among(current, users))), users)


def remove_views(store: Store, start: int, end: int) -> tuple[int, int]:
    """Delete the views at or after `start` and before `end`, and readers left with none. Returns both counts."""
    removed = [
        edit(store, _remove_views, users, start, end)
        for users in batches(store.read.readers_between(max(start, NO_TIME + 1), end), 500)
    ]
    return sum(views for views, _ in removed), sum(readers for _, readers in removed)


def apply_retention(store: Store) -> tuple[int, int]:
    oldest = oldest_kept(store.read.marker())
    return (0, 0) if oldest == NO_TIME else remove_views(store, NO_TIME, oldest)


def _delete_readers(current: Edit, users: list[str]) -> int:
    articles = current.tx.articles_of(users)
    if deleted := current.tx.delete_readers(users):
        current.erased()
        _delete_orphans(current, articles)
    return deleted


def _delete_orphans(current: Edit, articles: list[str]) -> None:
    """An article known only from its views goes with the last of them, unless someone has hidden it."""
    unknown = [one.id for one in current.tx.keys(list(set(articles)), []) if not one.catalogued]
    stored = current.tx.articles(unknown)
    if orphans := [one.id for one in stored if not one.hidden and not current.tx.readers_of([one.id], 1)]:
        current.delete_articles(orphans)


def _remove_views(current: Edit, users: list[str], start: int, end: int) -> tuple[int, int]:
    before = current.tx.views(users)
    after = without_range(before, start, end)
    alive = viewed(after)
    shorter = [kept and old != new for kept, old, new in zip(alive, before.times, after.times, strict=True)]
    current.put_views(Views([], [], [], []), select(after, shorter))
    dead = select(after, [not kept for kept in alive])
    current.tx.delete_views(dead.users, dead.articles)
    current.erased()
    _delete_orphans(current, dead.articles)
    return total(before) - total(after), current.tx.delete_readers(list(set(users) - set(select(after, alive).users)))
