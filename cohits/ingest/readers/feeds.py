"""RSS and Atom feeds."""

import calendar
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from datetime import tzinfo
from typing import Any
from xml.parsers import expat
from xml.sax import SAXException

import feedparser

from cohits import times
from cohits.errors import InputError
from cohits.ingest import limits
from cohits.ingest.readers.feed_times import FeedClock
from cohits.ingest.readers.files import File
from cohits.ingest.readers.markup import first_picture, html_to_text
from cohits.ingest.readers.shortcodes import without_shortcodes
from cohits.ingest.readers.values import record_chunks
from cohits.ingest.readers.wordpress import made_id
from cohits.ingest.table import Table
from cohits.ingest.urls import has_anchor, is_picture_address, is_url, post_id, url_key, without_campaign

_REFERENCE = re.compile(rb"&#(?:[xX]([0-9a-fA-F]{4,99})|(\d{5,99}));?")
_MEDIA_PREFIX = re.compile(rb"xmlns:([\w.-]{1,50})\s*=\s*.https?://search\.yahoo\.com/mrss")
_PICTURE_FILE = re.compile(r"\.(jpe?g|png|gif|webp|avif)($|\?)", re.IGNORECASE)
_EMAIL = re.compile(r"[\w.+:-]{1,100}@[\w.-]+")
_TAG_SCHEME = re.compile(r"(^|[/_#])(tags?|keywords?)/?$", re.IGNORECASE)
_PROTECTED = re.compile(
    r"action=postpass|There is no excerpt because this is a protected post|保護されているため抜粋文は"
)


def read_feed(file: File, left_out: Counter[str], *, zone: tzinfo) -> Table:
    """`zone` is the user's, which decides what a name such as CST means."""
    feed = _parse(file)
    entries = [dict(entry) for entry in feed.entries]
    chunks = record_chunks(enumerate(_records(entries, FeedClock(dict(feed.feed), entries, zone), left_out), 1))
    described = "Atom feed" if feed.version.startswith("atom") else "RSS feed"
    return Table(file.name, described, chunks, unit="item", own_columns=True)


def _parse(file: File) -> Any:
    with file.open_bytes() as stream:
        content = stream.read(limits.FEED_BYTES + 1)
    if len(content) > limits.FEED_BYTES:
        raise InputError(f"{file.name}: it is larger than the limit of {limits.FEED_BYTES:,} bytes for a feed")
    if b"<!ENTITY" in content.replace(b"\0", b""):
        raise InputError(f"{file.name}: it defines XML entities, which are not read")
    encoding = file.given_encoding
    if b"\0" in content[:4]:  # UTF-16, in which no pattern below would find anything
        content, encoding = content.decode(file.encoding, "replace").removeprefix("\ufeff").encode(), "utf-8"
    _check_nesting(content, file)
    headers = {"content-type": f"application/xml; charset={encoding}"} if encoding else None
    # A stream, since feedparser would take anything else for an address or a path.
    stream = io.BytesIO(_REFERENCE.sub(_unless_broken, _with_captions_apart(content.lstrip())))
    feed = feedparser.parse(stream, response_headers=headers, sanitize_html=False, resolve_relative_uris=False)
    if not feed.get("version"):
        raise InputError(f"{file.name}: it is XML or HTML, but not RSS, Atom or a WordPress export")
    # Feeds are often a little malformed, and still readable. One that was cut short is not.
    closed = re.search(rb"</(rss|feed|\w+:RDF)\s*>", content[-4096:])
    if isinstance(feed.get("bozo_exception"), SAXException) and not closed:
        raise InputError(f"{file.name}: the feed is not closed: is the file complete?")
    return feed


def _check_nesting(content: bytes, file: File) -> None:
    depth = 0

    def step(change: int) -> None:
        nonlocal depth
        if (depth := depth + change) > limits.NESTING:
            raise InputError(f"{file.name}: it is nested deeper than the limit of {limits.NESTING} levels")

    parser = expat.ParserCreate("iso-8859-1")  # any bytes pass, and the tags are still found
    parser.StartElementHandler, parser.EndElementHandler = lambda *_: step(1), lambda _: step(-1)
    with suppress(expat.ExpatError):
        parser.Parse(content.lstrip(), True)


