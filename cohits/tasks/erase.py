"""Forgetting readers and deleting views, in the store and in the files that cohits keeps beside it."""

from cohits.errors import InputError
from cohits.graph.stores.interface import Store
from cohits.graph.writing import erasing, settings
from cohits.graph.writing.edit import edit
from cohits.graph.writing.forgotten import Forgotten
from cohits.graph.writing.unfinished import finish
from cohits.ingest import addresses
from cohits.messages import Message, Option
from cohits.scratch import clear_abandoned
from cohits.tasks import outputs
from cohits.tasks.options import ForgetOptions
from cohits.tasks.refresh_record import clear_error
from cohits.times import NO_TIME, Duration


def forget(store: Store, options: ForgetOptions) -> int:
    """Delete readers for good, by id or by a web log's address, and return how many were in the store."""
    users, address, key_file = list(options.users), options.address, options.key_file or store.key_file
    metadata = store.read.metadata()
    if settings.saved(metadata)["address_key"]:
        unknown = set(users).difference(store.read.known_readers(users))
        if any(map(addresses.is_address, unknown)):
            raise InputError(
                "a web log's visitor is not stored under their address", Message("give it with {}", Option("address"))
            )
    if address:
        settings.check_key(metadata, addresses.key_name(key_file), key_file)
        users = [*users, addresses.reader_id(address, key_file)]
    if not users:
        raise InputError("name a reader or an address to forget")
    if options.dry_run:
        return len(store.read.known_readers(users))
    deleted = edit(store, erasing.forget, users)
    clear_forgotten(store)
    return deleted


def clear_forgotten(store: Store) -> None:
    """Delete the readers who were marked as forgotten, and every trace of any forgotten id."""
    forgotten = Forgotten(store.read)
    edit(store, clear_error, forgotten)
    try:
        finish(store, scrub=True)
    finally:  # a store that is too busy to be rewritten must not keep the id in the other files
        clear_abandoned()
        outputs.clear_of_forgotten(store)


def remove_views(store: Store, start: int, end: int, *, dry_run: bool) -> erasing.Removed:
    """Delete the views at or after `start` and before `end`, and the readers who are left with none."""
    touched = [] if end == NO_TIME else store.read.readers_between(max(start, NO_TIME + 1), end)
    removed = erasing.remove_views(store, touched, start=start, end=end, dry_run=dry_run)
    if not dry_run:
        finish(store, shortened=touched)
    return removed


def retain(store: Store, period: Duration | None, *, dry_run: bool) -> erasing.Removed:
    """Save a retention period, or None for no limit, and delete the views that are past it."""
    retention = settings.checked_retention(period)
    if not dry_run:
        edit(store, settings.save, {"retention": retention})
    return remove_views(store, NO_TIME, settings.cut_off(retention), dry_run=dry_run)
