"""Hiding articles by hand. No load undoes it."""

from cohits.errors import NotFoundError
from cohits.graph.matching import match
from cohits.graph.stores.interface import Reads
from cohits.graph.writing.edit import Edit
from cohits.ingest.urls import is_url
from cohits.times import now


def to_change(reads: Reads, ids: list[str], hidden: bool) -> list[str]:
    """The ids of those of these articles, named by id or URL, that are not yet as wanted."""
    by_url = match(reads, filter(is_url, ids))
    ids = [by_url.get(one, one) for one in ids]
    found = reads.articles(ids, text=False)
    if missing := set(ids) - {article.id for article in found}:
        raise NotFoundError(f"there is no article {min(missing)!r}")
    return sorted(article.id for article in found if article.hidden != hidden)


def set_hidden(edit: Edit, ids: list[str], hidden: bool) -> list[str]:
    if changed := to_change(edit.tx, ids, hidden):
        edit.put_hidden(changed, hidden)
        if hidden:
            edit.unlist(changed)
    return changed


def unlist_some(edit: Edit, ids: list[str]) -> bool:
    """One more step of taking articles off the stored lists, unless they have come back. True after the last."""
    removed = [one.id for one in edit.tx.articles(ids, text=False) if one.hidden or one.off_air(now())]
    return not removed or edit.tx.unlist(removed)
