"""The contract that both stores keep."""

import io
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import cohits
from cohits.graph.hops import MatrixHops
from cohits.graph.live import StoreHops
from cohits.graph.sampling import Sampling
from cohits.ingest import text
from cohits.ingest.views import NO_READER
from cohits.scoring.registry import METHODS
from cohits.times import HOUR, to_datetime
from tests.support.logs import START, contents, ids, load_sample, planted, records, view


def article(site, one):
    [found] = site.store.read.articles([one])
    return found


def exported(site):
    site.export(file := io.BytesIO())
    return file.getvalue()


def test_loading_twice_changes_nothing(site):
    first = load_sample(site)
    metadata, second = site.store.read.metadata(), load_sample(site)
    assert (first.articles_added, first.views_added, first.readers_added) == (40, 755, 150)
    assert (second.articles_unchanged, second.views_known, second.views_added) == (40, 755, 0)
    assert site.store.read.metadata() == metadata


def test_overlapping_exports_unite_times_and_take_the_largest_untimed_count(site):
    site.ingest(views=[view("u", "a", 1), view("u", "a", 2), view("u", "a"), view("u", "a")])
    report = site.ingest(views=[view("u", "a", 2), view("u", "a", 3), view("u", "a", 0), view("u", "a")])
    stored = site.store.read.views(["u"])
    assert (stored.times, stored.untimed) == ([[(START + at) * 10**6 for at in range(4)]], [2])
    assert (report.views_added, report.views_known, site.status().views) == (2, 2, 6)


def test_an_edit_replaces_the_text_and_keeps_other_columns(site):
    site.ingest(articles=[{"article_id": "a", "title": "Rocket", "text": "lunar orbit", "category": "space"}])
    report = site.ingest(articles=[{"article_id": "a", "text": "sourdough"}])
    assert report.articles_changed == 1
    assert (article(site, "a").title, article(site, "a").categories) == ("Rocket", ["space"])
    assert site.graph().catalogue.vocabulary == ["rocket", "sourdough"]


def test_an_id_that_repeats_far_apart_in_a_file_settles_at_once(site):
    rows = [{"article_id": str(at % 2500), "title": f"version {at}"} for at in range(2501)]
    assert site.ingest(articles=rows).articles_added == 2500
    assert article(site, "0").title == "version 2500"
    assert site.ingest(articles=rows).articles_changed == 0


def test_unchanged_text_is_never_analysed_again(site, monkeypatch):
    analysed, analyse = [], text.analyse
    monkeypatch.setattr(text, "analyse", lambda texts: analysed.extend(texts) or analyse(texts))
    site.ingest(articles=[{"article_id": "a", "title": "Rocket"}])
    site.ingest(articles=[{"article_id": "a", "title": "Rocket", "category": "space"}], views=[view("u", "a")])
    site.hide("a")
    site.refresh()
    assert analysed == ["Rocket"]


def test_an_older_export_does_not_overwrite_a_correction(site, tmp_path):
    def export(title, day, status="publish"):
        (tmp_path / "export.xml").write_text(
            '<rss xmlns:wp="http://wordpress.org/export/1.2/"><channel><wp:wxr_version>1.2</wp:wxr_version><item>'
            f"<title>{title}</title><wp:post_id>7</wp:post_id><wp:post_type>post</wp:post_type>"
            f"<wp:post_modified_gmt>2024-01-0{day} 00:00:00</wp:post_modified_gmt><wp:status>{status}</wp:status>"
            "</item></channel></rss>"
        )
        site.ingest(articles=tmp_path / "export.xml")
        return article(site, "7")

    export("Second", 2)
    assert export("First", 1).title == "Second"
    site.ingest(articles=[{"article_id": "7", "title": "By hand"}])
    assert export("Second", 2).title == "By hand"
    assert export("Third", 3, "draft").withdrawn
    assert export("Second", 2).withdrawn
    assert site.recommend() == []
    export("Fourth", 4)
    assert ids(site.recommend()) == ["7"]


def test_only_catalogued_articles_are_recommended_once_there_is_a_catalogue(site):
    site.ingest(views=[view("u", "a"), view("u", "b"), view("v", "b")])
    assert ids(site.recommend()) == ["b", "a"]
    site.ingest(articles=[{"article_id": "a"}])
    assert ids(site.recommend()) == ["a"]


@pytest.mark.parametrize("articles_first", [True, False])
def test_urls_find_their_article_in_either_order(site, articles_first):
    articles = [
        {"article_id": "12", "url": "https://news.example/台風/"},
        {"article_id": "13", "url": "/story.php?id=13"},
    ]
    urls = [
        "http://m.news.example/%E5%8F%B0%E9%A2%A8?utm_source=x",
        "/台風/2/",
        "/?p=12",
        "/story.php?id=13&gclid=1",
        "/",
    ]
    views = [{"user_id": "u", "url": url, "time": START + at} for at, url in enumerate(urls)]
    steps = [{"articles": articles}, {"views": views}]
    for step in steps if articles_first else reversed(steps):
        report = site.ingest(**step)
        site.graph()
    stored, graph = site.store.read.views(["u"]), site.graph()
    assert dict(zip(stored.articles, map(len, stored.times), strict=True)) == {"12": 3, "13": 1, "/": 1}
    assert report.urls_matched == 4
    assert [graph.catalogue.ids[column] for column in graph.articles] == ["12", "13"]  # the front page links nobody
    assert contents(graph) == contents(site.snapshots.pull().graph)
    assert ids(site.recommend(read=["https://news.example/台風"])) == ["13"]


