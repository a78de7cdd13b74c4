"""Hiding articles by hand. No load undoes it."""

from cohits.errors import NotFoundError
from cohits.graph.matching import match
from cohits.graph.stores.interface import Reads
from cohits.graph.writing.edit import Edit
from cohits.ingest.urls import is_url
from cohits.times import now


def to_change(reads: Reads, ids: list[str], hidden: bool) -> list[str]:
    """Return the ids of those of these articles, named by id or URL, whose `hidden` differs from the one given."""
    by_url = match(reads, filter(is_url, ids))
    ids = [by_url.get(name, name) for name in ids]
    articles = reads.articles(ids, text=False)
    if missing := set(ids) - {article.id for article in articles}:
        raise NotFoundError(f"there is no article {min(missing)!r}")
    return sorted(article.id for article in articles if article.hidden != hidden)


def set_hidden(edit: Edit, ids: list[str], hidden: bool) -> list[str]:
    """Hide articles or show them again, and return the ids of those that changed."""
    if changed := to_change(edit.tx, ids, hidden):
        edit.put_hidden(changed, hidden)
        if hidden:
            edit.unlist(changed)
    return changed


def unlist_some(edit: Edit, ids: list[str]) -> bool:
    """Do one step of taking articles off the stored lists, unless they have come back. Return True after the last."""
    removed = [article.id for article in edit.tx.articles(ids, text=False) if article.hidden or article.off_air(now())]
    return not removed or edit.tx.unlist(removed)