def _unless_broken(reference: re.Match[bytes]) -> bytes:
    """Drop a character reference that names no character.

    Some feeds write an emoji as two surrogates, on which feedparser would crash.
    """
    code = int(reference[1], 16) if reference[1] else int(reference[2])
    return b"" if 0xD800 <= code <= 0xDFFF or code > 0x10FFFF else reference[0]


def _with_captions_apart(content: bytes) -> bytes:
    """Rename media:title and media:description, which feedparser would take for the entry's own."""
    for prefix in {b"media", *_MEDIA_PREFIX.findall(content)[:10]}:
        content = re.sub(rb"(</?)%b:(title|description)\b" % re.escape(prefix), rb"\1caption_\2", content)
    return content


def _records(entries: list[dict[str, Any]], clock: FeedClock, left_out: Counter[str]) -> Iterator[dict[str, Any]]:
    links_of_guid = Counter(guid for guid, _ in {(entry.get("id"), entry.get("link")) for entry in entries})
    for entry in entries:
        published, updated = clock.time(entry, "published"), clock.time(entry, "updated")
        title = _text(entry["title_detail"]) if "title_detail" in entry else _caption(entry, "title")
        guid = entry.get("id") if links_of_guid[entry.get("id")] == 1 else None
        article_id = _id(guid, entry.get("link")) or made_id(title or "", str(_as_first_read(entry)))
        # FeedBurner and its like put their own address in the link.
        url = next((entry[key] for key in entry if key.endswith("_origlink") and entry[key]), entry.get("link"))
        url = url and without_campaign(url)  # after the id is made, which must not change
        record: dict[str, Any] = {"article_id": article_id}
        if article_id == post_id(url_key(guid or entry.get("link", ""))):
            record["post_link"] = url
        if cause := _why_not(entry, published):
            left_out[cause] += 1
            if is_url(article_id) and url:  # these tell it from another host's article with the same path
                record |= {"url": url} | ({"title": title} if title else {})
            yield record | {"edited": None if cause == "scheduled posts" else updated or published, "withdrawn": True}
            continue
        # A second summary, such as itunes:summary, is also among the contents.
        text = max(filter(None, map(_text, entry.get("content", []))), key=len, default=None)
        lead = _text(entry.get("summary_detail"))
        if post_id(entry.get("id", "")):  # WordPress
            text, lead = text and without_shortcodes(text), lead and without_shortcodes(lead)
        if not text and not lead and _is_video(entry):
            lead = _caption(entry, "description")
        given = {
            "title": title,
            "lead": lead if lead != text else None,
            "text": text,
            "url": url,
            "category": [tag["label"] or tag["term"] for tag in entry.get("tags", [])] or None,
            "published": published or updated,
            "edited": updated or published,
            "image": _image(entry),
            "inline_image": next(filter(None, map(first_picture, _bodies(entry))), None),
            "author": _author(entry),
            "tags": _tags(entry) or None,
            "expires": _expiry(entry, clock),
        }
        # What a feed does not say stays as it is: a feed of summaries must not clear the full text.
        yield record | {field: value for field, value in given.items() if value is not None} | {"withdrawn": False}


def _id(guid: str | None, link: str | None) -> str | None:
    """Return an entry's id. A WordPress guid gives the post's id, so that the site's feed and its export agree."""
    if guid and link and _is_listing(guid, link):
        return url_key(link)
    if guid and not is_url(guid):
        return guid
    if guid and "#" in guid:  # the entries of a live blog differ only there
        return guid
    key = url_key(address) if (address := guid or link) else None
    return key and (post_id(key) or key)


def _is_listing(guid: str, link: str) -> bool:
    """Tell whether a guid's fragment marks only one listing of a page, such as its place in the feed."""
    page, _, fragment = guid.partition("#")
    path = url_key(link).partition("?")[0]
    if not fragment or has_anchor(link) or url_key(link) == "/" or " " in page:  # as in "Episode #12"
        return False
    return url_key(page).partition("?")[0] == path or re.fullmatch(r"\d\d?", fragment) is not None


