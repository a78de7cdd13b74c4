import os
import time

import polars as pl
import pytest

import cohits
from cohits.errors import RefreshRunningError
from cohits.tasks.lists import Lists
from tests.support.logs import load_sample, planted, records, view

DAY = 86400


@pytest.mark.parametrize("name", ["x.csv", "x.tsv", "x.json", "x.jsonl", "x.parquet"])
def test_the_file_holds_the_stored_lists(site, tmp_path, name):
    load_sample(site)
    site.refresh(output=tmp_path / name, k=3)
    read = {"csv": pl.read_csv, "json": pl.read_json, "jsonl": pl.read_ndjson, "parquet": pl.read_parquet}
    frame = read.get(name[2:], lambda path: pl.read_csv(path, separator="\t"))(tmp_path / name)
    assert frame.columns == ["user_id", "rank", "article_id", "score"]
    assert len(frame) == 450
    assert frame.filter(user_id="reader-17").sort("rank")["article_id"].to_list() == site.stored("reader-17")


def test_an_id_stays_text_in_a_spreadsheet(site, tmp_path):
    site.ingest(views=[view("=1+1", "-x7"), view("007", "@SUM(A1)")])
    site.refresh(output=tmp_path / "x.csv")
    rows = [line.split(",")[:3] for line in (tmp_path / "x.csv").read_text().splitlines()[1:]]
    assert rows == [["007", "1", "-x7"], ["'=1+1", "1", "'@SUM(A1)"]]


def test_with_nothing_new_it_writes_nothing(site, tmp_path):
    load_sample(site)
    output = tmp_path / "x.csv"
    assert not site.refresh(output=output).skipped
    before = site.store.read.metadata(), output.stat().st_mtime_ns
    load_sample(site)
    assert site.refresh(output=output).skipped
    assert (site.store.read.metadata(), output.stat().st_mtime_ns) == before
    output.unlink()
    assert not site.refresh(output=output).skipped
    assert not site.refresh(output=output, k=5).skipped
    site.ingest(views=[view("u", "a1", 0)])
    assert not site.refresh(output=output, k=5).skipped


def test_an_article_whose_time_has_come_is_something_new(site, monkeypatch):
    site.ingest([{"article_id": "a"}, {"article_id": "b", "published": int(time.time()) + 3600}], [view("u", "a")])
    site.refresh()
    assert site.stored("u") == []
    monkeypatch.setattr("cohits.tasks.filters.now", lambda: int(time.time() + 7200) * 10**6)
    site.refresh()
    assert site.stored("u") == ["b"]


def test_it_covers_active_readers_and_removes_the_other_lists(site):
    site.ingest(views=[view("old", "a", 0), view("other", "b", 20 * DAY)])
    assert site.refresh().readers == 2
    site.ingest(views=[view("other", "c", 40 * DAY)])
    report = site.refresh()
    assert (report.readers, report.lists_removed, site.stored("old")) == (1, 1, [])
    assert "last 30 days" in str(report)
    site.refresh(all_readers=True)
    assert site.stored("old")


def test_a_file_alone(site, tmp_path):
    load_sample(site)
    site.refresh(output=tmp_path / "x.csv", file_only=True)
    assert (site.status().lists, len(pl.read_csv(tmp_path / "x.csv"))) == (0, 1500)


def test_views_beyond_the_bound_still_never_come_back(address):
    with cohits.open(address, max_views=3) as site:
        site.ingest(views=[view("u", "a", 0), view("v", "a", 1), view("v", "b", 2), view("u", "c", 3)])
        site.refresh()
        assert len(site.graph().articles) == 3
        assert site.stored("u") == ["b"]


def test_it_takes_what_is_new_in_a_folder_and_a_bad_file_holds_nothing_up(site, tmp_path):
    (inbox := tmp_path / "inbox").mkdir()
    (inbox / "1.csv").write_text("user_id,article_id\nu,a\nv,b\n")
    assert site.refresh(folder=inbox).readers == 2
    assert site.refresh(folder=inbox).skipped
    (inbox / "0.csv").write_text("user_id,article_id,time\nx,a,never\n")
    (inbox / "3.csv").write_text("who,what\nx,a\n")
    (inbox / "2.csv").write_text("user_id,article_id\nw,a\n")
    with pytest.raises(cohits.InputError, match=r"(?s)0\.csv.*3\.csv"):
        site.refresh(folder=inbox)
    assert site.stored("w") == ["b"]
    assert "0.csv" in site.status().last_refresh_error
    (inbox / "0.csv").unlink()
    (inbox / "3.csv").unlink()
    site.refresh(folder=inbox)
    assert site.status().last_refresh_error is None


