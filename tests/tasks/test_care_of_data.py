import time

import pytest

import cohits
from cohits.graph.writing.articles import put_articles
from cohits.graph.writing.edit import edit
from cohits.ingest.records import Article
from tests.support.logs import START, contents, ids, load_sample, planted, records, view

SECRET = "a-reader-who-asked-to-go"
LOG_LINE = '{} - - [17/May/2015:10:05:03 +0000] "GET /story HTTP/1.1" 200 9 "-" "Mozilla/5.0 Firefox/115.0"\n'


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
    with pytest.raises(cohits.InputError, match="--address"):
        site.forget("198.18.0.2")
    assert site.forget(address="198.18.0.2") == 1
    site.ingest(views=tmp_path / "access.log")
    assert site.status().readers == 1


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


def test_a_backup_moves_everything_from_the_embedded_store(site, tmp_path):
    backup = tmp_path / "backup.jsonl.gz"
    with cohits.open(tmp_path / "old.db") as old:
        load_sample(old)
        edit(old.store, put_articles, [Article("a2", withdrawn=True)], {})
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
    marker = site.store.read.marker()
    site.ingest(backup=backup)
    assert site.store.read.marker() == marker
    assert load_sample(site).views_added == 0
    assert not {"a1", "a2"} & set(ids(site.recommend(k=50)))


@pytest.mark.parametrize(
    "spoil", [lambda lines: lines[:-1], lambda lines: [*lines[:60], b'{"reader": 1}', *lines[60:]]]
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
        with pytest.raises(cohits.InputError, match="--backup"):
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
