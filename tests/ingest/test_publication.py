"""Only what is known to be published loads as live."""

import pandas as pd
import polars as pl
import pytest

from tests.ingest.reading import Read, at, refusal, write


def withdrawn(**cells):
    [article] = Read([{"id": "a", "title": "T", **cells}]).articles
    return article.withdrawn


@pytest.mark.parametrize(
    "value", ["embargoed", "review", "In Review", "ARCHIVED", "削除", "auto-draft", " 下書き ", "ｄｒａｆｔ", False]
)
def test_statuses_that_are_not_published(value):
    assert withdrawn(status=value) is True


@pytest.mark.parametrize("value", ["publish", "Published", "live", "公開", "公開中", True])
def test_statuses_that_are_published(value):
    assert withdrawn(status=value) is False


@pytest.mark.parametrize(
    ("column", "gone", "live"),
    [
        ("is_hidden", 1, 0),
        ("isDeleted", "TRUE", ""),
        ("deleted", "Y", "N"),
        ("del_flg", "1", "NULL"),
        ("削除フラグ", "○", ""),
        ("is_published", "false", "t"),
        ("Visible", 0, 1),
        ("公開フラグ", "0", "1"),
        ("deleted_at", "2024-03-17 09:05", "0000-00-00 00:00:00"),
        ("unpublish_at", "2024-03-17", "2999-01-01"),
        ("wp_posts.post_status", "draft", "publish"),
        ("Story Status (CMS)", "draft", "publish"),
        ("Is Deleted?", "yes", "no"),
        ("date_deleted", "2024-03-17", ""),
        ("is_embargoed", "yes", "no"),
        ("deleted", "2024-03-17", ""),
        ("published", 0, 1),
        ("visibility", "private", "public"),
        ("workflow_state", "review", "published"),
        ("state", "draft", "published"),
    ],
)
def test_flags_count(column, gone, live):
    assert (withdrawn(**{column: gone}), withdrawn(**{column: live})) == (True, False)


def test_any_column_can_withdraw_and_only_some_can_publish():
    assert withdrawn(status="publish", is_hidden=0, deleted=1) is True
    assert withdrawn(post_status="publish", post_password="secret") is True
    assert withdrawn(post_type="wp_block") is True
    assert withdrawn(post_type="post", post_password="") is None
    assert (
        withdrawn(
            state="Ohio", review_status="approved", comment_status="disabled", hide_date=True, draft_date="2024-03-17"
        )
        is None
    )


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame])
def test_typed_flags_in_a_frame(make):
    dates = pd.to_datetime([None, None, "2024-03-17"]).to_pydatetime().tolist()
    frame = make({"id": ["a", "b", "c"], "is_hidden": [False, True, False], "deleted": [None, None, dates[2]]})
    assert list(Read(frame).public) == ["a"]


@pytest.mark.parametrize(
    ("column", "value"),
    [
        ("status", "legal-hold"),
        ("status", "1"),
        ("status", ""),
        ("deleted", "2"),
        ("is_live", "0"),
        ("post_type", "ad"),
        ("review_status", "pending"),
    ],
)
def test_an_unknown_value_stops_the_load_and_can_be_mapped(tmp_path, column, value):
    file = write(tmp_path / "a.csv", f"id,{column}\na,{value}\n")
    assert all(part in refusal(file) for part in ("a.csv, line 2", f"{column} {value!r}", "--status"))
    for key in (value, f"{column}:{value}"):
        assert list(Read(file, statuses={key: "published"}).public) == ["a"]
        assert not Read(file, statuses={key: "withdrawn"}).public
    assert not Read(file, bad_rows=tmp_path / "bad.csv").articles


def test_a_common_unknown_value_does_not_hide_a_rare_one():
    rows = [{"id": one, "status": "ready"} for one in range(50)] + [{"id": "x", "status": "spiked"}]
    assert "'spiked'" in refusal(rows)


def test_a_choice_for_a_status_does_not_turn_a_flag_around():
    rows = [{"id": "a", "status": 1, "deleted": 1}, {"id": "b", "status": 1, "deleted": 0}]
    assert list(Read(rows, statuses={1: "published"}).public) == ["b"]
    assert list(Read(rows, statuses={1: "published", "deleted:1": "published"}).public) == ["a", "b"]
    assert "'published' or 'withdrawn'" in refusal(rows, statuses={1: "live"})


def test_columns_can_be_chosen_or_set_aside():
    row = {"id": "a", "status": "200", "phase": "draft", "hidden": "yes"}
    assert Read([row], columns={"status": "", "withdrawn": ""}).articles[0].withdrawn is None
    assert Read([row], columns={"status": "phase", "withdrawn": ""}).articles[0].withdrawn is True


def test_published_may_be_a_flag_beside_the_time(tmp_path):
    file = write(tmp_path / "a.csv", "id,published,published_at\na,f,\nb,t,2024-03-17\n")
    assert [(one.id, one.published_at) for one in Read(file).public.values()] == [("b", at("2024-03-17"))]
    assert "equally" in refusal(write(file, "id,published,published_at\na,2024-03-16,2024-03-17\n"))


def test_front_matter_follows_the_same_rules(tmp_path):
    for name, matter in {
        "a": "status: published",
        "b": "status: review",
        "c": "hidden: true",
        "d": "draft: true",
    }.items():
        write(tmp_path / f"{name}.md", f"---\ntitle: T\n{matter}\n---\nText")
    read = Read(tmp_path)
    assert (list(read.public), read.left_out) == (["a"], {"not public": 2, "drafts": 1})
    assert "not closed" in refusal(write(tmp_path / "cut.md", "---\ntitle: T\ndraft: tr"))


def test_an_embargo_is_the_earliest_time_of_publication():
    rows = [{"id": "a", "embargo": "2999-01-01"}, {"id": "b", "embargo": "2024-01-01"}]
    assert [one.published_at for one in Read(rows).articles] == [at("2999-01-01"), None]
    dated = [row | {"published": "2024-03-17"} for row in rows]
    assert [one.published_at for one in Read(dated).articles] == [at("2999-01-01"), at("2024-03-17")]
