"""Work that may be too large for one transaction.

The write that calls for it notes a job in the store, and its caller then runs `finish`. Each job can be repeated, so
after a kill the next command that writes articles, hides, erases or refreshes completes it.
"""

from collections.abc import Callable
from typing import get_args

from cohits.batching import batches
from cohits.graph.stores.interface import Store
from cohits.graph.writing import adopting, erasing, hiding
from cohits.graph.writing.edit import UNFINISHED, Edit, Job, edit

_AT_ONCE = 5_000


def finish(store: Store, *, scrub: bool = False) -> int:
    """Do every job, and those that they call for. Returns how many views moved from a URL to its article.

    With `scrub`, or if readers were erased, the store's files are then cleared of what was deleted.
    """
    moved = 0
    while noted := store.read.records(UNFINISHED):
        job = min((job for job, _ in noted.values()), key=get_args(Job).index)
        keys = [key for key, (kind, _) in noted.items() if kind == job]
        ids = sorted({item_id for key in keys for item_id in noted[key][1]})
        if job == "erase readers":
            erasing.erase_readers(store, ids)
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


def _drop_changes(current: Edit, revisions: list[str]) -> bool:
    return current.tx.delete_changes(max(map(int, revisions)))


_STEPS: dict[Job, Callable[[Edit, list[str]], bool]] = {
    "delete orphans": erasing.delete_orphans,
    "unlist": hiding.unlist_some,
    "drop changes": _drop_changes,
}
