from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest

from cohits.service import model
from tests.service.helpers import FOOD, SAMPLE_VIEWS, listed, ok, view
from tests.support.logs import SPACE, wait_until, with_sample

LATE = "2025-06-13T00:00:00Z"


@pytest.fixture
def lazy(monkeypatch):
    """A model that refits only for a forget, or for a reader who is waiting."""
    monkeypatch.setattr(model, "rest", lambda seconds, hurried: 0 if hurried else 1e9)


def test_a_posted_article_does_not_wait_for_the_next_look(embedded, serve, monkeypatch):
    client = serve(embedded)
    monkeypatch.setattr(model, "_POLL_SECONDS", 1e6)
    level_at = client.engine.model.level_at
    client.engine.model.look()
    wait_until(lambda: client.engine.model.level_at > level_at)
    ok(client.post("/articles", json=[{"article_id": "new", "title": "Moon rover"}]))
    wait_until(lambda: "new" in client.engine.model.recommender().graph.catalogue.linking)


def test_an_empty_store_can_be_filled_by_posts(site, serve):
    client = serve(site)
    assert listed(client, user="kim") == []
    articles = [{"article_id": n, "title": title} for n, title in enumerate(["moon rover", "moon rocket", "rye bread"])]
    assert ok(client.post("/articles", json=articles))["added"] == 3
    ok(client.post("/views", json=[view("kim", 0)]))
    assert listed(client, user="kim") == ["1", "2"]


def test_a_view_shapes_the_next_answer_without_a_fit(site, serve, lazy):
    client = serve(with_sample(site))
    fitted = client.engine.model.recommender()
    ok(client.post("/views", json=[view("kim", "a2", time=LATE)]))
    assert FOOD & set(listed(client, user="kim", k=3))
    assert listed(client, user="kim") != listed(client, user="nobody")
    best = listed(client, user="reader-17")[0]
    ok(client.post("/views", json=[view("reader-17", best)]))
    assert best not in listed(client, user="reader-17")
    assert client.engine.model.recommender() is fitted


def test_a_view_of_a_new_article_shapes_the_next_answer(site, serve, lazy):
    client = serve(with_sample(site))
    story = {"article_id": "new", "title": "Moon rover drills a lunar crater", "url": "https://news.example/new/"}
    ok(client.post("/articles", json=[story]))
    ok(client.post("/views", json=[{"user_id": "kim", "url": "https://news.example/new/?utm_source=x", "time": LATE}]))
    answer = ok(client.get("/recommendations?user=kim&k=3"))
    assert answer["basis"] == "history" and SPACE & {item["article_id"] for item in answer["items"]}


def test_a_made_up_id_forces_no_fit(site, serve, lazy):
    client = serve(with_sample(site))
    fitted = client.engine.model.recommender()
    ok(client.post("/views", json=[view("kim", "made-up")]))
    assert listed(client, user="kim", read=["also-made-up", "https://news.example/made-up"])
    assert client.engine.model.recommender() is fitted


def test_views_reach_other_readers(site, serve):
    client = serve(with_sample(site))
    assert listed(client, k=1) != ["a3"]
    ok(client.post("/views", json=[view(f"new-{n}", "a3", time=LATE) for n in range(200)]))
    wait_until(lambda: listed(client, k=1) == ["a3"])


def test_times_order_and_retries(site, serve):
    client = serve(with_sample(site))
    for _ in range(2):
        ok(client.post("/views", json=[view("kim", "a1", time=1749700000.5)]))
    assert site.store.read.views(["kim"]).times == [[1749700000500000]]
    before = datetime.now(UTC)
    for _ in range(2):  # without a time, a retry is a reload of the page, and adds no edge
        ok(client.post("/views", json=[view("lee", "a9"), view("lee", "a10"), view("lee", "a2")]))
    assert before < site.status().newest_view < datetime.now(UTC)
    assert [one["article_id"] for one in ok(client.get("/history?user=lee"))] == ["a9", "a10", "a2"]


