"""The embedded store: one SQLite file, shared safely by threads and processes."""

import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

from cohits.errors import RefreshRunningError, StoreError, StoreUnavailableError
from cohits.graph.stores.interface import Marker, T, Transaction
from cohits.graph.stores.sqlite_queries import SqliteQueries, translated

_APPLICATION_ID = int.from_bytes(b"coHi")
_WAIT_SECONDS = 120


class SqliteStore:
    remote = False
    batch_size = 100_000

    def __init__(self, path: Path, *, create: bool) -> None:
        self.name = str(path)
        if not create and not path.exists():
            raise StoreError(f"there is no store at {path}: load one with 'cohits ingest', or name it with --store")
        self.path = path = path.resolve()  # every spelling of the path shares one lock and one cache
        self.cache_file = path.with_name(f"{path.name}.cache")
        self.key_file = path.with_name(f"{path.name}.key")
        self._connections: dict[threading.Thread, SqliteQueries] = {}
        try:
            self._prepare()
            self.read.marker()
        except BaseException:
            self.close()
            raise

    @property
    def read(self) -> SqliteQueries:
        thread = threading.current_thread()
        if thread not in self._connections:
            for ended in [other for other in list(self._connections) if not other.is_alive()]:
                if queries := self._connections.pop(ended, None):
                    queries.db.close()
            with translated(self.name):
                db = sqlite3.connect(self.path, _WAIT_SECONDS, isolation_level=None, check_same_thread=False)
                self._connections[thread] = SqliteQueries(db, self.name)
                db.executescript("PRAGMA synchronous = FULL; PRAGMA secure_delete = ON; PRAGMA cache_size = -262144")
        return self._connections[thread]

    def write(self, work: Callable[[Transaction, Marker], T]) -> T:
        with self._transaction() as queries:
            return work(queries, queries.marker())

    @contextmanager
    def refresh_lock(self) -> Iterator[None]:
        with self._lock("lock", wait=0, busy=RefreshRunningError(f"another refresh of {self.name} is running")):
            yield

    def scrub(self) -> None:
        # Moving rows between pages leaves stale copies that secure_delete does not reach; rewriting the file does.
        self.read.rows("VACUUM")
        for _ in range(3):  # another process's checkpoint makes ours give up without waiting
            if not self.read.rows("PRAGMA wal_checkpoint(TRUNCATE)")[0][0]:
                return
            threading.Event().wait(1)
        raise StoreUnavailableError(f"a long read kept deleted rows in {self.name}-wal: run this again to clear them")

    def close(self) -> None:
        while self._connections:
            self._connections.popitem()[1].db.close()

    @contextmanager
    def _transaction(self) -> Iterator[SqliteQueries]:
        queries = self.read
        with translated(self.name), queries.db:
            queries.db.execute("BEGIN IMMEDIATE")
            yield queries

    @contextmanager
    def _lock(self, suffix: str, *, wait: float, busy: Exception) -> Iterator[None]:
        from filelock import FileLock, Timeout

        try:
            held = FileLock(f"{self.path}.{suffix}").acquire(timeout=wait)
        except Timeout:
            raise busy from None
        with held:
            yield

    def _is_ours(self) -> bool:
        [(owner, tables)] = self.read.rows("SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id")
        if tables and owner != _APPLICATION_ID:
            raise StoreError(f"{self.name} is another application's database: choose another file with --store")
        return bool(tables)

    def _prepare(self) -> None:
        if self._is_ours():
            return
        # Changing the journal mode does not wait for a rival, so those who create the file take turns.
        with self._lock("lock", wait=_WAIT_SECONDS, busy=StoreUnavailableError(f"{self.name} is locked")):
            if self._is_ours():
                return
            self.read.rows("PRAGMA journal_mode = WAL")
            with self._transaction() as queries:
                for statement in Path(__file__).with_name("schema.sql").read_text("utf-8").split(";\n"):
                    queries.db.execute(statement)
                queries.db.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
                queries.put_marker(asdict(Marker()))
