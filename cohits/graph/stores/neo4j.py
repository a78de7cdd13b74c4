"""The Neo4j store: connection, transactions and the refresh lock."""

import os
import re
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

import neo4j
import platformdirs
from neo4j.exceptions import AuthError, ClientError, ConfigurationError, DriverError, Neo4jError

from cohits.errors import RefreshRunningError, StoreError, StoreUnavailableError
from cohits.graph.stores.interface import FORMAT, Metadata, T, Transaction
from cohits.graph.stores.labels import prefixed
from cohits.graph.stores.neo4j_queries import Neo4jQueries
from cohits.messages import Message, Option

_RETRY_SECONDS = 5
_WRITE_SECONDS = 600  # so that a frozen writer cannot hold the metadata for ever


class Neo4jStore:
    """The `Store` in a Neo4j database."""

    remote = True
    read_only = False
    batch_size = 10_000

    def __init__(
        self,
        uri: str,
        *,
        username: str,
        password: str | None,
        database: str | None,
        prefix: str,
        create: bool,
        migrate: bool = True,
    ) -> None:
        # The driver's own refusal would repeat the password.
        if "@" in uri or re.search("pass|pwd", uri.partition("?")[2], re.IGNORECASE):
            raise StoreError("a store's URI must hold no user or password: set NEO4J_USERNAME and NEO4J_PASSWORD")
        if not re.match(r"(neo4j|bolt)(\+s|\+ssc)?://", uri):
            raise StoreError(f"{uri} is not a Neo4j address such as neo4j://localhost")
        self.name = uri
        self.database = database
        self.prefix = prefix
        self.key_file = _user_folder(platformdirs.user_config_path) / "addresses.key"
        self._cache_folder = Path(os.environ.get("COHITS_CACHE") or _user_folder(platformdirs.user_cache_path))
        self._task = threading.local()  # the id of the store that this thread's task began with
        self._answering = False
        parts = re.split(
            r"^// name: (\w+)\n",
            prefixed(Path(__file__).with_name("queries.cypher").read_text("utf-8"), prefix),
            flags=re.MULTILINE,
        )
        self.cypher = dict(zip(parts[1::2], parts[2::2], strict=True))
        self.read = Neo4jQueries(self._run_alone, uri, self._saw)
        try:
            self.driver = neo4j.GraphDatabase.driver(
                uri,
                auth=(username, password) if password else None,
                connection_timeout=5,
                liveness_check_timeout=2,  # connections from before a restart are dead
                max_transaction_retry_time=_RETRY_SECONDS,
                notifications_min_severity="OFF",
                telemetry_disabled=True,
            )
        except (ConfigurationError, ValueError) as error:
            raise StoreError(f"{uri} is not a Neo4j address such as neo4j://localhost: {error}") from error
        try:
            if not self.read.value("metadata"):
                self._create(allowed=create)
            if self.read.metadata().format < FORMAT and migrate:  # format 1 can be read as it is
                self._create_schema()
                self.write(_raise_format)
        except BaseException:
            self.close()
            raise

    def write(self, work: Callable[[Transaction, Metadata], T]) -> T:
        @neo4j.unit_of_work(timeout=_WRITE_SECONDS)
        def attempt(tx: neo4j.ManagedTransaction) -> T:
            queries = Neo4jQueries(lambda name, values: list(tx.run(self.cypher[name], values)), self.name, self._saw)
            return work(queries, queries.metadata("lock_metadata"))

        with self._session() as session:
            return session.execute_write(attempt)

    def follow(self) -> bool:
        """Forget which store the last task used.

        Nothing more is needed: the address leads to whichever store is there.
        """
        self._task.store_id = None
        return False

    @contextmanager
    def refresh_lock(self) -> Iterator[None]:
        """Hold the lock as an open transaction that never commits. The server ends it when the connection dies."""
        with self._session() as session:
            # A timeout would end the holder too, so a first, short transaction finds out whether the lock is free.
            try:
                with session.begin_transaction(timeout=1) as probe:
                    probe.run(self.cypher["lock_refresh"]).consume()
                    probe.rollback()
            except Neo4jError as error:
                if re.search("TimedOut|LockClientStopped|LockAcquisitionTimeout", error.code or ""):
                    raise RefreshRunningError(f"another refresh of {self.name} is running") from None
                raise
            holder = session.begin_transaction(timeout=0)  # none, whatever the server's db.transaction.timeout
            try:
                holder.run(self.cypher["lock_refresh"]).consume()
                yield
            finally:
                with suppress(DriverError, Neo4jError):  # a restart has freed it already
                    holder.close()

    def scrub(self) -> None:
        """Do nothing, since Neo4j's files are the server's own and a client cannot clear them."""

    def close(self) -> None:
        self.driver.close()

    def _saw(self, metadata: Metadata) -> None:
        """Note the store's id, and raise if it has changed within this thread's task."""
        if getattr(self._task, "store_id", None) != metadata.store_id:
            if getattr(self._task, "store_id", None):
                raise StoreUnavailableError(f"the store in {self.name} was replaced while it was in use")
            self._task.store_id = metadata.store_id
            self.cache_file = self._cache_folder / f"{metadata.store_id}.cache"

    @contextmanager
    def _session(self) -> Iterator[neo4j.Session]:
        """Yield a session, and turn the driver's errors into ours."""
        try:
            with self.driver.session(database=self.database) as session:
                yield session
        except AuthError as error:
            raise StoreError(
                f"Neo4j at {self.name} refused the login: check NEO4J_USERNAME and NEO4J_PASSWORD"
            ) from error
        except Neo4jError as error:
            if "Memory" in (error.code or ""):  # Neo4j calls this transient, but the same work fails the same way
                raise StoreError(f"Neo4j at {self.name} needs more memory for this: {error.message}") from error
            passing = not isinstance(error, ClientError) or "Transaction" in (error.code or "") or _may_pass(error)
            kind = StoreUnavailableError if passing else StoreError
            raise kind(f"Neo4j at {self.name} answered {error.code}: {error.message}") from error
        except DriverError as error:
            raise StoreUnavailableError(f"cannot reach Neo4j at {self.name}: is it running at that address?") from error

    def _run_alone(self, name: str, parameters: dict[str, Any]) -> list[Any]:
        """Run a read outside a transaction, with retries.

        The driver retries only in managed transactions, which would cost each read a second round trip.
        """
        deadline, pause = time.monotonic() + _RETRY_SECONDS, 0.05
        while True:
            with self._session() as session:
                try:
                    records = list(session.run(self.cypher[name], parameters))
                    self._answering = True
                    return records
                except (Neo4jError, DriverError) as error:
                    down = isinstance(error, DriverError) and not self._answering  # known already: fail at once
                    if down or not _may_pass(error) or time.monotonic() > deadline:
                        self._answering &= not isinstance(error, DriverError)
                        raise
            time.sleep(pause := min(2 * pause, 1))

    def _create(self, *, allowed: bool) -> None:
        if self.read.value("foreign_nodes"):
            raise StoreError(
                f"{self.name} holds another application's {self.prefix}User or {self.prefix}Article nodes",
                Message(
                    "choose another database with {}, or give ours other labels with {}",
                    Option("database"),
                    Option("label_prefix"),
                ),
            )
        if not allowed:
            raise StoreError(f"{self.name} holds no cohits store: load one with 'cohits ingest'")
        self._create_schema()
        with self._session() as session:
            session.execute_write(
                lambda tx: tx.run(self.cypher["create_metadata"], metadata=asdict(Metadata())).consume()
            )

    def _create_schema(self) -> None:
        @neo4j.unit_of_work(timeout=_WRITE_SECONDS)
        def run(tx: neo4j.ManagedTransaction, statement: str) -> None:
            tx.run(statement).consume()

        with self._session() as session:
            for statement in self.cypher["schema"].split(";"):
                try:
                    session.execute_write(run, statement)
                except ClientError as error:
                    if "AlreadyExists" not in (error.code or ""):  # a rival made it a moment ago
                        raise


def _raise_format(tx: Transaction, metadata: Metadata) -> None:
    """Set today's format, so that from then on an older cohits refuses the store."""
    if metadata.format < FORMAT:
        tx.put_metadata({"format": FORMAT, "migrating_from": metadata.format})


def _may_pass(error: Neo4jError | DriverError) -> bool:
    """Tell whether a retry may work, as after a new leader, a lost connection, or a node deleted while being read."""
    return error.is_retryable() or getattr(error, "code", "") == "Neo.ClientError.Statement.EntityNotFound"


def _user_folder(find: Callable[[str], Path]) -> Path:
    """Return the user's folder for cohits or, if they have no home folder, a place where nothing can be written."""
    with suppress(RuntimeError):
        if (folder := find("cohits")).is_absolute():
            return folder
    return Path(os.devnull, "no-home-folder")
