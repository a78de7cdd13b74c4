"""No old or misdated source brings back, or keeps, a withdrawn article."""

import os
import random
import time

import pytest

import cohits
from tests.support.logs import ids, run, view

HOUR, DAY = 3600, 86400


def at(seconds, zone="Z"):
    return time.strftime("%FT%T", time.gmtime(time.time() + seconds)) + zone


def load(site, status=None, edited=None, **more):
    given = {"article_id": "a", "status": status, "edited": edited, **more}
    return site.ingest(articles=[{name: value for name, value in given.items() if value is not None}])


def live(site):
    return "a" in ids(site.recommend())


def dated_file(path, text, seconds):
    path.write_text(text)
    os.utime(path, (time.time() + seconds,) * 2)
    return path


@pytest.fixture
def later(monkeypatch):
    def move(seconds):
        real = time.time_ns
        monkeypatch.setattr(time, "time_ns", lambda: real() + seconds * 10**9)

    return move


@pytest.mark.parametrize("edit", [5 * 60, 9 * HOUR, 9_000 * DAY])
@pytest.mark.parametrize("withdrawal", [None, 0, -2 * DAY])
def test_an_edit_in_the_future_neither_keeps_nor_brings_back(site, later, edit, withdrawal):
    misdated = at(edit, "")
    assert load(site, "publish", misdated).edits_misdated == (edit > 600)
    assert load(site, "trash", None if withdrawal is None else at(withdrawal)).articles_withdrawn == 1
    for seconds in (0, 10 * HOUR):
        later(seconds)
        load(site, "publish", misdated)
        assert not live(site)
    load(site, "publish", at(10 * HOUR))
    assert live(site)


def test_an_edit_in_the_future_blocks_no_correction(site, later):
    misdated = at(9 * HOUR)
    load(site, edited=misdated, title="Libel")
    load(site, edited=at(-60), title="Corrected")
    later(10 * HOUR)
    load(site, edited=misdated, title="Libel")
    assert site.recommend()[0].title == "Corrected"


def test_a_source_that_is_always_ahead_keeps_its_own_order(site):
    rows = [("draft", at(8 * HOUR), "One"), ("publish", at(8.5 * HOUR), "Two"), ("publish", at(9 * HOUR), "Three")]
    for status, edited, title in [rows[0], rows[2], rows[1], *rows]:
        load(site, status, edited, title=title)
    assert [one.title for one in site.recommend()] == ["Three"]
    load(site, "trash", at(9.1 * HOUR))
    assert not live(site)


def test_a_misdated_file_is_known_by_its_own_time_when_loaded_late(site, tmp_path):
    load(site, "publish", at(-DAY))
    load(site, "trash", at(-10 * HOUR))
    site.ingest(dated_file(tmp_path / "a.csv", f"id,status,edited\na,publish,{at(-2 * HOUR, '')}", -11 * HOUR))
    assert not live(site)


def test_a_misdated_row_does_not_overrule_a_withdrawal_in_the_same_load(site):
    load(site, "publish")
    rows = [{"id": "a", "status": "trash", "edited": at(0)}, {"id": "a", "status": "publish", "edited": at(9 * HOUR)}]
    for order in (rows, rows[::-1]):
        site.ingest(order)
        assert not live(site)


@pytest.mark.parametrize(
    ("withdrawal", "counts"),
    [(at(-5 * HOUR, ""), True), (at(-HOUR)[:10], True), (at(-5 * HOUR), False), (at(-2 * DAY, ""), False)],
)
def test_a_withdrawal_is_passed_over_only_if_it_is_clearly_older(site, withdrawal, counts):
    load(site, "publish", at(-HOUR))
    load(site, "trash", withdrawal)
    assert live(site) != counts


def test_a_withdrawal_that_leaves_the_edit_time_alone(site):
    load(site, "publish", edited := at(-HOUR))
    load(site, title="By hand")
    load(site, "trash", edited)
    load(site, "publish", edited)
    assert not live(site)
    load(site, "publish")
    assert live(site)


def test_a_withdrawal_that_comes_first_holds_against_an_older_export(site):
    load(site, "deleted", at(-HOUR))
    assert (site.status().articles, site.status().uncatalogued) == (0, 0)
    assert load(site, "publish", at(-DAY)).left_out == {"withdrawn, and not clearly published since": 1}
    site.ingest(views=[view("u", "a")])
    assert not live(site)


