"""Two stores behind one interface: Neo4j, and SQLite for a site without a server."""

import os
from pathlib import Path

from cohits.graph.stores.interface import Store

DEFAULT = "cohits.db"


def open_store(
    address: str | os.PathLike[str] | None = None,
    *,
    create: bool = True,
    migrate: bool = True,
    username: str | None = None,
    password: str | None = None,
    database: str | None = None,
    label_prefix: str | None = None,
) -> Store:
    """Open Neo4j for a URI, and a SQLite file for anything else. What is not given comes from the environment."""
    address = os.fspath(address or os.environ.get("COHITS_STORE") or DEFAULT)
    if "://" not in address:
        from cohits.graph.stores.sqlite import SqliteStore

        return SqliteStore(Path(address).expanduser(), create=create, migrate=migrate)
    from cohits.graph.stores.neo4j import Neo4jStore

    return Neo4jStore(
        address,
        username=username or os.environ.get("NEO4J_USERNAME") or "neo4j",
        password=password or os.environ.get("NEO4J_PASSWORD"),
        database=database or os.environ.get("NEO4J_DATABASE") or None,
        prefix=label_prefix or os.environ.get("COHITS_LABEL_PREFIX") or "",
        create=create,
        migrate=migrate,
    )
