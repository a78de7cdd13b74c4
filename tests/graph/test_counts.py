"""A row with a date and a count dates all of its views."""

import random
import time
from collections import Counter

import cohits
from tests.support.logs import START, contents, view

HEADER = "user_id,article_id,date,views"


def day(ago):
    return time.strftime("%F", time.gmtime(time.time() - ago * 86400))


def test_days_add_up_overlap_counts_once_and_all_expire(site, tmp_path):
    (folder := tmp_path / "exports").mkdir()
    (folder / "1.csv").write_text(f"{HEADER}\nann,a,{day(31)},5\nann,a,{day(3)},2\n")
    (folder / "2.csv").write_text(f"{HEADER}\nann,a,{day(31)},5\nann,a,{day(3)},1000000000\nbob,a,{day(30)},5\n")
    assert site.ingest(views=folder / "1.csv").views_added == 7
    assert site.ingest(views=folder).views_added == 10**9 + 3
    assert site.ingest(views=folder / "1.csv").views_known == 7
    assert site.retain("7d", dry_run=True) == site.retain("7d") == (10, 1)
    assert site.ingest(views=folder).left_out["past the retention period"] == 10
    assert site.status().views == site.graph().counts.sum() == 10**9
    assert site.remove_views(day(4)) == (10**9, 1)


def test_rows_of_one_file_that_differ_add_up(site, tmp_path):
    rows = ["ann,a,2024-03-17,2,phone", "ann,a,2024-03-17,2,desktop", "ann,a,2024-03-17,1,tv", "ann,a,2024-03-17,1,tv"]
    (tmp_path / "v.csv").write_text("\n".join([f"{HEADER},device", *rows]))
    assert site.ingest(views=tmp_path / "v.csv").views_added == 5


def test_counts_follow_a_url_to_its_article(site):
    site.ingest(views=[{"user_id": "u", "url": "/story", "time": START, "count": 4}])
    assert site.ingest([{"id": "a", "url": "/story"}]).urls_matched == 4
    assert site.graph().counts.tolist() == [4]


def test_any_order_of_loads_gives_the_largest_count_of_each_time(site, tmp_path):
    chance, largest, loads = random.Random(0), Counter(), []
    for _ in range(8):
        keys = {(chance.choice("uv"), chance.choice("abc"), chance.choice([None, 0, 9, 99])) for _ in range(10)}
        counts = Counter({key: chance.randint(1, 6) for key in sorted(keys, key=str)})
        loads.append([view(*key) | {"count": count} for key, count in counts.items()])
        largest |= counts
    site.graph()
    assert sum(site.ingest(views=one).views_added for one in loads) == site.status().views == largest.total()
    site.export(tmp_path / "backup.jsonl")
    with cohits.open(tmp_path / "reversed.db") as other, cohits.open(tmp_path / "copy.db") as copy:
        for one in reversed(loads):
            other.ingest(views=one)
        assert copy.ingest(backup=tmp_path / "backup.jsonl").views_added == largest.total()
        assert contents(site.graph()) == contents(other.graph()) == contents(copy.graph())
