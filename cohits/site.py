"""The Python API. Each method hands over to a task, imported only when it is used, so that commands start quickly."""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import numpy as np

from cohits.errors import InputError, StoreError
from cohits.graph.snapshot import MAX_VIEWS, Snapshots
from cohits.graph.stores.interface import Metadata, Store
from cohits.graph.writing import settings
from cohits.graph.writing.edit import edit
from cohits.graph.writing.hiding import set_hidden, to_change
from cohits.scoring import registry
from cohits.tasks.lists import configured
from cohits.tasks.question import Ids, Question, as_id, as_ids, checked_k
from cohits.tasks.recommend import Recommender
from cohits.times import NO_TIME, Duration

if TYPE_CHECKING:
    from cohits.evaluation import Evaluation
    from cohits.explore.subgraph import Subgraph
    from cohits.graph.model import Graph
    from cohits.graph.writing.report import IngestReport
    from cohits.results import Recommendations, SimilarReader
    from cohits.scoring.method import Method
    from cohits.tasks.refresh.plan import RefreshReport
    from cohits.tasks.status import Status

File = str | os.PathLike[str]


class Site:
    """One site's store, from `cohits.open`. Threads may share it."""

    def __init__(self, store: Store, max_views: int = MAX_VIEWS) -> None:
        self._store = store
        self.snapshots = Snapshots(store, max_views)
        self._recommenders: dict[tuple[str, bool], tuple[str, Recommender]] = {}
        try:
            self._migrate()
        except BaseException:
            store.close()
            raise

    @property
    def store(self) -> Store:
        """The store that has the site's address now. A task takes it once, and fails if it is replaced meanwhile."""
        if self._store.follow():
            self._migrate()
        return self._store

    def __enter__(self) -> Site:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._recommenders = {}
        try:
            with suppress(StoreError):  # only the cache is at stake
                self.snapshots.close()
        finally:
            self._store.close()

    def ingest(
        self, articles: Any = None, views: Any = None, *, backup: File | None = None, **options: Any
    ) -> IngestReport:
        """Load paths, pandas or polars frames, iterables of dicts, or lists of those; or a backup from `export`.

        The options are the fields of `cohits.ingest.options.Options`. A refusal writes nothing.
        """
        from cohits.ingest.options import Options
        from cohits.tasks.ingest import ingest

        checked = Options(**options)
        if backup is None:
            return ingest(self.store, articles, views, checked)
        if articles is not None or views is not None:
            raise InputError("load a backup on its own, without articles or views")
        from cohits.tasks.backup.restore import restore

        return restore(self.store, Path(backup), dry_run=checked.dry_run)

    def recommend(
        self,
        user: str | int | None = None,
        *,
        read: Ids | None = None,
        k: int = 10,
        method: str | None = None,
        explain: bool = False,
        category: Ids | None = None,
        max_age: Duration | None = None,
        exclude: Ids | None = None,
    ) -> Recommendations:
        """What a reader, or a visitor who has `read` these articles (oldest first), should read next."""
        question = Question.of(user, read, k, explain, category=category, max_age=max_age, exclude=exclude)
        metadata = self.store.read.metadata()
        return self.recommender(method, metadata=metadata).recommend(question, metadata)

    def similar(
        self, article: str | int, *, k: int = 10, by: str = "blend", explain: bool = False, **filters: Any
    ) -> Recommendations:
        """Related articles, by `blend`, `text` or `factors`. The filters are those of `recommend`."""
        from cohits.tasks.similar import related_method

        question = Question.of(None, [article], k, explain, **filters)
        metadata = self.store.read.metadata()
        recommender = self._recommender(f"similar by {by}", lambda: related_method(by, metadata), metadata, whole=False)
        return recommender.recommend(question, metadata)

    def subgraph(
        self,
        user: str | int | None = None,
        *,
        read: Ids | None = None,
        k: int = 10,
        method: str | None = None,
        **filters: Any,
    ) -> Subgraph:
        """The readers and articles behind the list that `recommend` gives: for NetworkX, a file or Neo4j Browser."""
        from cohits.tasks.subgraph import subgraph_of

        return subgraph_of(self.recommender(method), Question.of(user, read, k, **filters))

    def similar_readers(self, user: str | int, *, k: int = 10, by: str = "factors") -> list[SimilarReader]:
        from cohits.tasks.similar import similar_readers

        return similar_readers(self.graph(), self._store.read.metadata(), as_id(user), by, checked_k(k))

    def refresh(self, **plan: Any) -> RefreshReport:
        """Store every active reader's list. The options are the fields of `cohits.tasks.refresh.plan.Plan`."""
        from cohits.tasks.refresh.plan import Plan
        from cohits.tasks.refresh.run import refresh

        return refresh(self.store, self.snapshots, Plan(**plan))

    def stored(self, user: str | int) -> list[str]:
        """The ids on the list that the last refresh stored for a reader, best first. It is always whole."""
        return self.store.read.stored_list(as_id(user))

    def evaluate(self, *, save: bool = False, **options: Any) -> Evaluation:
        """Compare methods on this log. With `save`, `recommend` and `refresh` use the tuned settings from now on."""
        from cohits.evaluation import evaluate

        result = evaluate(self.graph(), settings=settings.saved(self.store.read.metadata())["methods"], **options)
        if save:
            for name, tuned in result.tuned.items():
                if name in registry.METHODS:
                    self.configure(name, **tuned)
        return result

    def configure(self, method: str, **values: Any) -> None:
        """Save settings of a method in the store."""
        values = {name: value.item() if isinstance(value, np.generic) else value for name, value in values.items()}
        registry.make(method, settings.saved(self.store.read.metadata())["methods"].get(method, {}) | values)
        edit(self.store, settings.save, {"methods": {method: values}})

    def status(self) -> Status:
        from cohits.tasks.status import status

        return status(self.store)

    def hide(self, articles: Ids, *, undo: bool = False, dry_run: bool = False) -> list[str]:
        """Withdraw articles from every list at once, stored ones included. Returns the ids of those that changed."""
        from cohits.graph.writing.unfinished import finish

        if not (ids := list(as_ids(articles, "articles"))):
            raise InputError("name an article to hide")
        store = self.store
        if dry_run:
            return to_change(store.read, ids, not undo)
        changed = edit(store, set_hidden, ids, not undo)
        finish(store)
        return changed

    def forget(
        self,
        users: Ids | None = None,
        *,
        address: str | None = None,
        key_file: File | None = None,
        dry_run: bool = False,
    ) -> int:
        """Delete readers for good, by id or by the address in a web log. Returns how many were in the store."""
        from cohits.tasks import erase

        store, self._recommenders = self.store, {}
        key = Path(key_file or store.key_file)
        return erase.forget(store, list(as_ids(users, "users")), address, key, dry_run=dry_run)

    def remove_views(
        self, start: str | datetime | None = None, end: str | datetime | None = None, *, dry_run: bool = False
    ) -> tuple[int, int]:
        """Delete the views at or after `start` and before `end`. Returns the counts of views and of emptied readers."""
        from cohits.ingest.timestamps import parse_time
        from cohits.tasks import erase

        first, last = NO_TIME if start is None else parse_time(start), -NO_TIME if end is None else parse_time(end)
        if (start is None and end is None) or first >= last:
            raise InputError("give a start, an end or both, the start before the end")
        return erase.remove_views(self.store, first, last, dry_run=dry_run)

    def retain(self, period: Duration | None, *, dry_run: bool = False) -> tuple[int, int]:
        """Save a retention period of a day or more, or none, and apply it now. Every refresh applies it again."""
        from cohits.tasks import erase

        return erase.retain(self.store, period, dry_run=dry_run)

    def export(self, target: File | IO[bytes]) -> None:
        """Write a backup that `ingest(backup=...)` reads into either kind of store."""
        from cohits.tasks.backup.export import export

        export(self.store.read, Path(target) if isinstance(target, str | os.PathLike) else target)

    def graph(self) -> Graph:
        """The whole graph as arrays, up to date."""
        return self.snapshots.current(self.store.read.metadata()).graph

    def recommender(
        self, method: str | None = None, *, whole: bool = False, metadata: Metadata | None = None
    ) -> Recommender:
        """The method, fitted to the store as it is now, and kept until the store or its settings change."""
        state = metadata or self.store.read.metadata()
        return self._recommender(method or registry.DEFAULT, lambda: configured(method, state), state, whole=whole)

    def _recommender(self, name: str, make: Callable[[], Method], metadata: Metadata, *, whole: bool) -> Recommender:
        snapshot = self.snapshots.current(metadata)
        kept = {key: one for key, one in self._recommenders.items() if one[1].snapshot is snapshot}
        if (name, whole) not in kept or kept[name, whole][0] != metadata.settings:
            earlier = self._recommenders.get((name, whole), (None, None))[1]
            made = Recommender(self._store, snapshot, make(), whole=whole, earlier=earlier)
            kept[name, whole] = metadata.settings, made
        self._recommenders = kept
        return kept[name, whole][1]

    def _migrate(self) -> None:
        if self._store.read.metadata().migrating_from:
            from cohits.tasks.migrate import migrate

            migrate(self._store)
