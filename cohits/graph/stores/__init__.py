"""Two stores behind one interface: Neo4j, and SQLite for a site without a server."""

import os
from pathlib import Path

from cohits.graph.options import StoreOptions
from cohits.graph.stores.interface import Store

DEFAULT = "cohits.db"


def open_store(options: StoreOptions) -> Store:
    """Open Neo4j for a URI, and a SQLite file for anything else. What is not given comes from the environment."""
    address = options.store or os.environ.get("COHITS_STORE") or DEFAULT
    if "://" not in address:
        from cohits.graph.stores.sqlite import SqliteStore

        return SqliteStore(Path(address).expanduser(), create=options.create, migrate=options.migrate)
    from cohits.graph.stores.neo4j import Neo4jStore

    return Neo4jStore(
        address,
        username=options.username or os.environ.get("NEO4J_USERNAME") or "neo4j",
        password=options.password or os.environ.get("NEO4J_PASSWORD"),
        database=options.database or os.environ.get("NEO4J_DATABASE") or None,
        prefix=options.label_prefix or os.environ.get("COHITS_LABEL_PREFIX") or "",
        create=options.create,
        migrate=options.migrate,
    )
