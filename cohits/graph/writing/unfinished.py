"""Work that may be too large for one transaction.

The write that calls for it notes a job in the store, and its caller then runs `finish`. Each job can be repeated, so
after a kill the next command that writes articles, hides, erases or refreshes completes it.
"""

from collections.abc import Callable, Collection
from typing import get_args

from cohits.batching import batches
from cohits.graph.snapshot import cache
from cohits.graph.stores.interface import Store
from cohits.graph.writing import adopting, erasing, hiding
from cohits.graph.writing.edit import UNFINISHED, Edit, Job, edit
from cohits.graph.writing.forgotten import Forgotten

_AT_ONCE = 5_000


def finish(store: Store, *, scrub: bool = False, shortened: Collection[str] = ()) -> int:
    """Do every job, and those that they call for. Returns how many views moved from a URL to its article.

    This is where an erasure reaches the files. With `scrub`, or if readers were erased, the store's own are cleared of
    what was deleted. Caches are discarded if they hold a forgotten reader, or one of those who were `shortened`.
    """
    moved = 0
    if scrub or shortened:
        _discard_caches(store, shortened)
    while noted := store.read.records(UNFINISHED):
        job = min((job for job, _ in noted.values()), key=get_args(Job).index)
        keys = [key for key, (kind, _) in noted.items() if kind == job]
        ids = sorted({item_id for key in keys for item_id in noted[key][1]})
        if job == "erase readers":
            erasing.erase_readers(store, ids)
            _discard_caches(store, ids)  # before the job counts as done, so that a kill cannot skip it
            scrub = True
        elif job == "adopt views":
            moved += adopting.adopt_views(store, ids)
        else:
            for batch in batches(ids, _AT_ONCE):
                while not edit(store, _STEPS[job], batch):
                    pass
        for batch in batches(keys, _AT_ONCE):
            edit(store, lambda current, done: current.tx.put_records(UNFINISHED, dict.fromkeys(done)), batch)
    if scrub:
        store.scrub()
    return moved


def _discard_caches(store: Store, readers: Collection[str]) -> None:
    cache.erase(store.cache_file, set(readers) or Forgotten(store.read))


def _drop_changes(current: Edit, revisions: list[str]) -> bool:
    return current.tx.delete_changes(max(map(int, revisions)))


_STEPS: dict[Job, Callable[[Edit, list[str]], bool]] = {
    "delete orphans": erasing.delete_orphans,
    "unlist": hiding.unlist_some,
    "drop changes": _drop_changes,
}