def test_two_refreshes_never_overlap(site, address):
    load_sample(site)
    with site.store.refresh_lock(), cohits.open(address) as rival, pytest.raises(RefreshRunningError):
        rival.refresh()
    assert site.refresh().readers == 150


def test_a_failure_is_recorded_and_leaves_the_old_file(site, tmp_path, monkeypatch):
    load_sample(site)
    site.refresh(output=tmp_path / "x.csv")
    before = (tmp_path / "x.csv").read_bytes()
    monkeypatch.setattr(Lists, "top", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        site.refresh(output=tmp_path / "x.csv", k=3)
    assert (tmp_path / "x.csv").read_bytes() == before
    assert not [name for name in os.listdir(tmp_path) if name.endswith(".part")]
    assert site.status().last_refresh_error == "division by zero"


def test_what_is_hidden_or_forgotten_during_a_run_is_not_stored(site, monkeypatch):
    load_sample(site)
    first, top = site.recommend("reader-17", method="popular")[0].article_id, Lists.top

    def meanwhile(*arguments):
        site.hide(first)
        site.forget("reader-4")
        return top(*arguments)

    monkeypatch.setattr(Lists, "top", meanwhile)
    site.refresh(method="popular")
    assert len(site.stored("reader-17")) == 9
    assert site.stored("reader-4") == []


def test_staleness(site):
    load_sample(site)
    assert site.status().stale(max_list_age="1h") == ["no refresh has finished"]
    site.refresh()
    assert site.status().stale(max_list_age="0.001s") == []
    site.ingest(views=[view("u", "a1", 0)])
    time.sleep(0.01)
    assert len(site.status().stale(max_list_age="0.001s", max_view_age="1d")) == 2
    assert site.status().stale(max_list_age="1h", max_view_age="36500d") == []


def test_it_calibrates_at_first_and_after_growth_but_not_every_time(tmp_path):
    articles, views = records(planted(readers=1200))
    with cohits.open(tmp_path / "site.db") as site:
        site.ingest(articles, views[:3500])
        assert site.refresh().calibrated
        site.ingest(views=views[:3800])
        assert not site.refresh().calibrated
        site.ingest(views=views)
        assert site.refresh().calibrated
        assert site.refresh().skipped


def test_a_file_alone_satisfies_no_monitor_of_stored_lists(site, tmp_path):
    load_sample(site)
    alone = {"output": tmp_path / "x.csv", "file_only": True}
    site.refresh(**alone)
    assert site.status().stale(max_list_age="1h") == ["no refresh has finished"]
    site.refresh()
    assert site.refresh(**alone).skipped
    assert site.refresh().skipped
    site.ingest(views=[view("u", "a1", 0)])
    assert not site.refresh(**alone).skipped
    assert site.status().stale(max_list_age="0.001s")


def test_what_is_read_after_a_refresh_leaves_the_stored_list(site, request):
    load_sample(site)
    site.refresh()
    before, others = site.stored("reader-17"), site.stored("reader-4")
    [url] = [one.url for one in site.store.read.articles([before[3]])]
    site.ingest(views=[view("reader-17", before[0]), {"user_id": "reader-17", "url": url}])
    assert (site.stored("reader-17"), site.stored("reader-4")) == (before[1:3] + before[4:], others)
    if "://" in site.store.name:
        edges = "MATCH (:User {id: 'reader-17'})-[r:RECOMMENDED]->(a) WITH a ORDER BY r.rank RETURN collect(a.id)"
        assert request.getfixturevalue("neo4j").query(edges) == [[site.stored("reader-17")]]


@pytest.mark.parametrize("gap", [False, True])
def test_what_is_read_during_a_run_is_not_stored(site, monkeypatch, gap):
    load_sample(site)
    first, top = site.recommend("reader-17", method="popular")[0].article_id, Lists.top

    def meanwhile(*arguments):
        site.ingest(views=[view("reader-17", first)])
        if gap:  # an erasure clears the record of changes
            site.forget("reader-4")
        return top(*arguments)

    monkeypatch.setattr(Lists, "top", meanwhile)
    site.refresh(method="popular")
    assert (len(site.stored("reader-17")), first in site.stored("reader-17")) == (9, False)
