import gzip
import json
import time
import tracemalloc

import pytest

import cohits
from tests.support.logs import LOG_LINE, START, contents, ids, load_sample, view


def test_a_backup_moves_everything_from_the_embedded_store(site, tmp_path):
    backup = tmp_path / "backup.jsonl.gz"
    with cohits.open(tmp_path / "old.db") as old:
        load_sample(old)
        old.ingest([{"article_id": "a2", "withdrawn": True}])
        old.ingest(views=[view("u", "unknown"), view("u", "unknown")])
        old.hide(["a1", "unknown"])
        old.forget("reader-17")
        old.configure("cohits", mu=0.5)
        old.retain("36500d")
        old.export(backup)
        site.ingest(views=[view("reader-17", "a3", 0)])
        site.ingest(backup=backup)
        assert contents(site.graph()) == contents(old.graph())
        assert site.recommend("reader-4", method="cohits") == old.recommend("reader-4", method="cohits")
        assert site.status().retention == old.status().retention
    metadata = site.store.read.metadata()
    site.ingest(backup=backup)
    assert site.store.read.metadata() == metadata
    assert load_sample(site).views_added == 0
    assert not {"a1", "a2"} & set(ids(site.recommend(k=50)))


@pytest.mark.parametrize(
    "spoil",
    [
        lambda lines: lines[:-1],
        lambda lines: lines[1:],
        lambda lines: [*lines[:60], b'{"reader": 1}', *lines[60:]],
        lambda lines: [*lines[:60], *lines[61:]],
        lambda lines: [*lines[:60], lines[59], *lines[61:]],
        lambda lines: [line.replace(b"Moon", b"Noon") for line in lines],
        lambda lines: [*lines[:60], b"\xff" + lines[60], *lines[61:]],
        lambda lines: [*lines[:60], b"[" * 100_000, *lines[61:]],
        lambda lines: lines * 2,
        lambda lines: [b'{"cohits":2,"settings":{"retention":"7d"}}', b'{"end":1}'],
        lambda lines: [b'{"cohits":2,"settings":{"methods":{"cohits":{"mu":"x"}}}}', b'{"end":1}'],
        lambda lines: [b'{"cohits":3}', b'{"end":1}'],
    ],
)
def test_a_damaged_backup_is_refused_whole(tmp_path, spoil):
    with cohits.open(tmp_path / "old.db") as old, cohits.open(tmp_path / "new.db") as new:
        load_sample(old)
        old.export(path := tmp_path / "backup.jsonl")
        path.write_bytes(b"\n".join(spoil(path.read_bytes().splitlines())))
        with pytest.raises(cohits.InputError, match=r"line \d+"):
            new.ingest(backup=path)
        assert new.status().articles == 0


def test_an_export_replaces_only_an_earlier_backup(tmp_path):
    with cohits.open(tmp_path / "site.db") as site:
        load_sample(site)
        for _ in range(2):
            site.export(tmp_path / "backup.jsonl.gz")
        for target in (tmp_path / "site.db", tmp_path, tmp_path / "nowhere/backup.jsonl"):
            with pytest.raises(cohits.InputError):
                site.export(target)
        with pytest.raises(cohits.InputError, match="backup="):
            site.ingest(views=tmp_path / "backup.jsonl.gz")
        assert site.status().views == 755


def test_a_restored_store_refuses_another_key(tmp_path):
    (log := tmp_path / "access.log").write_text(LOG_LINE.format("198.18.0.2"))
    with cohits.open(tmp_path / "old.db") as old, cohits.open(tmp_path / "new.db") as new:
        old.ingest(views=log)
        old.export(tmp_path / "backup.jsonl")
        new.ingest(backup=tmp_path / "backup.jsonl")
        for attempt in (lambda: new.ingest(views=log), lambda: new.forget(address="198.18.0.2")):
            with pytest.raises(cohits.InputError, match="not the key"):
                attempt()
        assert new.ingest(views=log, key_file=old.store.key_file).views_known == 1
        assert new.ingest(views=log, new_key=True).readers_added == 1


def test_any_damage_to_a_compressed_backup_is_refused_or_harmless(tmp_path):
    with cohits.open(tmp_path / "site.db") as site:
        load_sample(site)
        site.export(path := tmp_path / "backup.jsonl.gz")
        whole, refused = path.read_bytes(), 0
        for at in range(0, len(whole), len(whole) // 60):
            for damaged in (whole[:at], whole[:at] + bytes([whole[at] ^ 0x55]) + whole[at + 1 :]):
                path.write_bytes(damaged)
                try:
                    assert site.ingest(backup=path, dry_run=True).views_added == 755
                except cohits.InputError as error:
                    refused += str(path) in str(error)
        assert refused > 110


def test_a_backup_survives_an_editor_and_a_new_name(tmp_path):
    with cohits.open(tmp_path / "site.db") as site:
        load_sample(site)
        site.export(path := tmp_path / "backup.jsonl")
        path.write_bytes(gzip.compress(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n\r\n")))
        assert site.ingest(backup=path).views_known == 755


@pytest.mark.parametrize(
    ("start", "filler", "megabytes", "cause"),
    [
        (b'{"forgotten":[', b'"a",', 70, "unpacks to more"),
        (b"", b"\n" * 3 + b" " * 4093, 70, "unpacks to more"),
        (b'{"reader":"u","views":{"a":[[', b"1,", 40, "limit of"),
        (b'{"forgotten":[', b'"a",', 8, "at most 1000"),
    ],
)
def test_a_small_backup_cannot_take_much_memory(tmp_path, start, filler, megabytes, cause):
    line = start + filler * (megabytes * 2**20 // len(filler)) + b'"a"]}\n'
    (path := tmp_path / "bomb.gz").write_bytes(gzip.compress(b'{"cohits":1}\n' + line, 6))
    with cohits.open(tmp_path / "site.db") as site, pytest.raises(cohits.InputError, match=cause):
        tracemalloc.start()
        try:
            site.ingest(backup=path)
        finally:
            peak = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
    assert peak < 250 * 2**20


def test_a_reader_of_very_many_articles_takes_several_lines(site, tmp_path, monkeypatch):
    monkeypatch.setattr("cohits.tasks.backup.export._TIMES_A_LINE", 10)
    site.ingest(views=[view("u", f"a{at}", at) for at in range(20)])
    site.export(path := tmp_path / "backup.jsonl")
    assert [len(line["views"]) for line in map(json.loads, path.open()) if "reader" in line] == [5] * 4
    with cohits.open(tmp_path / "copy.db") as copy:
        copy.ingest(backup=path)
        assert contents(copy.graph()) == contents(site.graph())


@pytest.mark.parametrize(("own", "views"), [("365d", True), (None, True), ("365d", False), ("forever", False)])
def test_a_backup_never_overrules_the_stores_settings(site, tmp_path, own, views):
    with cohits.open(tmp_path / "old.db") as old:
        old.retain("7d")
        old.configure("cohits", mu=0.5, lam=0.5)
        old.export(tmp_path / "old.jsonl")
    month_old = [view("u", "a", int(time.time()) - START - 30 * 86400)]
    site.configure("cohits", mu=0.3)
    if own:
        site.retain(own)
    site.ingest(views=month_old * views)
    assert "7 days is not taken over" in str(site.ingest(backup=tmp_path / "old.jsonl"))
    site.ingest(views=month_old * (not views))
    site.refresh()
    assert site.status().views == 1
    assert json.loads(site.store.read.metadata().settings)["methods"] == {"cohits": {"mu": 0.3, "lam": 0.5}}
