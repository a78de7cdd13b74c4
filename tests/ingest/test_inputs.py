"""Python values, several inputs at once, and what comes out."""

import argparse
import csv
import random
import tempfile
from collections import Counter
from datetime import UTC, date, datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cohits.cli.flags import add_flags, parsed
from cohits.ingest import spool
from cohits.ingest.inputs import kind_of
from cohits.ingest.options import IngestOptions
from cohits.ingest.records import Article
from cohits.ingest.views import NO_READER
from cohits.times import NO_TIME, from_datetime
from tests.ingest.reading import Read, at, refusal, write

TEXT = st.text(st.characters(codec="utf-8", exclude_characters="\0"), max_size=20)
IDS = TEXT.filter(lambda text: text.strip() and text not in NO_READER)
MOMENTS = st.datetimes(max_value=datetime(2025, 1, 1), timezones=st.just(UTC))


def view(user="u", article="a", **more):
    return {"user_id": user, "article_id": article, **more}


@settings(max_examples=60)
@given(st.lists(st.tuples(IDS, IDS, TEXT, MOMENTS), min_size=1, max_size=5), st.sampled_from([list, pl.DataFrame]))
def test_any_ids_text_and_times_survive(rows, container):
    articles = [{"id": one, "text": text, "published": moment} for _, one, text, moment in rows]
    read = Read(container(articles), container([view(user, one, time=moment) for user, one, _, moment in rows]))
    assert read.articles == [Article(one, text=text, published_at=from_datetime(t)) for _, one, text, t in rows]
    found = {(*pair, time) for pair, (moments, _) in read.pairs.items() for time in moments}
    assert found == {(user, one, from_datetime(moment)) for user, one, _, moment in rows}


@settings(max_examples=60)
@given(st.lists(st.text('ab,;\t"\n 語', max_size=8), min_size=1, max_size=5), st.sampled_from(",;\t"))
def test_any_text_survives_a_csv_file(tmp_path_factory, texts, separator):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, delimiter=separator).writerows([("id", "text"), *enumerate(texts)])
    assert [article.text for article in Read(path).articles] == [text.strip() for text in texts]


@pytest.mark.parametrize("twelve", [12, 12.0, np.int32(12), np.float32(12), Decimal("12.0"), b"12", np.str_("12")])
def test_numbers_as_ids(twelve):
    assert list(Read(views=[view(twelve, twelve)]).pairs) == [("12", "12")]


@pytest.mark.parametrize(
    "moment",
    [datetime(2024, 1, 2), date(2024, 1, 2), np.datetime64("2024-01-02", "ns"), pd.Timestamp("2024-01-02 09:00+09:00")],
)
def test_python_times(moment):
    assert Read(views=[view(time=moment)]).pairs["u", "a"] == ([at("2024-01-02")], 0)


@pytest.mark.parametrize(
    "convert",
    [lambda frame: frame, pd.DataFrame.convert_dtypes, pl.from_pandas, lambda frame: pl.from_pandas(frame).lazy()],
)
def test_frames_with_gaps(convert):
    moments = pd.to_datetime(["2024-01-02 09:00", None, None]).tz_localize("Asia/Tokyo")
    views = pd.DataFrame({"user_id": [12, 12, None], "article_id": pd.Categorical(["a", "b", "a"]), "time": moments})
    articles = pd.DataFrame({"id": [1], "title": [None], "categories": [["x", "y"]], "published": [pd.NaT]})
    read = Read(convert(articles), convert(views))
    assert read.pairs == {("12", "a"): ([at("2024-01-02")], 0), ("12", "b"): ([], 1)}
    assert read.left_out == {"no reader": 1}
    assert read.articles == [Article("1", title="", categories=["x", "y"], published_at=NO_TIME)]


def test_a_pandas_index_is_a_column():
    assert list(Read(pd.DataFrame({"id": ["a"], "title": ["x"]}).set_index("id")).public) == ["a"]


@pytest.mark.parametrize("bad", ["a\0", "a\ud800", "x" * 2001, "語" * 667, 2.0**60, ["a"], {"a": 1}, "", " ", None])
def test_unusable_ids_are_refused(bad):
    assert "record 2" in refusal(views=[view(), view(article=bad)])


