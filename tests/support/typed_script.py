"""A user's script. test_install.py checks it with mypy against the installed wheel, and runs it."""

import sys
from datetime import timedelta
from pathlib import Path
from typing import assert_type

import polars as pl

import cohits


def main(site: cohits.Site, sample: Path) -> None:
    report = site.ingest(sample / "articles.csv", pl.read_csv(sample / "views.csv"), timezone="Asia/Tokyo")
    assert_type(report.views_added, int)
    site.ingest(views=[{"user_id": 1, "article_id": "a1"}], columns={"time": ""})
    items = site.recommend("reader-17", k=3, category=["space"], max_age=timedelta(days=9000), explain=True)
    assert_type(items, cohits.Recommendations)
    assert_type(items[0].reasons[0], cohits.Why)
    assert_type(site.recommend_many(["reader-17", 1]).to_polars(), pl.DataFrame)
    assert_type(site.similar_readers("reader-17", by="text")[0].user_id, str)
    assert_type(site.subgraph(read="a1").readable(), cohits.Subgraph)
    assert_type(site.refresh(active="7d"), cohits.RefreshReport)
    assert_type(site.status().lists, int)
    assert_type(site.retain("90d", dry_run=True).views, int)
    site.configure("cohits", seeds=5)
    evaluation = site.evaluate(protocol="cold", methods=["content", "popular"], readers=None)
    assert_type(evaluation.rows[0].metrics["nDCG@10"], cohits.Estimate)


def mistakes(site: cohits.Site) -> None:
    site.configure("cohits", seeds=2.5)  # type: ignore[arg-type]
    site.refresh(max_age="1d")  # type: ignore[call-arg]
    site.similar("a1", by="colour")  # type: ignore[arg-type]
    print(site.recommend("reader-17")[0].headline)  # type: ignore[attr-defined]
    print(cohits.Sight)  # type: ignore[attr-defined]


if __name__ == "__main__":
    with cohits.open("typed.db") as opened:
        main(opened, Path(sys.argv[1]))
    print("typed")
