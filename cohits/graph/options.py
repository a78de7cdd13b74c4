"""The options of `cohits.open`, which every command has too."""

import os
from typing import Annotated

from pydantic import BeforeValidator, Field

from cohits.options import Count, Options

MAX_VIEWS = 20_000_000
_Address = Annotated[str, BeforeValidator(lambda value: os.fspath(value) if isinstance(value, os.PathLike) else value)]


class StoreOptions(Options):
    """Which store to open, and how."""

    store: _Address | None = Field(
        default=None, description="A file, or a neo4j:// or bolt:// URI (default: $COHITS_STORE, or else cohits.db)"
    )
    create: bool = True
    migrate: bool = True
    username: str | None = None
    password: str | None = Field(default=None, repr=False)
    database: str | None = Field(default=None, description="The Neo4j database (default: $NEO4J_DATABASE)")
    label_prefix: str | None = Field(
        default=None, description="Put before every Neo4j label (default: $COHITS_LABEL_PREFIX)"
    )
    max_views: Count | None = Field(default=None, description="The newest views held in memory (default: 20 million)")
