"""The embedded store's file: deleted, replaced, overwritten or read-only."""

import json
import shutil
import sqlite3
import subprocess
from contextlib import closing

import pytest

import cohits
from cohits.graph.writing.edit import edit
from tests.support.logs import COMMAND, load_sample, run, unprivileged, view


@pytest.fixture
def other(tmp_path):
    with cohits.open(tmp_path / "other.db") as site:
        site.ingest(views=[view("other", "b")])
    return tmp_path / "other.db"


@pytest.fixture
def running(tmp_path):
    """It has writes that are still only in the log."""
    with cohits.open(tmp_path / "site.db") as site:
        load_sample(site)
        site.recommend("reader-17")
        yield site


def readers(path):
    with closing(sqlite3.connect(path)) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        return [user for (user,) in db.execute("SELECT id FROM users")]


@pytest.mark.parametrize("pattern", ["site.db", "site.db*"])
def test_a_deleted_store_fails_until_there_is_another(running, tmp_path, pattern):
    for file in tmp_path.glob(pattern):
        file.unlink()
    for attempt in (running.status, lambda: running.ingest(views=[view("lost", "a")])):
        with pytest.raises(cohits.StoreUnavailableError, match="deleted or replaced"):
            attempt()
    assert not (tmp_path / "site.db").exists()
    (tmp_path / "v.csv").write_text("user_id,article_id\nnew,b\n")
    assert run("ingest", "--views", tmp_path / "v.csv", "--store", tmp_path / "site.db").returncode == 0
    running.ingest(views=[view("late", "b")])
    assert running.graph().readers == readers(tmp_path / "site.db") == ["late", "new"]


@pytest.mark.parametrize("first", ["itself", "another process", "its close"])
def test_the_old_log_never_reaches_the_file_that_was_moved_in(running, other, tmp_path, first):
    path = other.replace(tmp_path / "site.db")
    if first == "another process":
        assert json.loads(run("status", "--store", path, "--format", "json").stdout)["readers"] == 1
    if first != "its close":
        running.ingest(views=[view("late", "b")])
    running.close()
    assert readers(path) == ["late", "other"][first == "its close" :]


@pytest.mark.parametrize("how", ["backup API", "rename"])
def test_an_earlier_copy_takes_a_live_stores_place(running, tmp_path, how):
    with closing(sqlite3.connect(tmp_path / "site.db")) as db:
        db.execute("VACUUM INTO ?", [str(tmp_path / "copy.db")])
    running.ingest(views=[view("after the copy", f"a{at}") for at in range(9)])
    running.store.scrub()
    running.graph()
    if how == "rename":
        (tmp_path / "copy.db").replace(tmp_path / "site.db")
    else:
        with (
            closing(sqlite3.connect(tmp_path / "copy.db")) as copy,
            closing(sqlite3.connect(tmp_path / "site.db")) as db,
        ):
            copy.backup(db)
            db.execute("PRAGMA wal_checkpoint")
    running.ingest(views=[view("late", "a1")])
    assert running.graph().readers == sorted(readers(tmp_path / "site.db"))
    assert (running.status().readers, running.store.read.rows("PRAGMA journal_mode")) == (151, [("wal",)])


def test_a_store_that_is_moved_away_keeps_what_was_acknowledged(running, other, tmp_path):
    (tmp_path / "site.db").rename(tmp_path / "kept.db")
    other.rename(tmp_path / "site.db")
    assert running.status().readers == 1
    assert len(readers(tmp_path / "kept.db")) == 150


def test_a_store_that_is_moved_away_and_back_goes_on(running, tmp_path):
    (tmp_path / "site.db").rename(tmp_path / "away.db")
    with pytest.raises(cohits.StoreUnavailableError):
        running.status()
    (tmp_path / "away.db").rename(tmp_path / "site.db")
    running.ingest(views=[view("late", "a1")])
    assert "151" in run("status", "--store", tmp_path / "site.db").stdout


@pytest.mark.parametrize("pattern", ["*-wal", "*-shm", "site.db-*"])
def test_a_deleted_log_stops_the_process_and_loses_nothing(running, tmp_path, pattern):
    for file in tmp_path.glob(pattern):
        file.unlink()
    with pytest.raises(cohits.StoreError, match="part of the store"):
        running.ingest(views=[view("lost", "a1")])
    running.close()
    assert len(readers(tmp_path / "site.db")) == 150


def test_a_link_that_is_pointed_elsewhere_is_followed(running, other, tmp_path):
    (link := tmp_path / "current.db").symlink_to("site.db")
    with cohits.open(link) as site:
        assert site.status().readers == 150
        link.unlink()
        link.symlink_to(other)
        assert site.graph().readers == ["other"]
    assert running.status().readers == 150


def test_a_task_is_never_split_between_two_stores(running, other, tmp_path):
    with pytest.raises(cohits.StoreUnavailableError):
        edit(running.store, lambda _: other.replace(tmp_path / "site.db"))


def test_a_copy_over_the_live_file_is_noticed(running, other, tmp_path):
    shutil.copyfile(other, tmp_path / "site.db")
    with pytest.raises(cohits.StoreError, match="copied over"):
        running.ingest(views=[view("lost", "a1")])


def test_checkpoints_and_rewrites_by_others_are_no_replacement(running, tmp_path):
    with cohits.open(tmp_path / "site.db") as second:
        for number in range(5):
            second.forget(f"reader-{number + 1}")
            running.ingest(views=[view(f"new-{number}", "a1")])
    assert running.status().readers == 150


@pytest.mark.parametrize("state", ["closed", "live", "a log without its index"])
def test_a_store_in_a_read_only_folder_can_be_read_and_exported(running, tmp_path, state):
    running.export(tmp_path / "expected.jsonl")
    (folder := tmp_path / "read only?").mkdir()
    if state == "closed":
        running.close()
    for name in ("site.db", "site.db-wal")[: 1 + (state != "closed")]:
        shutil.copy(tmp_path / name, folder)
    owner = cohits.open(folder / "site.db") if state == "live" else None
    before = sorted(folder.iterdir())
    for path in (*before, folder):
        path.chmod(0o555)

    def call(*arguments):
        return subprocess.run(unprivileged(*COMMAND, *arguments, "--store", folder / "site.db"), capture_output=True)

    try:
        assert call("export").stdout == (tmp_path / "expected.jsonl").read_bytes()
        assert len(json.loads(call("recommend", "reader-17", "--format", "json").stdout)) == 10
        for command in (["hide", "a1"], ["refresh"]):
            refused = call(*command)
            assert (refused.returncode, b"read-only" in refused.stderr) == (1, True)
        assert sorted(folder.iterdir()) == before
    finally:
        folder.chmod(0o755)
        if owner:
            owner.close()


def test_an_old_sqlite_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 31, 1))
    with pytest.raises(cohits.StoreError, match=r"SQLite 3\.32"):
        cohits.open(tmp_path / "site.db")
