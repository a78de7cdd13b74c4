"""The raw events of Google Analytics 4 and Snowplow, times under unfamiliar names, and unfamiliar headers."""

import json
from datetime import datetime

import openpyxl
import pandas as pd
import polars as pl
import pytest

from tests.ingest.reading import Read, at, refusal, write

SEEN = ([at("2024-05-17 10:05:03")], 0)


def event(name="page_view", reader="17.1715", url="/story/", **more):
    parameters = [{"key": "ga_session_id", "value": {"string_value": None, "int_value": 1715}}]
    parameters += [{"key": "page_location", "value": {"string_value": url, "int_value": None}}] * bool(url)
    return {"event_date": "20240517", "event_timestamp": SEEN[0][0], "event_name": name, "event_params": parameters,
            "user_id": None, "user_pseudo_id": reader, "user_first_touch_timestamp": 1700000000000000,
            "device": {"category": "mobile"}} | more  # fmt: skip


EVENTS = [event(user_id="member-1"), event("scroll"), event(reader=None), event(url=None)]


def without_nulls(record):
    return json.dumps({key: value for key, value in record.items() if value is not None}) + "\n"


def test_raw_ga4_events_in_every_format(tmp_path):
    pl.DataFrame(EVENTS).write_parquet(tmp_path / "events.parquet")
    cells = [row | {"event_params": json.dumps({"event_params": row["event_params"]}), "device": ""} for row in EVENTS]
    pl.DataFrame(cells).write_csv(tmp_path / "events.csv")
    write(tmp_path / "events.jsonl", "".join(map(without_nulls, EVENTS)))
    write(tmp_path / "events.json", json.dumps(EVENTS, indent=2))
    for views in (EVENTS, pl.DataFrame(EVENTS), pd.DataFrame(EVENTS), *tmp_path.iterdir()):
        read = Read(views=views)
        assert read.pairs == {("17.1715", "/story"): SEEN}
        assert read.left_out == {"other events": 1, "no reader": 1, "no URL": 1}
    assert list(Read(views=EVENTS, columns={"user_id": "user_id"}).pairs) == [("member-1", "/story")]


@pytest.mark.parametrize("place", ["first", "last"])
@pytest.mark.parametrize("missing", ["user_pseudo_id", "page_location"])
def test_a_shard_in_which_a_field_is_always_null(tmp_path, place, missing):
    row = {"event_timestamp": SEEN[0][0], "user_pseudo_id": "17.1715", "page_location": "/story/"}
    write(tmp_path / "full.json", without_nulls(row))
    write(tmp_path / f"{place}.json", without_nulls(row | {missing: None}))
    read = Read(views=tmp_path)
    assert (read.pairs, sum(read.left_out.values())) == ({("17.1715", "/story"): SEEN}, 1)


@pytest.mark.parametrize("null", ["", "null", "NULL", "\\N", "(not set)"])
def test_a_view_without_a_page_is_left_out(tmp_path, null):
    read = Read(views=write(tmp_path / "views.csv", f"user_id,url\nkim,{null}\nkim,/a\n"))
    assert (list(read.pairs), read.left_out) == ([("kim", "/a")], {"no URL": 1})


def snowplow(**cells):
    return {"etl_tstamp": "2024-05-17 11:00:00.000", "collector_tstamp": "2024-05-17 10:05:03.000",
            "event": "page_view", "user_id": "", "user_ipaddress": "198.51.100.7", "domain_userid": "d1",
            "page_url": "/story/", "page_title": '"Rain, they said', "useragent": "Mozilla/5.0 (X11) Firefox/128.0",
            "derived_tstamp": ""} | cells  # fmt: skip


SNOWPLOW = [
    snowplow(),
    snowplow(user_id="member-1", collector_tstamp="2024-05-17 10:09:00.000", derived_tstamp="2024-05-17 10:05:03.000"),
    snowplow(event="page_ping", domain_userid="d2"),
    snowplow(useragent="Mozilla/5.0 (compatible; Googlebot/2.1)", domain_userid="d3"),
]


def test_snowplow_events_from_a_warehouse_or_the_enriched_stream(tmp_path):
    frame = pl.DataFrame(SNOWPLOW)
    frame.rename(str.upper).write_csv(tmp_path / "events.csv")
    places = dict(zip((2, 3, 5, 12, 13, 15, 29, 30, 77, 124), SNOWPLOW[0], strict=True))
    lines = ("\t".join(row.get(places.get(place), "") for place in range(131)) + "\n" for row in SNOWPLOW)
    write(tmp_path / "part-00000", "".join(lines))
    typed = frame.with_columns(pl.col("^.*tstamp$").str.to_datetime("%F %T%.f", strict=False))
    for views in (SNOWPLOW, typed, *tmp_path.iterdir()):
        read = Read(views=views, timezone="Asia/Tokyo")
        assert read.pairs == {("d1", "/story"): SEEN, ("member-1", "/story"): SEEN}
        assert read.left_out == {"other events": 1, "robots": 1}
    assert "user_id from 'user_id' or 'domain_userid'" in Read(views=SNOWPLOW).notes[0]
    assert list(Read(views=SNOWPLOW, columns={"user_id": "domain_userid"}).pairs) == [("d1", "/story")]


@pytest.mark.parametrize("name", ["occurred_at", "visitTime", "server_timestamp", "最新閲覧時間"])
@pytest.mark.parametrize("cell", ["2024-05-17 10:05:03", 1715940303000, datetime(2024, 5, 17, 10, 5, 3)])
def test_times_under_a_telling_name_are_used(name, cell):
    read = Read(views=pl.DataFrame([{"user_id": "u", "article_id": "a", name: cell, "signup": "2020-01-01"}]))
    assert read.pairs == {("u", "a"): SEEN}
    assert f"time from '{name}'" in read.notes[0]


