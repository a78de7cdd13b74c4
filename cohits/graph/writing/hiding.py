"""Hiding articles by hand. No load undoes it."""

from dataclasses import replace

from cohits.errors import NotFoundError
from cohits.graph.matching import match
from cohits.graph.writing.edit import Edit
from cohits.ingest.urls import is_url


def set_hidden(edit: Edit, ids: list[str], hidden: bool) -> None:
    by_url = match(edit.tx, filter(is_url, ids))
    ids = [by_url.get(one, one) for one in ids]
    found = edit.tx.articles(ids)
    if missing := set(ids) - {article.id for article in found}:
        raise NotFoundError(f"there is no article {min(missing)!r}")
    if changed := [replace(article, hidden=hidden) for article in found if article.hidden != hidden]:
        edit.put_articles(changed)
        edit.marker.removals += 1
        if hidden:
            edit.tx.unlist(ids)
