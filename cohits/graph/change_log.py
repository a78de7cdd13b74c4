"""The store's log of changes: what an entry holds, and how to follow the entries from a known revision."""

from collections.abc import Iterable
from typing import NamedTuple

import orjson

from cohits.graph.stores.interface import Edges, Reads, derived
from cohits.ingest.records import Views


class Changed(NamedTuple):
    """What some consecutive entries changed."""

    revision: int  # that they lead to
    stamps: list[str]  # the one that they start from, then that of each
    articles: set[str]
    edges: Edges  # as each entry left them, so a later one overrules an earlier
    frequencies: bool  # whether new document frequencies were saved


def body(articles: list[str], views: Iterable[Views], *, frequencies: bool) -> str:
    """Return the JSON of an entry."""
    edges = [(part.users, [1] * len(part), part.articles, *derived(part)) for part in views if part]
    return orjson.dumps({"articles": articles, "edges": edges, "frequencies": frequencies}).decode()


def since(reads: Reads, revision: int, stamp: str) -> Changed:
    """Follow the entries after this revision, up to the end or to a gap, which a bulk load or an erasure leaves."""
    stamps, bodies = [stamp], []
    for entry in reads.changes(revision):
        if entry.previous != stamps[-1]:
            break
        revision = entry.revision
        stamps.append(entry.stamp)
        bodies.append(orjson.loads(entry.body))
    parts = (part for entry in bodies for part in entry["edges"])
    columns = [[value for part in column for value in part] for column in zip(*parts, strict=True)]
    return Changed(
        revision,
        stamps,
        articles={article for entry in bodies for article in entry["articles"]},
        edges=Edges(*columns or [[]] * len(Edges._fields)),
        frequencies=any(entry.get("frequencies") for entry in bodies),
    )