@pytest.mark.parametrize("edited", [None, "2024-03-17"])
def test_an_embargo_can_end_without_an_edit(site, tmp_path, edited):
    files = [
        dated_file(tmp_path / f"{day}.csv", f"id,status,edited\na,{status},{edited or ''}", (day - 3) * DAY)
        for day, status in enumerate(["embargoed", "published"])
    ]
    for load_these in (*files, *files, tmp_path):
        site.ingest(load_these)
    assert live(site)


def test_an_undated_export_is_as_old_as_its_file(site, address, tmp_path):
    export = dated_file(tmp_path / "a.csv", "id,status\na,publish", -HOUR)
    site.ingest(export)
    load(site, "trash")
    site.ingest(export)
    with export.open() as redirected:
        assert run("ingest", "--articles", "-", "--store", address, stdin=redirected).returncode == 0
    assert not live(site)
    assert site.ingest(dated_file(export, "id,status\na,publish", 1)).brought_back == ["a"]
    assert live(site)


def test_a_site_without_a_catalogue_can_withdraw(site):
    site.ingest(views=[view("u", "a"), view("u", "b"), view("u", "/c")])
    site.ingest([{"id": one, "url": f"https://news.example/{one}/", "status": "draft"} for one in "acd"])
    site.ingest(views=[view("u", "/d")])
    assert ids(site.recommend()) == ["b"]


def test_a_url_alone_withdraws_and_brings_back(site):
    load(site, "publish", at(-DAY), url="https://news.example/story/")
    by_url = {"url": "http://news.example/story?utm_source=x"}
    assert site.ingest([by_url | {"url": "/story/2", "withdrawn": True}]).articles_withdrawn == 0
    assert site.ingest([by_url | {"withdrawn": True}]).articles_withdrawn == 1
    site.ingest([by_url | {"withdrawn": False, "edited": at(-DAY)}])
    assert site.recommend() == []
    site.ingest([by_url | {"withdrawn": False}])
    assert ids(site.recommend()) == ["a"]


@pytest.mark.parametrize("edited", [None, at(-DAY), at(9 * HOUR)])
@pytest.mark.parametrize("withdrawal", [None, at(-60)])
@pytest.mark.parametrize("known", [True, False])
def test_an_older_backup_brings_nothing_back(site, tmp_path, edited, withdrawal, known):
    with cohits.open(tmp_path / "old.db") as old:
        load(old, "publish", edited)
        old.export(tmp_path / "old.jsonl")
    if known:
        site.ingest(backup=tmp_path / "old.jsonl")
    load(site, "trash", withdrawal)
    site.export(tmp_path / "new.jsonl")
    site.ingest(backup=tmp_path / "old.jsonl")
    assert not live(site)
    for order in (("old", "new"), ("new", "old")):
        with cohits.open(tmp_path / f"{order[0]}-first.db") as copy:
            for name in order:
                copy.ingest(backup=tmp_path / f"{name}.jsonl")
            assert not live(copy) or (not known and order[0] == "old")


def test_an_older_backup_does_not_repeat_a_withdrawal_that_was_undone(site, tmp_path):
    load(site, "publish")
    load(site, "trash")
    site.export(tmp_path / "old.jsonl")
    load(site, "publish")
    site.ingest(backup=tmp_path / "old.jsonl")
    assert live(site)


def test_dated_rows_give_the_latest_state_in_any_order_and_however_often(site):
    chance, expected, rows = random.Random(0), set(), []
    for article in range(60):
        hours = sorted(chance.sample(range(1, 200), chance.randint(1, 5)))
        states = [chance.choice(["publish", "trash"]) for _ in hours]
        expected |= {str(article)} if states[-1] == "publish" else set()
        for hour, state in zip(hours, states, strict=True):
            rows.append({"id": article, "status": state, "edited": 1_700_000_000 + hour * HOUR})
    for _ in range(2):
        chance.shuffle(rows)
        for start in range(0, len(rows), 15):
            site.ingest(rows[start : start + 15])
        assert set(ids(site.recommend(k=100))) == expected