def _as_first_read(entry: dict[str, Any]) -> int | str | None:
    """Return the date that goes into a made id. It is feedparser's reading, right or wrong, so that the id stays."""
    name = "published" if entry.get("published") else "updated"
    text, parsed = entry.get(name), entry.get(f"{name}_parsed")
    zoned = re.search(r"(Z|GMT|UTC?|[ECMP][SD]T|:\d\d\S* ?[+-]\d\d:?\d\d)$", text or "")
    return calendar.timegm(parsed) if parsed and parsed.tm_year > 1973 and zoned else text or None


def _caption(entry: dict[str, Any], name: str) -> str | None:
    caption = entry.get(f"caption_{name}")
    return html_to_text(caption) or None if isinstance(caption, str) else None


def _is_video(entry: dict[str, Any]) -> bool:
    """Tell whether the entry's media are a video or a recording, whose description is then the entry's own."""
    kinds = (media.get("medium") or media.get("type") or "" for media in entry.get("media_content", []))
    return any(kind.startswith(("video", "audio", "application")) for kind in kinds)


def _why_not(entry: dict[str, Any], published: int | str | None) -> str | None:
    """Return why an entry is not public, or None if it is."""
    if entry.get("app_draft") == "yes":
        return "drafts"
    if isinstance(published, int) and published > times.now() // times.SECOND:
        return "scheduled posts"
    return "password-protected posts" if any(map(_PROTECTED.search, _bodies(entry))) else None


def _bodies(entry: dict[str, Any]) -> list[str]:
    return [*(content["value"] for content in entry.get("content", [])), entry.get("summary", "")]


def _image(entry: dict[str, Any]) -> str | None:
    """Return the picture that an entry names: the widest media:content, or else an enclosure or a thumbnail."""

    def widest(media: list[dict[str, str]]) -> list[dict[str, str]]:
        return sorted(media, key=lambda item: -int(width) if (width := item.get("width", "")[:9]).isdecimal() else 0)

    enclosures = [link for link in entry.get("links", []) if link.get("rel") == "enclosure"]
    pictures = [
        *filter(_is_picture, [*widest(entry.get("media_content", [])), *enclosures]),
        *widest(entry.get("media_thumbnail", [])),
        entry.get("image") or {},  # itunes:image
    ]
    urls = (_address(picture) if isinstance(picture, dict) else picture for picture in pictures)
    # WordPress.com lists the author's avatar as media.
    return next((url for url in urls if is_picture_address(url) and "gravatar.com/" not in url), None)


def _address(media: dict[str, str]) -> str:
    return (media.get("url") or media.get("href") or "").strip()


def _is_picture(media: dict[str, str]) -> bool:
    kind = media.get("medium") or media.get("type")
    return kind.startswith("image") if kind else _PICTURE_FILE.search(_address(media)) is not None


def _author(entry: dict[str, Any]) -> str | None:
    """Return the authors' names. RSS may give only an email address, which is not for lists to show."""
    names = [author.get("name", "").strip() for author in entry.get("authors", [])]
    if _EMAIL.search(last := entry.get("author", "")):  # feedparser cuts an address with a long last label in two
        names[-1:] = [_EMAIL.sub("", last).strip("()<> ")]
    return ", ".join(dict.fromkeys(filter(None, names))) or None


def _expiry(entry: dict[str, Any], clock: FeedClock) -> int | str | None:
    """Return the end of dcterms:valid, which feedparser misses after a space, or else expirationDate."""
    end = re.search(r"\bend=([^;]+)", entry.get("validity", ""))
    return end[1].strip() if end else clock.time(entry, "expired")


def _tags(entry: dict[str, Any]) -> list[str]:
    """Return media:keywords, and the categories whose domain or scheme says that they are tags."""
    marked = [tag for tag in entry.get("tags", []) if _TAG_SCHEME.search(tag["scheme"] or "")]
    names = [tag["label"] or tag["term"] or "" for tag in marked] + entry.get("media_keywords", "").split(",")
    return [name.strip() for name in names if name.strip()]


def _text(detail: dict[str, str] | None) -> str | None:
    if detail is None:
        return None
    return html_to_text(detail["value"]) if "html" in detail["type"] else detail["value"]
