"""A watched folder, whose files may be half written, partly bad, or in the wrong zone."""

import csv
import gzip
import os
import time

import pytest

import cohits
from tests.support.logs import LOG_LINE, START


@pytest.fixture
def inbox(tmp_path):
    (tmp_path / "inbox").mkdir()
    return tmp_path / "inbox"


def refresh(site, inbox, **options):
    return site.refresh(folder=inbox, method="popular", ingest_options=options)


def stored(site):
    users = [user for user, _ in site.store.read.readers()]
    return sorted(site.store.read.views(users).rows()), sorted(users), sorted(site.store.read.article_ids())


FILES = {
    "article last": (f"time,user_id,article_id\n{START},ann,a2\n{START},kim,a17\n", "utf-8"),
    "time last": (f"user_id,article_id,time\r\nann,a2,{START}\r\nkim,a1,{START}\r\n", "utf-8"),
    "no times": ("user_id,article_id\nkim,a1\nkim,a17\n", "utf-8"),
    "counts": ("user_id,article_id,date,views\nkim,a1,2024-03-17,3\nkim,a1,2024-03-17,120\n", "utf-8"),
    "UTF-16": ("article_id,user_id\na1,上田\na2,上野さん\n", "utf-16"),
    "quoted": ('user_id,note,article_id\nann,"x",a2\nkim,"two\nlines",a17\n', "utf-8"),
    "JSON Lines": ('{"user_id": "ann", "article_id": "a2"}\n{"user_id": "kim", "article_id": 17}\n', "utf-8"),
    "log": (
        LOG_LINE.format("198.18.0.2") + LOG_LINE.format("198.18.0.3").replace("Firefox/115.0", "Googlebot"),
        "utf-8",
    ),
}


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("runs", [1, 3])
def test_a_file_that_is_cut_anywhere_ends_as_if_it_had_come_whole(tmp_path, inbox, name, runs):
    whole, key = FILES[name][0].encode(FILES[name][1]), tmp_path / "key"
    (file := inbox / "views.txt").write_bytes(whole)
    with cohits.open(tmp_path / "clean.db") as clean, cohits.open(tmp_path / "site.db") as site:
        clean.ingest(views=file, key_file=key)
        for size in range(len(whole) - 45 if name == "log" else len(whole) - 14, len(whole) + 1):
            file.write_bytes(whole[:size])
            for _ in range(runs):
                try:
                    refresh(site, inbox, key_file=key)
                except cohits.InputError:
                    assert size < len(whole)
        assert stored(site) == stored(clean)


def test_a_last_row_without_a_line_end_waits_one_run_unless_the_file_is_at_rest(site, inbox):
    (inbox / "new.csv").write_text("user_id,article_id\nann,a\nkim,a")
    (inbox / "old.csv").write_text("user_id,article_id\nbob,a")
    os.utime(inbox / "old.csv", (time.time() - 600,) * 2)
    (inbox / "packed.csv.gz").write_bytes(gzip.compress(b"user_id,article_id\nlee,a"))
    (inbox / "whole.json").write_text('[{"user_id": "joe", "article_id": "a"}]')
    assert refresh(site, inbox).readers == 4
    assert refresh(site, inbox).readers == 5
    assert refresh(site, inbox).skipped


def test_taking_a_cut_row_back_leaves_what_another_file_gave(site, inbox):
    (inbox / "1.csv").write_text("user_id,article_id\nkim,a1\n")
    for text in ("kim,a1", "kim,a1", "kim,a17\n"):
        if not (file := inbox / "2.csv").exists() or text not in file.read_text():
            file.write_text(f"user_id,article_id\n{text}")
        refresh(site, inbox)
    assert stored(site)[2] == ["a1", "a17"]


def test_a_new_file_of_the_same_name_takes_nothing_back(site, inbox):
    for text in ("kim,a1", "someone-else,a2"):
        (inbox / "today.csv").write_text(f"user_id,article_id\n{text}")
        refresh(site, inbox)
        refresh(site, inbox)
    assert stored(site)[1] == ["kim", "someone-else"]


def test_bad_rows_of_every_file_and_run_are_kept_once(site, inbox):
    bad = inbox / "bad.csv"  # even here, it is not input
    (inbox / "1.csv").write_text("user_id,article_id,time\nann,a,soon\n")
    (inbox / "2.csv").write_text("reader,article_id,count\nbob,a,many\nkim,a,1\n")
    (inbox / "3.csv").write_text("user_id,article_id\nlee,a\n")
    refresh(site, inbox, bad_rows=bad)
    with (inbox / "1.csv").open("a") as file:
        file.write("joe,a,=never\n")
    refresh(site, inbox, bad_rows=bad)
    rows = list(csv.DictReader(bad.open(encoding="utf-8-sig")))
    assert [(row["user_id"] or row["reader"], row["time"] or row["count"]) for row in rows] == [
        ("ann", "soon"),
        ("bob", "many"),
        ("joe", "'=never"),
    ]


def test_a_file_in_the_wrong_zone_stays_refused_until_it_is_fixed(site, inbox, monkeypatch):
    moment = int(time.time()) - 60
    tokyo = time.strftime("%F %T", time.gmtime(moment + 9 * 3600))
    (file := inbox / "views.csv").write_text(f"user_id,article_id,time\nann,a,{tokyo}\n")
    real = time.time_ns
    for change in (lambda: None, lambda: None, file.touch, lambda: file.rename(inbox / "views.1.csv")):
        change()
        with pytest.raises(cohits.InputError, match=r"line 2.*time zone"):
            refresh(site, inbox)
        monkeypatch.setattr(time, "time_ns", lambda: real() + 10 * 3600 * 10**9)
    refresh(site, inbox, timezone="Asia/Tokyo")
    assert site.status().newest_view.timestamp() == moment


def test_a_file_that_grows_does_not_make_its_old_rows_new(site, inbox):
    def live():
        refresh(site, inbox)
        return sorted(one.article_id for one in site.recommend())

    (file := inbox / "log.csv").write_text("id,title,status\na,T,live\nb,T,live\n")
    assert live() == ["a", "b"]
    site.ingest([{"id": "a", "withdrawn": True}])
    file.write_text(file.read_text() + "c,T,live\n")
    assert live() == ["b", "c"]
    file.write_text("id,title,status\na,T,live\nb,T,hold\nc,T,live\nd,T,live\n")  # a new export, which is believed
    assert live() == ["a", "c", "d"]
