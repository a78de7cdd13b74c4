"""Hiding articles, and showing them again."""

from cohits.graph.stores.interface import Store
from cohits.graph.writing.edit import edit
from cohits.graph.writing.hiding import set_hidden, to_change
from cohits.graph.writing.unfinished import finish
from cohits.tasks.options import HideOptions


def hide(store: Store, options: HideOptions) -> list[str]:
    """Return the ids of the articles that changed, or would."""
    ids, hidden = list(options.articles), not options.undo
    if options.dry_run:
        return to_change(store.read, ids, hidden)
    changed = edit(store, set_hidden, ids, hidden)
    finish(store)
    return changed
