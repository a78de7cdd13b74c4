import json
import signal
import subprocess
import sys
import tempfile
import zipfile

import polars as pl
import pytest

import cohits
from cohits.cli import main
from cohits.tasks.lists import Lists
from tests.support.logs import LOG_LINE, load_sample, planted, records, view

SECRET = "a-reader-who-asked-to-go@example.org"


def holding(folder):
    """The files that have the id, looked for in what they unpack to as well."""

    def contents(path):
        yield path.read_bytes()
        if path.suffix == ".parquet":
            yield pl.read_parquet(path).write_csv().encode()
        elif zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                yield from map(archive.read, archive.namelist())

    files = (path for path in folder.rglob("*") if path.is_file())
    return sorted(path.name for path in files if any(SECRET[:20].encode() in one for one in contents(path)))


def test_a_forgotten_reader_never_comes_back(site):
    load_sample(site)
    site.refresh()
    assert (site.forget("reader-17"), site.forget("reader-17")) == (1, 0)
    assert load_sample(site).left_out["of forgotten readers"] == 2
    assert site.stored("reader-17") == []
    assert site.recommend("reader-17").basis == "trending"
    assert "reader-17" not in site.graph().readers


def test_a_forgotten_id_is_in_no_file_even_with_the_store_open_elsewhere(tmp_path):
    articles, views = records(planted(readers=3000, timed=True))
    views += [view(SECRET, one["article_id"], 1) for one in articles[:40]]
    with cohits.open(tmp_path / "site.db") as site, cohits.open(tmp_path / "site.db") as other:
        for part in range(5):
            site.ingest(articles, views[part::5])
        site.refresh(method="popular")
        site.ingest(views=[view(SECRET, "a0050", 2)])
        other.graph()
        assert SECRET.encode() in site.store.cache_file.read_bytes()
        site.forget(SECRET)
        other.snapshots.save()
        assert [path.name for path in tmp_path.iterdir() if SECRET.encode() in path.read_bytes()] == []


def test_a_forgotten_id_is_in_no_property_on_neo4j(neo4j):
    with cohits.open(neo4j.uri) as site:
        site.ingest(views=[view(SECRET, "a"), view("u", "b")])
        site.refresh()
        site.forget(SECRET)
    assert SECRET not in str(neo4j.query("MATCH (n) RETURN properties(n)"))
    assert not site.store.cache_file.exists()


def test_forgetting_by_address(site, tmp_path):
    (tmp_path / "access.log").write_text(LOG_LINE.format("198.18.0.2") + LOG_LINE.format("198.18.0.3"))
    site.ingest(views=tmp_path / "access.log")
    assert not any("198.18" in user for user in site.graph().readers)
    with pytest.raises(cohits.InputError, match="address="):
        site.forget("198.18.0.2")
    assert site.forget(address="198.18.0.2") == 1
    site.ingest(views=tmp_path / "access.log")
    assert site.status().readers == 1


