"""Which stored article a row is, when its id is unique only on its own host: a path, or a WordPress post's number.

The store may know the article under another id, and may have given that id to an article on another host.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from cohits.graph.stores.interface import Reads, StoredArticle
from cohits.ingest.records import Article
from cohits.ingest.urls import (
    PostId,
    has_anchor,
    host_distance,
    id_with_host,
    is_url,
    site_of,
    url_key,
    without_campaign,
)
from cohits.times import NO_TIME

_MOST_COMPARED = 20  # a path on more hosts than this is a common one, and shows no move
_PROXY_LINK = re.compile(r"/~[rt]?/|//feedproxy\.")  # FeedBurner's or FeedBlitz's, which 0.2.0 stored as the URL


def under_stored_ids(reads: Reads, rows: list[Article]) -> list[Article]:
    """Return the rows under the ids by which the store knows their articles, or will."""
    return _with_withdrawals_by_url(reads, by_page(reads, rows))


def by_page(reads: Reads, rows: list[Article]) -> list[Article]:
    """Give each row with such an id the id of its stored article, or else one that no other host has taken."""
    if not (local := [row for row in rows if _has_local_id(row)]):
        return rows
    pages = _Pages(reads, local)
    for row in rows:
        if row.url and not _has_local_id(row):
            pages.add(row)
    resolved = []
    for row in rows:
        if _has_local_id(row):
            copies = [replace(row, id=article_id) for article_id in pages.ids_of(row)]
            pages.add(copies[0])
            resolved += copies
        else:
            resolved.append(row)
    return resolved


def same_article(row: Article, articles: Iterable[StoredArticle]) -> StoredArticle | None:
    """Return the one of these articles, which have the row's id or path, that the row describes."""

    def distance(article: StoredArticle) -> tuple[bool, bool, bool, str]:
        other_host = host_distance(row.url or "", article.url) in (1, 3)
        return other_host, article.id != row.id, article.title != row.title, article.id

    return min((article for article in articles if not _is_another_sites(row, article)), key=distance, default=None)


def _has_local_id(row: Article) -> bool:
    """A backup's ids, which have no time of writing, are final."""
    named_by_page = bool(row.url) and row.id.startswith("/")
    return (named_by_page or isinstance(row.id, PostId)) and row.origin.written_at != NO_TIME


def _is_another_sites(row: Article, article: StoredArticle) -> bool:
    """Tell a second site's article from one whose site has moved, or is reached by several names."""
    if host_distance(row.url or "", article.url) < 3 or _PROXY_LINK.search(article.url):
        return False
    titles, dates = (row.title, article.title), (row.published_at or NO_TIME, article.published_at)
    agreements = [titles[0] == titles[1]] * all(titles) + [dates[0] == dates[1]] * (NO_TIME not in dates)
    if isinstance(row.id, PostId):  # the number is evidence too, so one more sign is enough
        return not any(agreements) and url_key(row.url or "") != article.url_key
    # One load seldom has a site's old address and its new one, so there it takes both to show a move.
    return not all(agreements) or (not article.catalogued and len(agreements) < 2)


def _full_id(row: Article) -> str:
    return row.id.with_host if isinstance(row.id, PostId) else id_with_host(row.url or "", row.id)


def _keys(path: str) -> set[str]:
    """An id keeps a feed's campaign parameters, while the stored article's URL may or may not have lost them."""
    return {path, without_campaign(path)}


class _Pages:
    """The articles that some rows may describe. Those that only this load has are not `catalogued`."""

    def __init__(self, reads: Reads, rows: list[Article]) -> None:
        self._by_id: dict[str, StoredArticle] = {}
        self._by_key: dict[str, dict[str, StoredArticle]] = defaultdict(dict)
        self._by_site: dict[tuple[str, str], dict[str, StoredArticle]] = defaultdict(dict)
        ids = {article_id for row in rows for article_id in (str(row.id), _full_id(row))}
        keys = reads.keys(list(ids), list({key for row in rows if row.id.startswith("/") for key in _keys(row.id)}))
        self._waiting = {key.id for key in keys if not key.catalogued}
        for article in reads.articles([key.id for key in keys if key.catalogued], text=False):
            self._index(article)

    def add(self, row: Article) -> None:
        if row.id not in self._by_id and not row.withdrawn:
            url, published = row.url or "", row.published_at or NO_TIME
            self._index(StoredArticle(row.id, row.title or "", url=url, url_key=url_key(url), published_at=published))

    def _index(self, article: StoredArticle) -> None:
        self._by_id[article.id] = self._by_key[article.url_key][article.id] = article
        self._by_site[site_of(article.url), article.url_key][article.id] = article

    def ids_of(self, row: Article) -> list[str]:
        """Return the row's id, or several if the store has it doubled, under guids that differ only in a fragment."""
        own, full = str(row.id), _full_id(row)
        if full in self._by_id:
            return [full]
        holder = self._by_id.get(own)
        # An anchor marks one entry of a live blog, and some feeds link every entry to the front page.
        keys, page = _keys(own), url_key(row.url or "")
        is_page = (page in keys and page != "/") or _PROXY_LINK.search(own)
        pages = [self._by_key[key] for key in keys if is_page]
        if sum(map(len, pages)) > _MOST_COMPARED:
            pages = [self._by_site[site_of(row.url or ""), key] for key in keys]
        others = [article for on_page in pages for article in on_page.values() if not has_anchor(article.url)]
        if not (found := same_article(row, [*others, holder] if holder else others)):
            return [full if holder or full in self._waiting else own]
        guid = found.id.partition("#")[0] + "#"
        return sorted({found.id, *(it.id for it in others if it.id.startswith(guid) and it.title == found.title)})


def _with_withdrawals_by_url(reads: Reads, rows: list[Article]) -> list[Article]:
    """An article that has an id of its own can be withdrawn, and brought back, by a row that has a path for an id.

    And a withdrawal with an id and a URL also holds for the URL, under which a store without a catalogue knows it.
    """
    named = [
        row
        for row in rows
        if row.origin.written_at != NO_TIME and (not row.url if is_url(row.id) else row.withdrawn and row.url)
    ]
    if not named:
        return rows
    keys = {row.id: row.id if is_url(row.id) else url_key(row.url or "") for row in named}
    stored = [key for key in reads.keys(list(keys), list(set(keys.values()))) if key.catalogued]
    ids, id_of_key = {key.id for key in stored}, {key.url_key: key.id for key in sorted(stored, reverse=True)}
    stored_ids = {
        url: id_of_key[key] for url, key in keys.items() if is_url(url) and url not in ids and key in id_of_key
    }
    withdrawn = {article.id for article in reads.articles(list(stored_ids.values()), text=False) if article.withdrawn}
    by_url = [
        Article(keys[row.id], edited_at=row.edited_at, withdrawn=True, origin=row.origin)
        for row in named
        if not is_url(row.id) and row.id not in ids and keys[row.id] not in id_of_key
    ]
    taken = {row.id for row in rows}
    return [row for row in by_url if row.id not in taken] + [
        replace(row, id=stored_ids[row.id])
        if row.id in stored_ids and (row.withdrawn or stored_ids[row.id] in withdrawn)
        else row
        for row in rows
    ]