def test_a_refused_file_leaves_the_store_as_it_was(site, tmp_path):
    load_sample(site)
    before = exported(site)
    (tmp_path / "views.csv").write_text("user_id,article_id,time\nu,a1,2024-01-01\nu,a2,yesterday\n")
    with pytest.raises(cohits.InputError, match=r"(?s)views.csv.*3.*yesterday"):
        site.ingest(articles=[{"article_id": "new"}], views=tmp_path / "views.csv")
    assert exported(site) == before


def test_the_papers_reader_table_keeps_the_sample_group(site, tmp_path):
    (tmp_path / "t3.csv").write_text("モニターID,サンプル,article0001,article0002\n007,Work,2,0\n8,Home,0,0\n", "utf-8")
    assert site.ingest(views=tmp_path / "t3.csv").readers_added == 2
    assert sorted(site.store.read.readers()) == [("007", "Work"), ("8", "Home")]
    assert site.refresh().readers == 2
    assert site.stored("8") == ["article0001"]


def test_a_newer_format_is_refused(site, address):
    site.store.write(lambda tx, _: tx.put_metadata({"format": 3}))
    with pytest.raises(cohits.StoreError, match=r"format 3.*upgrade"):
        cohits.open(address)


def test_writers_at_once_count_each_view_once(site, address):
    views = records(planted(readers=300, timed=True))[1]

    def load(_):
        with cohits.open(address) as other:
            return other.ingest(views=views).views_added

    with ThreadPoolExecutor(3) as pool:
        assert sum(pool.map(load, range(3))) == len(views) == site.status().views == site.status().edges


def pairs(graph, edges):
    return [(graph.readers[graph.rows[at]], graph.articles[at]) for at in edges]


@pytest.mark.parametrize("timed", [False, True])
def test_the_store_answers_hops_as_the_matrix_does(site, timed):
    articles, views = records(planted(timed=timed))
    # These two sort one way as UTF-16 and the other way as code points.
    views += [view(f"{first}{at}", "a0000", 0 if timed else None) for first in "𠮷Ａ" for at in range(9)]
    views += [view(f"Ａ{at}", "a0003" if at % 2 else "/front", 5 if timed else None) for at in range(9)]
    site.ingest(articles, views + views[:50] + [one | {"time": START + 9} for one in views[:20] if timed])
    graph, readers, columns = site.graph(), np.arange(0, 138, 7), np.array([1, 4, 10])
    store, matrix = StoreHops(site.store, graph), MatrixHops(graph)
    assert sorted(store.readers_of(columns)) == sorted(matrix.readers_of(columns))
    for size in (1, 5, 100):
        both = [sorted(pairs(*hops.sample(columns, Sampling(size, HOUR)))) for hops in (store, matrix)]
        assert both[0] == both[1] and len(both[0]) >= 3 * min(size, 5)
    assert sorted(store.articles_of(readers)) == sorted(matrix.articles_of(readers))
    for among in (None, columns):
        assert contents(store.edges(readers, among)) == contents(matrix.edges(readers, among))


names = st.text(st.characters(codec="utf-8", exclude_characters="\0"), min_size=1, max_size=12).filter(
    lambda name: name.strip() not in NO_READER and name[0] != "/"
)
moments = st.none() | st.datetimes(datetime(1990, 1, 1), datetime(2026, 1, 1))


@settings(max_examples=15)
@given(
    articles=st.dictionaries(names, st.text(st.characters(codec="utf-8", exclude_characters="\0")), max_size=5),
    views=st.lists(st.tuples(names, names, moments), min_size=1, max_size=8, unique=True),
)
def test_any_ids_text_and_times_survive_ingest_and_export(address, request, tmp_path_factory, articles, views):
    folder = tmp_path_factory.mktemp("case")
    if "://" in address:
        request.getfixturevalue("neo4j").clear()
    with cohits.open(address if "://" in address else folder / "first.db") as site:
        site.ingest(
            [{"article_id": one, "text": body} for one, body in articles.items()],
            [{"user_id": user, "article_id": one, "time": time} for user, one, time in views],
        )
        site.export(folder / "backup.jsonl")
    with cohits.open(folder / "second.db") as copy:
        copy.ingest(backup=folder / "backup.jsonl")
        assert {one.id: one.text for one in copy.store.read.articles(list(articles))} == articles
        stored = copy.store.read.views(sorted({user for user, _, _ in views}))
        assert {
            (user, one, time and to_datetime(time).replace(tzinfo=None))
            for user, one, times, untimed in zip(
                stored.users, stored.articles, stored.times, stored.untimed, strict=True
            )
            for time in times + [None] * untimed
        } == set(views)
        assert exported(copy) == (folder / "backup.jsonl").read_bytes()


def test_an_empty_store_gives_empty_lists(site):
    for method in METHODS:
        assert site.recommend("u", method=method, explain=True) == []
        assert site.refresh(method=method).readers == 0
    with pytest.raises(cohits.NotFoundError):
        site.similar("a")


def test_the_report_names_what_would_otherwise_go_unnoticed(site):
    rows = [("1", "publish", "post"), ("1", "publish", "post"), ("2", "Draft", "post"), ("3", "publish", "page")]
    posts = [
        {"ID": one, "post_status": status, "post_type": kind, "post_content": "<p>Hi</p>"} for one, status, kind in rows
    ]
    report = site.ingest(posts, [view("u", "1"), view("u", "post-1")])
    assert dict(report.left_out) == {"not public": 2, "replaced by a later row with the same id": 1}
    assert (report.articles_added, report.uncatalogued, article(site, "1").text) == (1, ["post-1"], "Hi")
