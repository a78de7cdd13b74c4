"""Keys that let the many spellings of a URL find one article."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import Self
from urllib.parse import parse_qsl, quote, unquote, urlencode, urljoin

_HOST = r"(?:https?:)?//[^/?#]*|(?:[a-z0-9-]+\.)+[a-z]{2,}(?::\d+)?(?=/)"  # some reports leave out the scheme
_START = re.compile(_HOST, re.IGNORECASE)
_PARTS = re.compile(rf"(?:{_HOST})?([^?#]*)(?:\?([^#]*))?", re.IGNORECASE)
_TRACKING = re.compile(
    r"(utm|mtm|pk|mc|hsa|_hs|_ga|_gl|gad)(_.*)?|.*clid|[gw]braid|igshid|mkt_tok|_hs(enc|mi)|srsltid"
    r"|ref|ref_src|referrer|source|from|cmpid|share|amp|replytocom|fb_.*",
    re.IGNORECASE,
)
_CAMPAIGN = re.compile(  # a whole parameter
    r"(utm_\w+|at_(medium|campaign\w*|custom\d|format|link_\w+|ptr_\w+)|ns_(campaign|mchannel|source|linkname|fee)"
    r"|xtor)=.*|rss(=.*)?|(mod|partner|emc|src|source|ref|from|via|cmp|cmpid|ito|ncid|ocid|smid)=([^_-]*[_-])?rss.*",
    re.IGNORECASE,
)
_PAGE_NUMBER = re.compile(r"(page|paged|cpage)=\d+", re.IGNORECASE)  # page=about names a page, and stays
_PAGE = re.compile(r"(?<=[^/])/(?:(?:page/|comment-page-)?\d{1,2}|amp)$")
_ODD = re.compile("[%?#\x00-\x1f\udc80-\udcff]")
_INDEX = re.compile(r"/index\.(html?|php)$")
_POST = re.compile(r"[?&]p=(\d+)(?:&|$)")
_HOST_NAME = re.compile(r"(?:.*[/@])?(?:www\d?\.(?=.*\.))?([\w.-]{1,253}?)\.?(?::\d*)?")
_EDITION = re.compile(r"^(m|mobile|sp|amp)\.(?=.*\.)")
_CACHED = 4096  # URLs; a batch of articles asks about each of its own several times


class DefaultUrl(str):
    """A path that follows from a platform's defaults, which the site may have changed. It gives way to a stored URL."""


class PostId(str):
    """A WordPress post's number, which another site's post may have too."""

    with_host: str  # its id in that case

    @classmethod
    def of(cls, number: str, link: str) -> Self:
        post = cls(number)
        post.with_host = id_with_host(link, f"/?p={number}")
        return post


def is_url(article_id: str) -> bool:
    return article_id[:8].lower().startswith(("/", "http://", "https://"))


def is_picture_address(text: str) -> bool:
    """Tell whether this is an http(s) URL, a path or a file's name, and not a number, a word or another kind of URL."""
    return is_url(text) or (re.match(r"[^/?#]*:", text) is None and re.search(r"/|\.[a-zA-Z]", text) is not None)


@lru_cache(_CACHED)
def url_key(url: str) -> str:
    """Return a URL's path and meaningful parameters, without host, tracking, percent-encoding or trailing slash."""
    parts = _PARTS.match(url.strip())
    assert parts is not None  # every group is optional
    # Bytes that are not UTF-8, such as Shift_JIS slugs, must stay distinct.
    path = unicodedata.normalize("NFC", unquote(parts[1], errors="surrogateescape"))
    path = _ODD.sub(lambda odd: quote(odd[0], errors="surrogateescape"), path)
    path = _INDEX.sub("", "/" + path.strip("/")).rstrip("/") or "/"
    if not parts[2]:
        return path
    pairs = parse_qsl(parts[2], errors="surrogateescape")
    kept = (pair for pair in pairs if not _TRACKING.fullmatch(pair[0]) and not _PAGE_NUMBER.fullmatch("=".join(pair)))
    query = urlencode(sorted(kept), errors="surrogateescape")
    return f"{path}?{query}" if query else path


