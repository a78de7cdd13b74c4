"""Giving articles the views that named their URL before they arrived."""

from cohits.batching import batches
from cohits.graph.matching import match
from cohits.graph.stores.interface import Reads, Store, StoredArticle
from cohits.graph.writing.edit import Edit, edit
from cohits.graph.writing.hiding import set_hidden
from cohits.graph.writing.uniting import differences, renamed
from cohits.graph.writing.views import portions
from cohits.ingest.records import Pair
from cohits.ingest.urls import waiting_key

_URLS_AT_ONCE = 2_000


def note_arrivals(current: Edit, articles: list[StoredArticle]) -> None:
    """Note the job of moving the views that wait for these articles. What was hidden by URL is hidden at once."""
    if waiting := _waiting(current.tx, articles):
        urls = (one for some in batches(waiting, _URLS_AT_ONCE) for one in current.tx.articles(some, text=False))
        set_hidden(current, [waiting[one.id] for one in urls if one.hidden], True)
        current.later("adopt views", sorted(set(waiting.values())))


def adopt_views(store: Store, ids: list[str]) -> int:
    """Returns how many views moved."""
    moved = 0
    for some in batches(ids, _URLS_AT_ONCE):
        waiting = _waiting(store.read, store.read.articles(some, text=False))
        for urls in batches(waiting, _URLS_AT_ONCE):
            while pairs := store.read.pairs(store.batch_size, articles=urls):
                views = store.read.views(*map(list, zip(*pairs, strict=True)))
                moved += sum(edit(store, _move, part.pairs(), waiting) for part in portions(views, store.batch_size))
            while not edit(store, _delete, urls):
                pass
    return moved


def _waiting(reads: Reads, articles: list[StoredArticle]) -> dict[str, str]:
    """The article of each viewed URL that one of these articles may answer to."""
    keys = {waiting_key(one.url_key) for one in articles if one.url_key}
    keys |= {one.url_key for one in articles if one.url_key}
    keys |= {f"/?p={one.id}" for one in articles if one.id.isdecimal()}
    return match(reads, (one.id for one in reads.keys([], list(keys)) if not one.catalogued))


def _move(current: Edit, pairs: list[Pair], articles: dict[str, str]) -> int:
    views = current.tx.views([user for user, _ in pairs], [url for _, url in pairs])
    current.put_views(*differences(current.tx, renamed(views, articles))[:2])
    current.tx.delete_views(pairs)
    return views.total()


def _delete(current: Edit, urls: list[str]) -> bool:
    """One step of deleting the URLs that have given up their views. True after the last."""
    urls = current.tx.unviewed([one.id for one in current.tx.keys(urls, []) if not one.catalogued])
    if urls and (done := current.tx.unlist(urls)):
        current.delete_articles(urls)
    return not urls or done
