"""The Neo4j store: connection, transactions and the refresh lock."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

import neo4j
import platformdirs
from neo4j.exceptions import AuthError, ClientError, ConfigurationError, DriverError, Neo4jError

from cohits.errors import RefreshRunningError, StoreError, StoreUnavailableError
from cohits.graph.stores.interface import Marker, T, Transaction
from cohits.graph.stores.labels import prefixed
from cohits.graph.stores.neo4j_queries import Neo4jQueries

_RETRY_SECONDS = 5
_WRITE_SECONDS = 600  # so that a frozen writer cannot hold the marker for ever


class Neo4jStore:
    remote = True
    batch_size = 10_000

    def __init__(
        self, uri: str, username: str, password: str | None, database: str | None, prefix: str, *, create: bool
    ) -> None:
        # The driver's own refusal would repeat the password.
        if "@" in uri or re.search("pass|pwd", uri.partition("?")[2], re.IGNORECASE):
            raise StoreError("a store's URI must hold no user or password: set NEO4J_USERNAME and NEO4J_PASSWORD")
        if not re.match(r"(neo4j|bolt)(\+s|\+ssc)?://", uri):
            raise StoreError(f"{uri} is not a Neo4j address such as neo4j://localhost")
        self.name = uri
        self.database = database
        self.prefix = prefix
        self.key_file = platformdirs.user_config_path("cohits") / "addresses.key"
        parts = re.split(
            r"^// name: (\w+)\n",
            prefixed(Path(__file__).with_name("queries.cypher").read_text("utf-8"), prefix),
            flags=re.MULTILINE,
        )
        self.cypher = dict(zip(parts[1::2], parts[2::2], strict=True))
        self.read = Neo4jQueries(self._run_alone, uri)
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
            if not self.read.value("marker"):
                self._create(allowed=create)
            folder = Path(os.environ.get("COHITS_CACHE") or platformdirs.user_cache_path("cohits"))
            self.cache_file = folder / f"{self.read.marker().store_id}.cache"
        except BaseException:
            self.close()
            raise

    def write(self, work: Callable[[Transaction, Marker], T]) -> T:
        @neo4j.unit_of_work(timeout=_WRITE_SECONDS)
        def attempt(tx: neo4j.ManagedTransaction) -> T:
            queries = Neo4jQueries(lambda name, parameters: list(tx.run(self.cypher[name], parameters)), self.name)
            return work(queries, queries.marker("lock_marker"))

        with self._session() as session:
            return session.execute_write(attempt)

    @contextmanager
    def refresh_lock(self) -> Iterator[None]:
        """An open transaction that never commits. The server ends it when the connection dies."""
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
            holder = session.begin_transaction()
            try:
                holder.run(self.cypher["lock_refresh"]).consume()
                yield
            finally:
                with suppress(DriverError, Neo4jError):  # a restart has freed it already
                    holder.close()

    def scrub(self) -> None:
        """Neo4j's files are the server's own: a client cannot clear them."""

    def close(self) -> None:
        self.driver.close()

    @contextmanager
    def _session(self) -> Iterator[neo4j.Session]:
        try:
            with self.driver.session(database=self.database) as session:
                yield session
        except AuthError as error:
            raise StoreError(
                f"Neo4j at {self.name} refused the login: check NEO4J_USERNAME and NEO4J_PASSWORD"
            ) from error
        except Neo4jError as error:
            passing = not isinstance(error, ClientError) or "Transaction" in (error.code or "")
            kind = StoreUnavailableError if passing else StoreError
            raise kind(f"Neo4j at {self.name} answered {error.code}: {error.message}") from error
        except DriverError as error:
            raise StoreUnavailableError(f"cannot reach Neo4j at {self.name}: is it running at that address?") from error

    def _run_alone(self, name: str, parameters: dict[str, Any]) -> list[Any]:
        with self._session() as session:
            return list(session.run(self.cypher[name], parameters))

    def _create(self, *, allowed: bool) -> None:
        if self.read.value("foreign_nodes"):
            raise StoreError(
                f"{self.name} holds another application's {self.prefix}User or {self.prefix}Article nodes: choose "
                "another database with --database, or give ours other labels with --label-prefix"
            )
        if not allowed:
            raise StoreError(f"{self.name} holds no cohits store: load one with 'cohits ingest'")
        with self._session() as session:
            for statement in self.cypher["schema"].split(";"):
                try:
                    session.execute_write(lambda tx, text: tx.run(text).consume(), statement)
                except ClientError as error:
                    if "AlreadyExists" not in (error.code or ""):  # a rival made it a moment ago
                        raise
            session.execute_write(lambda tx: tx.run(self.cypher["create_marker"], marker=asdict(Marker())).consume())
