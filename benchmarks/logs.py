"""The three real logs, from the folder that COHITS_DATA names."""

import os
from pathlib import Path
from tempfile import TemporaryDirectory

import cohits
from cohits.graph.model import Graph

LOGS = ("caixin", "ibm-watson", "citeulike-t")


def folder(name: str) -> Path:
    path = Path(os.environ.get("COHITS_DATA", ""), name)
    if not path.is_dir():
        raise SystemExit(f"set COHITS_DATA to the folder that holds {name}/articles.csv and {name}/views.csv")
    return path


def load(name: str) -> Graph:
    """Through ingest and a store, as a user's log would come."""
    with TemporaryDirectory() as scratch, cohits.open(str(Path(scratch, "log.db"))) as site:
        site.ingest(articles=folder(name) / "articles.csv", views=folder(name) / "views.csv")
        return site.graph()
