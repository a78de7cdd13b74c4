"""What each reader of a news site should read next."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cohits.errors import CohitsError, InputError, NotFoundError, StoreError, StoreUnavailableError

if TYPE_CHECKING:
    import os

    from cohits.site import Site

__version__ = "0.2.0"
__all__ = ["CohitsError", "InputError", "NotFoundError", "StoreError", "StoreUnavailableError", "open"]


def open(
    store: str | os.PathLike[str] | None = None,
    *,
    create: bool = True,
    migrate: bool = True,
    username: str | None = None,
    password: str | None = None,
    database: str | None = None,
    label_prefix: str | None = None,
    max_views: int | None = None,
) -> Site:
    """Open a file, or a neo4j:// or bolt:// URI. The default is COHITS_STORE, or else cohits.db.

    The login, database and label prefix are for Neo4j, and default to NEO4J_USERNAME, NEO4J_PASSWORD,
    NEO4J_DATABASE and COHITS_LABEL_PREFIX. `max_views` bounds the newest views that are held in memory.
    Without `migrate`, a store of an earlier format stays as it is, and can only be read.
    """
    from cohits.graph.snapshot import MAX_VIEWS
    from cohits.graph.stores import open_store
    from cohits.site import Site

    if max_views is not None and max_views < 1:
        raise InputError(f"max_views must be at least 1, not {max_views}")
    opened = open_store(
        store,
        create=create,
        migrate=migrate,
        username=username,
        password=password,
        database=database,
        label_prefix=label_prefix,
    )
    return Site(opened, max_views or MAX_VIEWS)