def test_a_bad_post_writes_nothing_and_spoils_no_other(embedded, serve, tmp_path):
    client = serve(embedded)
    (path := tmp_path / "secret.csv").write_text("user_id,article_id\nkim,a1\n")
    good = view("half", "a1")
    bad = [
        [good, view("kim", "a1", time="2999-01-01")],
        [good, view("kim", "a1", time="01/02/2024")],
        [good, view("x" * 2001, "a1")],
        [good, view("undefined", "a1")],
        [good, {"user_id": "kim"}],
        [good, view("kim", ["a1"])],
        [good] * 10_001,
        [],
        [str(path)],
        str(path),
    ]
    posts = [post for n, one in enumerate(bad) for post in (one, [view(f"good-{n}", "a1")])]
    with ThreadPoolExecutor(16) as pool:
        responses = list(pool.map(lambda post: client.post("/views", json=post), posts))
    assert [response.status_code for response in responses] == [422, 200] * len(bad)
    assert "in the future" in responses[0].text and "--" not in responses[0].text
    assert embedded.status().views == SAMPLE_VIEWS + len(bad)
    for post in ([str(path)], [{"title": "no id"}], [{"article_id": "x", "published": "soon"}]):
        assert client.post("/articles", json=post).status_code == 422


def test_articles_are_edited_and_withdrawn(site, serve):
    client = serve(with_sample(site))
    edits = [{"article_id": "a7", "title": "Ice"}, {"article_id": "a2", "category": ["x", "y"], "url": None}]
    assert ok(client.post("/articles", json=edits))["changed"] == 2
    assert ok(client.post("/articles", json=edits))["unchanged"] == 2
    stored = {one.id: one for one in site.store.read.articles(["a7", "a2"])}
    assert (stored["a7"].title, stored["a7"].categories) == ("Ice", ["space"])
    assert (stored["a2"].url, stored["a2"].categories) == ("", ["x", "y"])
    assert ok(client.post("/articles", json=[{"article_id": "a7", "withdrawn": True}]))["withdrawn"] == 1
    assert "a7" not in listed(client, read="a1", k=40)


def test_hiding_works_at_once_and_can_be_undone(site, serve, lazy):
    client = serve(with_sample(site))
    before = listed(client, read="a1")
    ok(client.post("/hide", json={"articles": before[:1]}))
    after = listed(client, read="a1")
    assert before[0] not in after and len(after) == 10
    assert before[0] not in [one["article_id"] for one in ok(client.get("/articles?limit=99"))]
    assert before[0] not in [one["id"] for one in ok(client.get("/subgraph?read=a1"))["articles"]]
    ok(client.post("/hide", json={"articles": before[:1], "undo": True}))
    assert listed(client, read="a1") == before
    assert client.post("/hide", json={"articles": ["made-up"]}).status_code == 404


def test_a_forgotten_reader_is_gone_at_once_and_stays_gone(site, serve, lazy):
    client = serve(with_sample(site))
    reader = ok(client.get("/subgraph?read=a1"))["readers"][0]["id"]
    assert ok(client.post("/forget", json={"users": [reader]})) == {"deleted": 1}
    assert reader not in ok(client.get("/readers", params={"q": reader}))
    assert reader not in [one["id"] for one in ok(client.get("/subgraph?read=a1"))["readers"]]
    ok(client.post("/views", json=[view(reader, "a1")]))
    assert ok(client.get("/recommendations", params={"user": reader}))["basis"] == "trending"
    wait_until(lambda: reader not in client.engine.model.recommender().graph.readers, seconds=10)


def test_an_expiry_that_is_no_time_is_refused(embedded, serve):
    client = serve(embedded)
    response = client.post("/articles", json=[{"article_id": "a1", "expires": "soon"}])
    assert response.status_code == 422 and "soon" in response.text
    assert ok(client.post("/articles", json=[{"article_id": "a1", "expires": None, "tags": ["x"]}]))["changed"] == 1
