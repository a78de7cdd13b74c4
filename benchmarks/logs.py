"""The real logs, from the folder that COHITS_DATA names."""

import os
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

import cohits
from cohits.evaluation.splits import AWAY
from cohits.graph.model import Graph
from cohits.times import SECOND

LOGS = ("caixin", "ibm-watson", "citeulike-t")  # those with text
VISITS = "ebnerd as visits"
ALL = (*LOGS, "ebnerd", VISITS)


def folder(name: str) -> Path:
    path = Path(os.environ.get("COHITS_DATA", ""), name)
    if not path.is_dir():
        raise SystemExit(f"set COHITS_DATA to the folder that holds {name}/articles.csv and {name}/views.csv")
    return path


def load(name: str) -> Graph:
    """Through ingest and a store, as a user's log would come."""
    source = folder(name.removesuffix(" as visits"))
    views = as_visits(pl.read_csv(source / "views.csv")) if name == VISITS else source / "views.csv"
    with TemporaryDirectory() as scratch, cohits.open(str(Path(scratch, "log.db"))) as site:
        site.ingest(articles=source / "articles.csv", views=views)
        return site.graph()


def as_visits(views: pl.DataFrame) -> pl.DataFrame:
    """A new reader after each pause, as a site without lasting cookies sees them. Times are Unix seconds."""
    visit = (pl.col("time").diff().fill_null(0) >= AWAY // SECOND).cum_sum().over("user_id")
    return views.sort("user_id", "time").with_columns(user_id=pl.format("{}-{}", "user_id", visit))