@pytest.mark.parametrize("names", [["dt"], ["Zeit"], ["last_viewed"], ["session_start"], ["view_start", "view_end"]])
def test_times_under_any_other_name_are_asked_about(names):
    rows = [{"user_id": "u", "article_id": "a"} | dict.fromkeys(names, "17/05/2024 10:05:03")]
    assert f"--column time={names[0]}" in refusal(views=rows)
    assert Read(views=rows, columns={"time": names[0]}).pairs == {("u", "a"): SEEN}
    assert Read(views=rows, columns={"time": ""}).pairs == {("u", "a"): ([], 1)}


def test_a_files_note_names_the_times_that_were_found(tmp_path):
    [note] = Read(views=write(tmp_path / "views.csv", "user_id,url,seen\nu,/a,2024-05-17 10:05:03\n")).notes
    assert note.endswith("time from 'seen'")


@pytest.mark.parametrize("text", ["17 maja 2024, 10:05", "2024-05-17 10h05", "17 de mayo de 2024 10:05"])
def test_times_that_cannot_be_read_are_not_dropped(text):
    assert "not a time that can be read" in refusal(views=[{"user_id": "u", "article_id": "a", "seen": text}])


@pytest.mark.parametrize("value", ["2024051710", 2024051710])
def test_google_analytics_hour_is_no_unix_time(value):
    rows = pl.DataFrame([{"user_id": "u", "article_id": "a", "dateHour": value}])
    assert "--column time=dateHour" in refusal(views=rows)
    assert Read(views=rows, columns={"time": "dateHour"}).pairs == {("u", "a"): ([at("2024-05-17 10:00")], 0)}


def test_mongodbs_wrapped_values():
    row = {"user_id": {"$oid": "u"}, "article_id": "a", "viewedAt": {"$date": {"$numberLong": "1715940303000"}}}
    assert Read(views=[row]).pairs == {("u", "a"): SEEN}


def test_a_column_of_hosts_decides_between_articles_with_one_path():
    rows = [{"user_id": host, "hostname": f"{host}.news.example", "page_path": "/1"} for host in ("en", "ja")]
    whole = [{"user_id": host, "url": f"https://{host}.news.example/1"} for host in ("en", "ja")]
    pairs = Read(views=rows).pairs
    assert pairs == Read(views=whole).pairs
    assert len({article for _, article in pairs}) == 2


def test_numbers_that_are_no_times_stop_nothing():
    rows = [{"user_id": "u", "article_id": "a", "visit_id": 1715940303, "read_seconds": 35, "bytes": 45000}]
    assert Read(views=rows).pairs == {("u", "a"): ([], 1)}


def test_a_duration_is_not_the_time_of_day():
    rows = [{"user_id": "u", "article_id": "a", "date": "2024-05-17", "time_on_page": "00:03:12"}]
    assert Read(views=rows).pairs == {("u", "a"): ([at("2024-05-17")], 0)}


@pytest.mark.parametrize("name", ["created_at_ts", "作成日時"])
def test_an_articles_creation_stands_in_for_its_publication(name):
    assert Read([{"id": "a", name: "2024-05-17"}]).articles[0].published_at == at("2024-05-17")


def test_an_articles_time_under_an_unfamiliar_name():
    assert Read([{"id": "a", "released": "2024-05-17", "crawled": "2024-06-01"}]).articles[0].published_at == at(
        "2024-05-17"
    )
    assert "--column published=Datum" in refusal([{"id": "a", "Datum": "17.05.2024"}])


@pytest.mark.parametrize(
    "text",
    [
        "key,name,kinds\n1,Rain,a|b|c|d|e\n2,Snow,a|b|c|d|e\n",
        "key;name;kinds\n1;Rain, hail, sleet, snow;1,5\n",
        'key,name,kinds\n1,"Rain\nthen, later, hail, sleet, snow",a\n',
        "Export,,\nRows,2,\n\nkey,name,kinds\n1,Rain,a\n2,Snow,b\n",
        "key,name,kinds\n1,Rain,article\n2,Snow,article\n",
        "key,name,kinds\n1,Rain, hail, sleet,a\n2,Snow,b\n3,Sun,c\n",
        "key,name,kinds\n1,Rain,a\n2,Snow, hail, sleet,b\n",
        "key\tname\tkinds\n1\tRain\t\n",
    ],
)
def test_a_refusal_lists_the_real_header(tmp_path, text):
    assert "there are 'key', 'name', 'kinds'" in refusal(write(tmp_path / "films.csv", text))


def test_a_refusal_lists_a_workbooks_real_header(tmp_path):
    book = openpyxl.Workbook()
    for row in (["Export"], ["who", "what", "kind"], ["kim", 7, "page"], ["lee", 8, "page"]):
        book.active.append(row)
    book.save(tmp_path / "views.xlsx")
    assert "there are 'who', 'what', 'kind'" in refusal(views=tmp_path / "views.xlsx")


@pytest.mark.parametrize("row", ["kim,/story/,2024-05-17", "196\t242\t3\t881250949", "198.51.100.7,kim"])
def test_a_table_without_a_header_is_called_that(tmp_path, row):
    message = refusal(views=write(tmp_path / "views.csv", f"{row}\n{row}\n"))
    assert "add a header" in message
    assert "'" + row[:3] not in message


def test_excels_day_numbers_under_an_unknown_name_are_not_dropped(tmp_path):
    path = write(tmp_path / "views.csv", "user_id,article_id,candidate,opened_date\nkim,a,45000,45356\n")
    assert ": 'opened_date' holds times" in refusal(views=path)
