from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.service.helpers import FOOD, listed, ok, view
from tests.support.logs import SPACE, with_sample


def test_lists_are_those_of_the_python_api(site, serve):
    client = serve(with_sample(site), method="cohits")
    for asked in (
        {"user": "reader-17"},
        {"user": "nobody", "k": 3},
        {"read": ["a1", "a7"], "exclude": ["a13", "a31"]},
        {"user": "reader-17", "read": ["a2"], "category": ["food", "SPACE"]},
        {"read": ["https://news.example/001-story/?utm_source=x"]},
    ):
        expected = [(one.article_id, one.score, one.title) for one in site.recommend(method="cohits", **asked)]
        for response in (client.get("/recommendations", params=asked), client.post("/recommendations", json=asked)):
            assert [(one["article_id"], one["score"], one["title"]) for one in ok(response)["items"]] == expected
    assert listed(client, user="reader-3", method="popular") == [
        one.article_id for one in site.recommend("reader-3", method="popular")
    ]


def test_reasons_basis_and_related_articles(embedded, serve):
    client = serve(embedded)
    answer = ok(client.get("/recommendations", params={"read": ["a1", "made-up"], "explain": "true", "k": 3}))
    assert (answer["basis"], answer["unknown"]) == ("history", ["made-up"])
    assert SPACE & {item["article_id"] for item in answer["items"]}
    assert any(reason["article_id"] == "a1" for reason in answer["items"][0]["reasons"])
    assert ok(client.get("/recommendations"))["basis"] == "trending"
    assert listed(client, "/similar", article="a2") == [one.article_id for one in embedded.similar("a2")]
    assert listed(client, read="a1", max_age="1h") == []


def test_ids_may_hold_any_character(site, serve):
    client = serve(with_sample(site), method="content")
    for odd in ("a/b?c=d&e#f", "100%25 +", "読者𠮷", "007", "../../views.csv", "' OR 1=1 //"):
        ok(client.post("/articles", json=[{"article_id": odd, "title": "Moon rover finds lunar ice"}]))
        ok(client.post("/views", json=[view(odd, odd)]))
        assert listed(client, user=odd, k=1)[0] not in FOOD | {odd}
        assert [one["article_id"] for one in ok(client.get("/history", params={"user": odd}))] == [odd]
        assert odd not in listed(client, "/similar", article=odd)


def test_bad_questions_get_one_message(embedded, serve):
    client = serve(embedded)
    for query, status, words in (
        ("k=0", 422, "query.k"),
        ("k=1001", 422, "1000"),
        ("k=ten", 422, "integer"),
        ("user=", 422, "not be empty"),
        ("user=a%00", 422, "NUL"),
        ("usr=reader-17", 422, "query.usr"),
        ("max_age=soon", 422, "duration"),
        ("method=best", 422, "choose from blend"),
        ("&".join(["read=a1"] * 1001), 422, "1000"),
        ("read=made-up", 404, "no article 'made-up'"),
    ):
        response = client.get(f"/recommendations?{query}")
        assert response.status_code == status and words in response.json()["detail"], response.text
    assert client.get("/similar?article=made-up").status_code == 404
    for body in (b"{", b'{"user": "\\ud800"}', b'{"\\ud800": 1}', b"[" * 100_000, b"\xff"):
        response = client.post("/recommendations", content=body, headers={"content-type": "application/json"})
        assert response.status_code in (400, 422) and response.json()["detail"]


def test_questions_asked_together_get_their_own_answers(embedded, serve):
    client = serve(embedded)
    asked = [{"user": f"reader-{n}", "k": 2 + n % 3} if n % 4 else {"read": f"a{n}"} for n in range(1, 41)]
    alone = [listed(client, **one) for one in asked]
    with ThreadPoolExecutor(16) as pool:
        assert list(pool.map(lambda one: listed(client, **one), asked)) == alone


@pytest.mark.parametrize("key", [None, "k" * 16])
def test_openapi_describes_every_route(embedded, serve, key):
    paths = ok(serve(embedded, key).get("/openapi.json"))["paths"]
    assert set(paths) >= {"/recommendations", "/similar", "/views", "/articles", "/hide", "/forget", "/metrics"}
    hot = paths["/recommendations"]["get"]
    assert {one["name"] for one in hot["parameters"]} >= {"user", "read", "k", "category", "max_age", "exclude"}
    assert ("security" in hot) == bool(key)
