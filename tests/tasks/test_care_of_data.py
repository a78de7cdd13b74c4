"""Deleting views: by range, and by age."""

import io
import time
from datetime import timedelta

import pytest

import cohits
from cohits.cli import main
from cohits.times import duration
from tests.support.logs import START, contents, load_sample, view


def test_a_bad_load_can_be_undone(site):
    site.ingest(views=[view("u", "a", 0), view("u", "a", 30), view("v", "b", 5), view("v", "a")])
    before = contents(site.graph())
    site.ingest(views=[view("u", "a", 10), view("u", "b", 15), view("w", "junk", 19), view("v", "a", 11)])
    assert site.remove_views(str(START + 10), str(START + 30)) == (4, 1)
    assert contents(site.graph()) == before


def test_retention_drops_old_views_now_and_at_later_loads(site):
    recent = int(time.time()) - START - 3600
    views = [view("old", "a", 0), view("u", "a", 0), view("u", "a", recent), view("undated", "a")]
    site.ingest(views=views)
    assert site.retain("90d") == (2, 1)
    assert site.ingest(views=views).left_out["past the retention period"] == 2
    assert site.graph().readers == ["u", "undated"]


def test_each_refresh_applies_retention(site, monkeypatch):
    site.ingest(views=[view("u", "a", int(time.time()) - START - 3600), view("undated", "b")])
    site.retain("2d")
    monkeypatch.setattr("cohits.graph.writing.settings.now", lambda: int(time.time() + 5 * 86400) * 10**6)
    site.refresh()
    assert site.graph().readers == ["undated"]


@pytest.mark.parametrize("period", ["6M", "1.5 M", "15m", "23h", timedelta(hours=1), 0])
def test_a_retention_that_would_empty_the_log_is_refused(site, period):
    load_sample(site)
    with pytest.raises(cohits.InputError):
        site.retain(period)
    assert (site.status().views, site.status().retention) == (755, None)


def test_a_capital_m_is_no_duration():
    assert (duration("15m"), duration("2H")) == (15 * 60 * 10**6, 2 * 3600 * 10**6)
    with pytest.raises(cohits.InputError, match="months or minutes"):
        duration("15M")


def test_every_command_that_deletes_has_a_dry_run(site, address, tmp_path, capsys, monkeypatch):
    def state():
        site.export(file := io.BytesIO())
        return file.getvalue(), site.store.read.metadata(), site.stored("reader-17"), site.store.read.seen_files()

    with cohits.open(tmp_path / "other.db") as other:
        other.forget("reader-17")
        other.export(tmp_path / "backup.jsonl")
    (inbox := tmp_path / "inbox").mkdir()
    (inbox / "new.csv").write_text("user_id,article_id\nu,a1\n")
    load_sample(site)
    site.refresh()
    site.retain("36500d")
    before = state()
    for command, said in {
        "forget reader-17 nobody": "Would delete 1 of 2 readers",
        "prune --retain 1d": "Would delete 755 views, and 150 readers",
        "prune --from 2000-01-01": "Would delete 755 views, and 150 readers",
        "hide a1": "Would hide: a1",
        f"ingest --backup {tmp_path / 'backup.jsonl'}": "Would delete 1 readers",
        f"refresh --active 1s --from {inbox} --output {tmp_path / 'lists.csv'}": "remove 149 old lists, and refresh 1",
    }.items():
        assert main([*command.split(), "--dry-run", "--store", address]) == 0
        assert said in capsys.readouterr().out
    monkeypatch.setattr("cohits.graph.writing.settings.now", lambda: int(time.time() + 40_000 * 86400) * 10**6)
    assert site.refresh(dry_run=True).views_deleted == 755
    assert state() == before
    assert not (tmp_path / "lists.csv").exists()