def test_text_loses_what_no_store_takes():
    read = Read([{"id": "a", "title": "x\0y\udc80z", "category": ["c\0\ud800"]}])
    assert read.articles == [Article("a", title="xyz", categories=["c"])]


@pytest.mark.parametrize(
    "given",
    [5, b"views.csv", [("u", "a")], [view(), 5], [{}], {"user_id": ["u"], "article_id": ["a"]}, "", "no/such*.csv"],
)
def test_what_is_not_input_is_refused(given):
    assert refusal(views=given)


def test_nothing_is_fine():
    assert Read([], iter([])).pairs == Read().pairs == {}


def test_counts():
    read = Read(views=[view(count="1,200"), view(count=2.0, time="2024-01-02"), view(article="b", count=0)])
    assert read.pairs == {("u", "a"): ([at("2024-01-02")], 1200)}
    assert read.batches[0].repeats == {("u", "a"): {at("2024-01-02"): 1}}
    assert read.inputs.view_count == 1202
    for bad in (-1, 1.5, "1.000", "many", 10**10):
        assert "whole number" in refusal(views=[view(count=bad)])


def test_untimed_views_add_up_within_an_input_but_not_across(tmp_path):
    shards = [write(tmp_path / name, "user_id,article_id\nu,a\nu,a\n") for name in ("1.csv", "2.csv")]
    write(tmp_path / ".hidden.csv", "nonsense")
    assert Read(views=shards).pairs["u", "a"] == ([], 2)
    assert Read(views=tmp_path).pairs["u", "a"] == Read(views=tmp_path / "*.csv").pairs["u", "a"] == ([], 4)


def test_views_beyond_memory_give_the_same_pairs_and_leave_no_files(tmp_path, monkeypatch):
    draw = random.Random(0).randrange
    rows = [(f"u{draw(300)}", f"a{draw(20)}", 1_700_000_000 + draw(5) if draw(2) else None) for _ in range(6000)]
    frame = pl.DataFrame(rows, ["user_id", "article_id", "time"], orient="row")
    untimed = Counter(row[:2] for row in rows if row[2] is None)
    expected = {row[:2]: ([], untimed[row[:2]]) for row in rows}
    for user, article, time in sorted({row for row in rows if row[2]}):
        expected[user, article][0].append(time * 10**6)
    monkeypatch.setattr(spool, "MEMORY_BYTES", 50_000)
    monkeypatch.setattr("cohits.ingest.inputs.PAIR_BATCH", 100)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    read = Read(views=frame)
    assert read.pairs == expected
    assert list(read.pairs) == sorted(expected)
    assert not list(tmp_path.iterdir())


def test_a_small_call_touches_no_disk(monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", "/no/such/folder")
    assert Read([{"id": "a"}], view()).inputs.view_count == 1


@pytest.mark.parametrize(
    ("name", "content", "kind"),
    [
        ("x.csv", "user_id,article_id,title\n", "views"),
        ("x.csv", "id,title\n", "articles"),
        ("x.jsonl", '{"id": 1, "user_id": 2, "text": "by an author"}', "articles"),
        ("x.txt", "user_id\tarticle_id\n", "views"),
        ("x.txt", "A headline\nand a story", "articles"),
        ("x.xml", "<rss></rss>", "articles"),
        ("x.csv", "colour,size\n", None),
        ("x.csv", "", None),
        ("x.csv.part", "id,title\n", None),
        (".x.csv", "id,title\n", None),
    ],
)
def test_kind_of(tmp_path, name, content, kind):
    assert kind_of(write(tmp_path / name, content)) == kind


def test_command_line_options():
    parser = argparse.ArgumentParser()
    add_flags(parser, IngestOptions)
    args = parser.parse_args(["--column", "user_id=who", "--column", "time=", "--exclude", "/tag", "--dry-run"])
    expected = IngestOptions(columns={"user_id": "who", "time": ""}, exclude=["/tag"], dry_run=True)
    assert parsed(args, IngestOptions) == expected
