"""Keeps a snapshot level with its store."""

import logging
import threading
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

import orjson

from cohits.batching import batches, without_collections
from cohits.graph.arrays import find
from cohits.graph.catalogue import Catalogue, Entry
from cohits.graph.frequencies import RECORD, Frequencies
from cohits.graph.snapshot import cache
from cohits.graph.snapshot.advancing import advanced, revised, with_frequencies
from cohits.graph.snapshot.merging import merged
from cohits.graph.snapshot.state import Snapshot
from cohits.graph.stores.interface import Edges, Metadata, Store
from cohits.progress import track

log = logging.getLogger("cohits")
MAX_VIEWS = 20_000_000


class Snapshots:
    def __init__(self, store: Store, max_views: int = MAX_VIEWS) -> None:
        self.store = store
        self.max_views = max_views
        self._snapshot: Snapshot | None = None
        self._saved: str | None = None  # the stamp in the file
        self._epoch: tuple[str, int] | None = None
        self._lock = threading.RLock()

    def current(self, metadata: Metadata | None = None) -> Snapshot:
        """A snapshot that holds every write made before this call."""
        with self._lock:
            metadata = metadata or self.store.read.metadata()
            if self._snapshot is None or self._epoch != metadata.epoch:
                self._snapshot = cache.load(self.store.cache_file, self.max_views)
                self._saved = self._snapshot.stamp if self._snapshot else None
            if self._snapshot is None or self._snapshot.stamp != metadata.stamp:
                self._snapshot = self._snapshot and self._advanced(self._snapshot, metadata)
            self._epoch = metadata.epoch
            if self._snapshot is None:
                with suppress(OSError):
                    cache.delete(self.store.cache_file)  # it may have readers who were erased from another machine
                self._snapshot = self.pull()
                self.save()
            return self._snapshot

    def pull(self) -> Snapshot:
        """Read the whole store. What is written meanwhile has a later revision, and is applied next time."""
        metadata = self.store.read.metadata()
        catalogue = Catalogue.joined(self._entries(self.store.read.article_ids()))
        catalogue.frequencies = self._frequencies()
        edges = track(self.store.read.all_edges(), "Reading the graph", size=lambda some: len(some.articles))
        graph, trimmed = merged(catalogue, without_collections(edges), self.max_views)
        return Snapshot(graph, metadata.store_id, metadata.revision, metadata.stamp, self.max_views, trimmed)

    def save(self, *, again: bool = False) -> None:
        """`again` saves it even if the file is level with it, since more has been derived."""
        with self._lock:
            if self._snapshot is None or (self._saved == self._snapshot.stamp and not again):
                return
            # The file must never outlive a forget, even one that happens while it is being written.
            if self.store.read.metadata().epoch != self._epoch:
                return
            path, self._saved = self.store.cache_file, self._snapshot.stamp
            try:
                cache.save(path, self._snapshot)
            except OSError as error:
                log.warning("The graph is not cached, so the next start will be slower: %s", error)
            if self.store.read.metadata().epoch != self._epoch:
                with suppress(OSError):
                    cache.delete(path)

    def close(self) -> None:
        """Save the snapshot, and let go of it and so of its file."""
        try:
            self.save()
        finally:
            self._snapshot = None

    def _advanced(self, snapshot: Snapshot, metadata: Metadata) -> Snapshot | None:
        """None if the changes that are kept do not lead from the snapshot to the metadata."""
        changes = self.store.read.changes(snapshot.revision)
        stamps = [snapshot.stamp, *(change.stamp for change in changes)]
        if stamps[:-1] != [change.previous for change in changes]:
            return None
        if metadata.stamp not in stamps:  # either a gap, or another thread has already gone past this revision
            return snapshot if self.store.read.metadata().stamp == snapshot.stamp else None
        bodies = [orjson.loads(change.body) for change in changes]
        before = catalogue = snapshot.graph.catalogue
        if any(body.get(RECORD) for body in bodies):
            catalogue = with_frequencies(catalogue, self._frequencies())
        if touched := {one for body in bodies for one in body["articles"]}:
            catalogue = revised(catalogue, self._entries(touched), touched)
            now_at = find(catalogue.ids, (before.ids[at] for at in before.stray.nonzero()[0]))
            if not catalogue.stray[now_at[now_at >= 0]].all():
                return None  # its edges were left out, and now count
        edges = _joined(edges for body in bodies for edges in body["edges"])
        graph, trimmed = advanced(snapshot.graph, catalogue, edges, self.max_views)
        last, trimmed = changes[-1], snapshot.trimmed or trimmed
        return replace(snapshot, graph=graph, revision=last.revision, stamp=last.stamp, trimmed=trimmed)

    def _frequencies(self) -> Frequencies | None:
        return self.store.read.records(RECORD, [RECORD]).get(RECORD)

    def _entries(self, ids: Iterable[str]) -> list[Catalogue]:
        parts = [Catalogue.of([])]
        for some in batches(ids, 5_000):
            parts.append(
                Catalogue.of(
                    Entry(
                        one.id,
                        one.title or one.lead,
                        one.url,
                        one.categories,
                        one.published_at,
                        orjson.loads(one.terms),
                        one.catalogued,
                        one.hidden or one.withdrawn,
                    )
                    for one in self.store.read.articles(some, text=False)
                )
            )
        return parts


def _joined(parts: Iterable[list[list]]) -> Edges:
    """Thousands of single posts make one block."""
    columns = [[value for part in column for value in part] for column in zip(*parts, strict=True)]
    return Edges(*columns or [[]] * len(Edges._fields))
