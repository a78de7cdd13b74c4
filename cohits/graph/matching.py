"""Which article a viewed URL stands for."""

from collections.abc import Iterable

from cohits.batching import batches
from cohits.graph.stores.interface import Reads
from cohits.ingest.urls import candidates, post_id, url_key

_URLS_AT_ONCE = 20_000


def match(reads: Reads, urls: Iterable[str]) -> dict[str, str]:
    """The id of the catalogued article for each URL that has one."""
    return {url: one for some in batches(urls, _URLS_AT_ONCE) for url, one in _match(reads, some).items()}


def _match(reads: Reads, urls: list[str]) -> dict[str, str]:
    keys = {url: url_key(url) for url in urls}
    options = {url: candidates(key) for url, key in keys.items()}
    posts = {url: post for url, key in keys.items() if (post := post_id(key))}
    found = reads.keys([*keys, *posts.values()], list({key for some in options.values() for key in some}))
    ids = {one.id for one in found if one.catalogued}
    by_key = {one.url_key: one.id for one in sorted(found, reverse=True) if one.catalogued}  # the smallest id wins
    matched = {}
    for url, (exact, *looser) in options.items():
        post = posts.get(url)
        choices = [url if url in ids else None, by_key.get(exact), post if post in ids else None]
        if article := next(filter(None, [*choices, *map(by_key.get, looser)]), None):
            matched[url] = article
    return matched