def test_after_every_feature_the_id_is_in_nothing_that_cohits_wrote(
    address, request, tmp_path, tmp_path_factory, monkeypatch
):
    inbox = tmp_path_factory.mktemp("inbox")  # the user's own files are elsewhere
    for name in ("cache", "temp"):
        (tmp_path / name).mkdir()
    monkeypatch.setenv("COHITS_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("TMPDIR", str(tmp_path / "temp"))
    monkeypatch.setattr(tempfile, "tempdir", None)
    monkeypatch.chdir(tmp_path)

    def cli(*arguments):
        return main([*map(str, arguments), "--store", address])

    header = "user_id,article_id,time\n"
    (inbox / "good.csv").write_text(f"{header}{SECRET},a1,1749000000\n{SECRET},/profile/{SECRET},1749000001\n")
    (inbox / "bad.csv").write_text(
        f"{header}{SECRET},a2,soon\nkept,a2,soon\n1749000000,a3,{SECRET}\nx,y,z,{SECRET},z\n"
    )
    (inbox / "ahead.csv").write_text(f"{header}{SECRET},a2,2999-01-01\n")
    (inbox / f"{SECRET}.csv").write_text(f"{SECRET},a2,1749000000\nbob,a2,1749000000\n")
    (inbox / "unended.csv").write_text(f"{header}{SECRET},a5,1749000000")
    with cohits.open(address) as site:
        site.ingest(*records(planted(readers=600, timed=True)))
        load_sample(site)
        assert cli("ingest", "--views", inbox / "bad.csv", "--bad-rows", "once.csv") == 0
        for suffix in ("csv", "tsv", "json", "jsonl", "parquet"):
            assert cli("refresh", "--all", "--from", inbox, "--bad-rows", "bad.csv", "--output", f"lists.{suffix}") == 2
        for command in (["recommend", SECRET, "--explain"], ["similar", "--user", SECRET], ["hide", "a1"], ["status"]):
            assert cli(*command) == 0
        assert cli("evaluate", "--method", "popular", "--save", "--report", "report") == 0
        killed = """import os, sys, pathlib, cohits.files, cohits.scratch
with cohits.scratch.Scratch() as scratch, cohits.files.replacing(pathlib.Path("lists.csv")) as draft:
    scratch.new_path().write_text(sys.argv[1]), draft.write(sys.argv[1].encode()), draft.flush()
    os.kill(os.getpid(), 9)"""
        assert subprocess.run([sys.executable, "-c", killed, SECRET]).returncode == -signal.SIGKILL
        site.graph()
        assert len(holding(tmp_path)) >= 10
        readers = {"lists.parquet": pl.read_parquet, "lists.json": pl.read_json, "lists.csv": pl.read_csv}
        others = {name: read(name).filter(pl.col("user_id") != SECRET) for name, read in readers.items()}

        assert cli("forget", SECRET) == 0
        assert holding(tmp_path) == []
        assert all(read(name).equals(others[name]) for name, read in readers.items())
        assert "kept,a2,soon" in (tmp_path / "bad.csv").read_text()

        (inbox / "bad.csv").touch()  # the same files come again
        assert cli("refresh", "--from", inbox, "--bad-rows", "bad.csv", "--output", "lists.csv") == 2
        assert "no column" in site.status().last_refresh_error
    assert holding(tmp_path) == []
    if "://" in address:
        assert SECRET[:20] not in str(request.getfixturevalue("neo4j").query("MATCH (n) RETURN properties(n)"))


def test_the_cache_of_a_store_that_was_reloaded_goes_and_another_sites_stays(neo4j, tmp_path, monkeypatch):
    monkeypatch.setenv("COHITS_CACHE", str(cache := tmp_path / "cache"))
    with cohits.open(neo4j.uri) as old:
        old.ingest(views=[view(SECRET, "a"), view("u", "a")])
        old.graph()
        old.export(tmp_path / "backup.jsonl")
    neo4j.clear()
    with cohits.open(neo4j.uri) as new, cohits.open(neo4j.uri, label_prefix="Other") as other:
        load_sample(other)
        other.graph()
        new.ingest(backup=tmp_path / "backup.jsonl")
        assert holding(cache) == [old.store.cache_file.name]
        new.forget(SECRET)
        assert list(cache.iterdir()) == [other.store.cache_file]


def test_a_reader_who_is_forgotten_during_a_refresh_is_not_in_its_file(site, tmp_path, monkeypatch):
    site.ingest(views=[view(SECRET, "a"), view("u", "b")])
    top = Lists.top
    monkeypatch.setattr(Lists, "top", lambda *arguments: (site.forget(SECRET), top(*arguments))[1])
    site.refresh(method="popular", output=tmp_path / "lists.jsonl")
    assert [json.loads(line)["user_id"] for line in (tmp_path / "lists.jsonl").open()] == ["u"]


def test_a_file_that_is_no_longer_ours_is_left_alone(site, tmp_path):
    site.ingest(views=[view(SECRET, "a"), view("u", "b")])
    site.refresh(output=(path := tmp_path / "lists.csv"))
    path.write_text(text := f"user_id,note\n{SECRET},mine\n")
    site.forget(SECRET)
    assert path.read_text() == text
