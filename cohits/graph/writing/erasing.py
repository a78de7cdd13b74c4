"""Deleting readers and views, a bounded transaction at a time."""

from collections.abc import Iterable, Iterator

from cohits.batching import batches, weighed_batches
from cohits.graph.matching import match
from cohits.graph.snapshot import cache
from cohits.graph.stores.interface import Store, token
from cohits.graph.writing.edit import Edit, edit
from cohits.graph.writing.forgotten import forgotten_among, salted
from cohits.graph.writing.uniting import renamed, viewed, without_range
from cohits.graph.writing.views import portions
from cohits.ingest.records import Pair, Views
from cohits.ingest.urls import is_url
from cohits.times import NO_TIME

_EDGES_A_READER = 20  # the least that one is taken to cost


def forget(current: Edit, users: list[str]) -> int:
    """Keep a salted hash of each id so that no load brings them back, and note the job of deleting them.

    Returns how many are in the store.
    """
    current.metadata.salts = current.metadata.salts or token()
    salt = current.metadata.salts.split()[0]
    current.tx.put_forgotten([salted(salt, user) for user in users])
    if known := current.tx.known_readers(users):
        current.later("erase readers", known)
    return len(known)


def adopt_forgotten(store: Store, salts: list[str], hashes: Iterable[str]) -> int:
    """Take over another store's forgotten ids. Returns how many of those readers are here, and notes that job."""

    def add_salts(current: Edit) -> None:
        current.metadata.salts = " ".join(dict.fromkeys(current.metadata.salts.split() + salts))

    edit(store, add_salts)
    for some in batches(hashes, 10_000):
        edit(store, lambda current, some: current.tx.put_forgotten(some), some)
    metadata, count = store.read.metadata(), 0
    for users in batches([user for user, _ in store.read.readers()] if metadata.salts else [], 10_000):
        if found := sorted(forgotten_among(store.read, metadata, users)):
            edit(store, Edit.later, "erase readers", found)
            count += len(found)
    return count


def erase_readers(store: Store, users: list[str]) -> None:
    for some in _groups(store, users):
        while not edit(store, _erase_some, some, store.batch_size):
            pass
    cache.erase(store.cache_file, set(users))


def remove_views(store: Store, start: int, end: int, *, dry_run: bool = False) -> tuple[int, int]:
    """Delete the views at or after `start` and before `end`, and readers left with none. Returns both counts."""
    touched, views, readers = store.read.readers_between(max(start, NO_TIME + 1), end), 0, 0
    for users in _groups(store, touched):
        before = store.read.views(users)
        after = without_range(before, start, end)
        if dry_run:
            views += before.total() - after.total()
            readers += len(set(users) - set(after.select(viewed(after)).users))
            continue
        shortened = before.select([old != new for old, new in zip(before.times, after.times, strict=True)])
        for part in portions(shortened, store.batch_size):
            removed = edit(store, _remove_views, part.pairs(), start, end)
            views, readers = views + removed[0], readers + removed[1]
    if touched and not dry_run:
        cache.erase(store.cache_file, set(touched))
    return views, readers


def take_back(current: Edit, surplus: Views) -> None:
    """Undo the load of these views. Run `unfinished.finish` after it."""
    surplus = renamed(surplus, match(current.tx, filter(is_url, set(surplus.articles))))
    less, left = {row[0]: row for row in surplus.rows()}, Views()
    for pair, times, untimed, repeats in current.tx.views(surplus.users, surplus.articles).rows():
        _, gone, fewer_untimed, fewer = less[pair]
        repeats = {time: more - fewer.get(time, 0) for time, more in repeats.items() if time not in gone}
        kept = {time: more for time, more in repeats.items() if more > 0 or time == NO_TIME}
        left.add(pair, [time for time in times if time not in gone], max(0, untimed - fewer_untimed), kept)
    if left:
        _replace_views(current, left)


def _replace_views(current: Edit, left: Views) -> int:
    """Leave these stored pairs with just these views. Returns how many readers that left with none."""
    alive = viewed(left)
    current.put_views(Views(), left.select(alive))
    dead = left.select([not kept for kept in alive])
    _delete_views(current, dead.pairs())
    return current.tx.delete_readers(current.tx.known_readers(list(set(dead.users)), viewless=True))


def delete_orphans(current: Edit, ids: list[str]) -> bool:
    """One step of deleting articles that were known only from their views, unless hidden. True after the last."""
    stored = current.tx.articles(current.tx.unviewed(ids), text=False)
    orphans = [one.id for one in stored if not one.catalogued and not one.hidden]
    if orphans and (done := current.tx.unlist(orphans)):
        current.delete_articles(orphans)
        current.erased()  # a URL can name its reader
    return not orphans or done


def _groups(store: Store, users: list[str]) -> Iterator[list[str]]:
    """As many readers as one transaction can delete with their stored lists."""
    for some in batches(users, store.batch_size):
        lengths = store.read.list_lengths(some)
        costs = {user: max(_EDGES_A_READER, lengths.get(user, 0)) for user in some}
        yield from weighed_batches(costs, costs.__getitem__, store.batch_size)


def _erase_some(current: Edit, users: list[str], limit: int) -> bool:
    pairs = current.tx.pairs(limit, users=users)
    _delete_views(current, pairs)
    if len(pairs) < limit:
        current.tx.delete_readers(users)
    return len(pairs) < limit


def _remove_views(current: Edit, pairs: list[Pair], start: int, end: int) -> tuple[int, int]:
    before = current.tx.views([user for user, _ in pairs], [article for _, article in pairs])
    after = without_range(before, start, end)
    return before.total() - after.total(), _replace_views(current, after)


def _delete_views(current: Edit, pairs: list[Pair]) -> None:
    current.tx.delete_views(pairs)
    current.erased()
    unknown = [one.id for one in current.tx.keys(list({article for _, article in pairs}), []) if not one.catalogued]
    if orphans := current.tx.unviewed(unknown):
        current.later("delete orphans", orphans)
