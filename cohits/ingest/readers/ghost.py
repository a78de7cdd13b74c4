"""Ghost's export file, and the replies of its Content and Admin APIs."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from html import escape
from typing import Any

from cohits.ingest.readers.files import File
from cohits.ingest.readers.json_records import array_items
from cohits.ingest.readers.markup import html_to_text
from cohits.ingest.readers.posts import Layout, Post, at

EXPORT = re.compile(
    r'\s*\{\s*(?:"db"\s*:\s*\[\s*\{\s*"(?:meta|data)"'
    r'|"meta"\s*:\s*\{[^{}]*\}\s*,\s*"data"\s*:\s*\{|"data"\s*:\s*\{\s*"posts")'
)
_WRAPPERS = ("db", "data")
# What is kept of the tables that describe posts. The rest of the file has members' addresses, passwords and keys.
_KEPT = {
    "tags": ("id", "name"),
    "users": ("id", "name"),
    "posts_tags": ("post_id", "tag_id", "sort_order"),
    "posts_authors": ("post_id", "author_id", "sort_order"),
    "posts_meta": ("post_id", "email_only"),
}
_SITE = "__GHOST_URL__"  # stands for the site's own address


def is_export(file: File, start: str) -> bool:
    if not EXPORT.match(start):
        return False
    return '"exported_on"' in start or any(table == "posts" and is_post(row) for table, row in _rows(file))


def is_post(value: Any) -> bool:
    return isinstance(value, dict) and "slug" in value and bool(value.keys() & {"mobiledoc", "lexical", "comment_id"})


def exported_posts(file: File) -> Iterator[Any]:
    """Yield an export's posts as the API gives them. This takes two passes, since their tags may follow them."""
    tables: dict[str, list[list[str]]] = defaultdict(list)
    for table, row in _rows(file):
        if table in _KEPT:
            tables[table].append([str(at(row, key) or "") for key in _KEPT[table]])
    users = {row[0]: row[1] for row in tables["users"]}
    tags = _by_post(tables["posts_tags"], {row[0]: row[1] for row in tables["tags"]})
    authors = _by_post(tables["posts_authors"], users)
    email_only = {row[0]: row[1] for row in tables["posts_meta"]}
    for table, post in _rows(file):
        if table == "posts" and isinstance(post, dict):
            key = str(post.get("id"))
            joined = {"tags": tags[key], "authors": authors[key] or [{"name": users.get(str(post.get("author_id")))}]}
            yield joined | {"email_only": email_only.get(key)} | post
        elif table == "posts":
            yield post


def _rows(file: File) -> Iterator[tuple[str, Any]]:
    return array_items(file, _WRAPPERS)


def _by_post(links: list[list[str]], names: dict[str, str]) -> dict[str, list[Post]]:
    linked = defaultdict(list)
    for post, other, _ in sorted(links, key=lambda link: link[2].zfill(9)):
        linked[post].append({"name": names.get(other)})
    return linked


def _tags(post: Post) -> list[str] | None:
    """Return the public tags. Those that start with # are internal."""
    if not isinstance(tags := post.get("tags"), list):
        return None
    names = (tag if isinstance(tag, str) else at(tag, "name") for tag in tags)
    return [name for name in names if isinstance(name, str) and not name.startswith("#")]


def _all_tags(post: Post) -> list[str] | None:
    """A post for members has a public page, so it loads, with a tag that says who can read on."""
    closed = [post["visibility"]] if post.get("visibility") in ("members", "paid", "tiers") else []
    return (_tags(post) or []) + closed if closed else _tags(post)


def _on_site(name: str, post: Post) -> Any:
    return value.replace(_SITE, "") if isinstance(value := post.get(name), str) else value


def _plain_text(post: Post) -> str | None:
    return escape(text) if isinstance(text := post.get("plaintext") or post.get("markdown"), str) else None


def _from_lexical(post: Post) -> str | None:
    """Return the text as HTML from the editor's own tree, which is all that the Admin API gives unless asked."""

    def html(node: Any) -> str:
        if not isinstance(node, dict):
            return ""
        if node.get("type") == "linebreak":
            return "<br>"
        if not isinstance(children := node.get("children"), list):  # a run of text, or a card
            return str(node.get("html") or escape(str(node.get("text") or node.get("markdown") or "")))
        inner = "".join(map(html, children))
        return inner if node.get("type") in ("link", "autolink") else f"<p>{inner}</p>"

    with suppress(TypeError, ValueError, RecursionError):
        return html(at(json.loads(post.get("lexical")), "root")) or None  # type: ignore[arg-type]
    return None


def _utc(name: str, post: Post) -> Any:
    """Some versions leave out the zone."""
    return f"{time}Z" if re.fullmatch(r"[\d-]{10}[ T][\d:.]+", str(time := post.get(name))) else time


LAYOUT = Layout(
    name="Ghost posts",
    fields={
        "article_id": ("id", "slug"),
        "title": ("title",),
        "lead": ("custom_excerpt", "excerpt"),
        "text": (partial(_on_site, "html"), _plain_text, _from_lexical),
        "url": ("url",),
        "default_url": (lambda post: f"/{post['slug']}/" if post.get("slug") else None,),
        "category": (lambda post: (tags := _tags(post)) and tags[:1],),  # the primary tag
        "tags": (_all_tags,),
        "published": (partial(_utc, "published_at"),),
        "edited": (partial(_utc, "updated_at"),),
        "image": (partial(_on_site, "feature_image"), "image"),
        "author": ("authors.name",),
    },
    html={"text": html_to_text},
    gates={
        "type": {"page": "pages"},
        "page": dict.fromkeys(("1", "true"), "pages"),
        "status": {"published": "", "scheduled": "scheduled posts", "sent": "emails", "*": "drafts"},
        "email_only": dict.fromkeys(("1", "true"), "emails"),
        "visibility": {},  # for the user's own choice
    },
)