def without_campaign(link: str) -> str:
    """Return a feed's link without the parameters that tell the site's analytics that a reader came from the feed."""
    address, mark, fragment = link.partition("#")
    page, _, query = address.partition("?")
    kept = "&".join(part for part in query.split("&") if not _CAMPAIGN.fullmatch(part))
    return link if kept == query else f"{page}{'?' * bool(kept)}{kept}{mark}{fragment}"


def host_of(url: str) -> str:
    """Return a URL's host without its port or www., or "" if it names none."""
    start = _START.match(url.strip())
    return _host_name(start[0]) if start else ""


@lru_cache(_CACHED)
def _host_name(start: str) -> str:
    host = start.lower()
    if not host.isascii():  # a browser sends such a name in punycode
        with suppress(UnicodeError):
            host = host.rpartition("/")[2].encode("idna").decode()
    name = _HOST_NAME.fullmatch(host[:300])
    return name[1] if name else ""


def site_of(url: str) -> str:
    """Return `host_of` without a prefix such as m., which usually marks another edition of the same pages."""
    return _EDITION.sub("", host_of(url))


def host_distance(url: str, other: str) -> int:
    """Return 0 for URLs on one host, 1 for editions of one site, 2 if either is only a path, and else 3."""
    hosts = host_of(url), host_of(other)
    return 2 if "" in hosts else 0 if hosts[0] == hosts[1] else 1 if site_of(url) == site_of(other) else 3


def view_key(url: str) -> str:
    """Return a URL's key after its host, if it names one, as in //en.example.jp/news/1."""
    host = host_of(url)
    return f"//{host}{url_key(url)}" if host else url_key(url)


def id_with_host(url: str, key: str | None = None) -> str:
    """Return the id for a page whose key, by default its URL's, is already the id of another host's page."""
    return f"https://{site_of(url)}{key or url_key(url)}"


def has_anchor(url: str) -> bool:
    """Tell whether a URL points at a part of its page. A fragment such as #ref=rss only tracks the reader."""
    fragment = url.partition("#")[2]
    return bool(fragment) and not re.match(r"(ref|xtor|utm_\w+|ns_\w+)=", fragment)


def resolved(link: str, base: str) -> str:
    """Return a link as seen from the page `base`. It stays as it is if it is absolute, or if either is no URL."""
    try:
        return urljoin(base, link) if is_url(base) and not re.match(r"[a-zA-Z][\w+.-]*:", link) else link
    except ValueError:
        return link


def post_id(key: str) -> str | None:
    """Return the id in a WordPress short link, /?p=ID, or None."""
    match = _POST.search(key)
    return match[1] if match else None


def candidates(key: str) -> list[str]:
    """Return the keys that a viewed URL may stand for, from the most exact to the most general."""
    path = key.partition("?")[0]
    if path == "/" and (post := post_id(key)):
        return list(dict.fromkeys([key, f"/?p={post}"]))
    return list(dict.fromkeys([key, path, _PAGE.sub("", path)]))


def waiting_key(url: str) -> str:
    """Return the key under which the views of an unmatched URL wait: the one that all its candidates share."""
    key = url_key(url)
    return f"/?p={post}" if (post := post_id(key)) else candidates(key)[-1]


def matcher(patterns: str | Sequence[str]) -> Callable[[str], bool]:
    """Return a test of keys, whatever their host. In a pattern * stands for anything, and /blog covers all under it."""
    globs = []
    for pattern in [patterns] if isinstance(patterns, str) else patterns:
        path = unicodedata.normalize("NFC", unquote(re.sub(rf"^(?:{_HOST})", "", pattern)))
        path = (path if path.startswith(("/", "*")) else "/" + path).rstrip("/")
        path = path.replace("[", "[[]").replace("?", "[?]")
        globs += [path, path + "/*", path + "[?]*"] if path else ["/"]
    return lambda key: any(fnmatchcase(re.sub("^//[^/]*", "", key), glob) for glob in globs)
