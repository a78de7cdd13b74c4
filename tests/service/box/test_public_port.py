"""What a browser, or a program that poses as one, can and cannot do."""

import json
import logging
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import cohits
from cohits.cli import main
from cohits.errors import InputError
from cohits.graph.writing import double_counting
from cohits.graph.writing.edit import edit
from cohits.graph.writing.visiting import PageView
from cohits.ingest.proxies import Proxies, address
from cohits.service.box import ids as signing
from cohits.service.box import influence
from cohits.tasks import visitors
from cohits.times import HOUR, SECOND, now, to_datetime
from tests.service.box.browsers import ARTICLES, ORIGIN, PUBLIC, READER_KEY, Visitor, token, url, written
from tests.service.helpers import KEY, SAMPLE_VIEWS, listed, ok
from tests.support.logs import ids, wait_until, with_sample
from tests.support.web_server import AGENT


@pytest.fixture(autouse=True)
def reader_key(monkeypatch):
    monkeypatch.setenv("COHITS_READER_KEY", READER_KEY)


@pytest.fixture
def client(embedded, serve):
    return serve(embedded, **PUBLIC)


def test_a_visit_gets_the_lists_of_every_other_interface(site, serve):
    client = serve(with_sample(site), **PUBLIC)
    visitor = Visitor(client)
    for read in (["a1"], ["a1", "a2"]):
        shown = visitor.open(read[-1], view=False)
        assert shown == ids(site.recommend(read=read, placement="next")) == listed(client, read=read, placement="next")
    assert written(client, site) == {}
    site.hide(shown[0])
    site.set_placement("next", k=3, pin="a40")
    changed = visitor.open("a2", view=False)
    assert len(changed) == 3 and changed[0] == "a40" and shown[0] not in changed


def test_a_view_counts_once_a_visit(site, serve):
    client = serve(with_sample(site), **PUBLIC)
    visitor = Visitor(client)
    for page in ("a1", url("a2") + "?utm_source=x", "a1", "/tag/space"):
        visitor.open(page)
    assert list(written(client, site).values()) == [["a1", "a2"]]
    assert site.status().views == SAMPLE_VIEWS + 2


def test_a_slow_fit_does_not_keep_views_from_the_store(client, embedded):
    with client.engine.model.turns.take():
        Visitor(client).open("a1")
        wait_until(lambda: embedded.status().views == SAMPLE_VIEWS + 1)


def test_boxes_do_not_repeat_each_other(client, embedded):
    embedded.set_placement("factors", method="mf", k=4)
    wait_until(lambda: "factors" in client.get(f"{client.public}/box.js").text)
    *lists, unknown = Visitor(client).open("a1", ["next", "related", "factors", "latest", "nxt"], exclude=["a7"])
    shown = [article for items in lists for article in items]
    assert len(shown) == len({*shown} - {"a1", "a7"}) == 34 and unknown is None


def test_an_unknown_page_gets_what_is_trending(client, embedded):
    trending = ids(embedded.recommend(placement="next"))
    for page in ("/not-there", "https://elsewhere.example/", "javascript:/alert(1)", "/\x00"):
        assert Visitor(client).open(page) == trending
    visitor = Visitor(client)
    visitor.open("a1")
    assert set(visitor.open("/not-there", ["related"])) != set(ids(embedded.similar("a1")))
    assert len(embedded.graph().catalogue) == 40


def test_it_cannot_reach_an_unpublished_article(embedded, serve):
    later = datetime.now(UTC) + timedelta(hours=1)
    embedded.ingest([{"id": "a41", "title": "Lunar lander secret", "url": url("a41"), "published": later}])
    embedded.ingest(views=[{"user_id": "someone", "article_id": "/account/someone"}])
    embedded.set_placement("next", pin="a41", k=100)
    client = serve(embedded, **PUBLIC)
    everything = ["next", "related", "latest", "most-read"]
    as_unknown = Visitor(client).open("/not-there", everything)
    for page, read in ((url("a41"), []), ("/not-there", ["a41"]), ("/account/someone", ["/account/someone"])):
        visitor = Visitor(client)
        assert visitor.open(page, everything, read=read) == as_unknown and visitor.reply["article"] is None
    assert "a41" not in json.dumps(Visitor(client).open("a1", everything)) and "someone" not in str(as_unknown)
    assert list(written(client, embedded).values()) == [["a1"]]


def test_a_site_without_a_catalogue_shows_no_url_from_its_log(tmp_path, serve):
    with cohits.open(tmp_path / "site.db") as site:
        site.ingest(views=[{"user_id": "u", "article_id": page} for page in ("/account/u", "/b")])
        assert Visitor(serve(site, **PUBLIC)).open("/b") == []


def test_it_has_no_route_of_the_private_port(embedded, serve):
    client = serve(embedded, KEY, **PUBLIC)
    headers = {"Authorization": f"Bearer {KEY}", "Origin": ORIGIN, "Host": client.url.removeprefix("http://")}
    paths = [*ok(client.get("/openapi.json"))["paths"], "/", "/docs", "/openapi.json", "/static/page.js"]
    for path in paths:
        for method in ("GET", "POST", "PUT", "DELETE"):
            body = {"users": ["reader-1"]} if path == "/forget" else [{"article_id": "new"}]
            status = client.request(method, client.public + path, headers=headers, json=body).status_code
            assert status == (422 if (method, path) == ("POST", "/forget") else 404)
    assert client.post("/box", headers=headers, json={"url": "/"}).status_code == 404


def test_it_cannot_name_a_reader(client, embedded):
    stranger, own = Visitor(client).open("a1", view=False), Visitor(client, storage="lasting")
    own.open("a2")
    [stored] = written(client, embedded)
    kind, name, expiry, signature = own.id.split(".")
    assert Visitor(client).post("box", url="/", user="reader-1").status_code == 422
    for forged in ("reader-1", stored, f"{kind}.{name}.{expiry}9.{signature}", f"{kind}.{name}.{expiry}.", "é.."):
        forger = Visitor(client, storage="lasting")
        assert forger.open("a1", id=forged, view=False) == stranger and name not in forger.id
        assert forger.post("forget", ids=[forged]).status_code == 422
    unsigned, timeless = token("reader-1", algorithm="none"), token("reader-1", None)
    tokens = [token("reader-1", -1), token("reader-1", key="x" * 32), token("reader-1", 10**9), token(stored)]
    for forged in (*tokens, token(None), token("a\0"), unsigned, timeless, "reader-1", "W1tb" * 1000 + ".e30."):
        forger = Visitor(client)
        assert forger.open("a1", reader=forged, view=False) == stranger and "not accepted" in forger.reply["problem"]
        assert forger.post("forget", reader=forged).status_code == 422
    assert list(written(client, embedded)) == [stored] and embedded.store.read.known_readers(["reader-1"])


def test_only_the_sites_own_pages_may_ask(client, caplog):
    for origin in (f"{ORIGIN}.evil.example", "http://www.news.example", "null"):
        response = Visitor(client, Origin=origin).post("box", url="/")
        assert response.status_code == 403 and response.json()["detail"].endswith("--origin")
        assert response.headers["access-control-allow-origin"] == "*" and repr(origin) in caplog.text
    assert Visitor(client).post("box", url="/").headers["access-control-allow-origin"] == ORIGIN


def test_large_requests_are_refused(client):
    visitor = Visitor(client)
    assert visitor.post("box", url="/" * 70_000).status_code == 413
    chunks = (b" " * 10_000 for _ in range(7))
    assert client.post(f"{client.public}/box", content=chunks, headers=visitor.headers).status_code == 413
    for more in ({"placements": ["next"] * 9}, {"read": ["a1"] * 31}, {"exclude": ["a1"] * 201}, {"view": "yes"}):
        assert visitor.post("box", url="/", **more).status_code == 422


def test_robots_and_prefetches_get_lists_and_do_not_count(client, embedded):
    for headers in ({"User-Agent": "Googlebot/2.1"}, {"User-Agent": ""}, {"Sec-Purpose": "prefetch;prerender"}):
        assert len(Visitor(client, **headers).open("a1")) == 10
    assert 'cohits_box_views_total{outcome="robot"} 2.0' in client.get("/metrics").text
    assert written(client, embedded) == {}


def test_without_storage_no_id_ties_views_together(client, embedded):
    for visitor in (Visitor(client, storage="off"), Visitor(client, storage="lasting", **{"Sec-GPC": "1"})):
        for page in ("a1", "a2"):
            visitor.open(page, reader=token("reader-1") if visitor.storage != "off" else None)
            assert visitor.id is None
    assert sorted(written(client, embedded).values()) == [["a1"], ["a1"], ["a2"], ["a2"]]


def test_an_id_ends_with_its_visit_unless_it_lasts(client, embedded, monkeypatch):
    passing, lasting = Visitor(client), Visitor(client, storage="lasting")
    start = signing.time.time()
    for minutes, page in ((0, "a1"), (29, "a2"), (58, "a3"), (89, "a4")):
        monkeypatch.setattr(signing, "time", type("Clock", (), {"time": lambda at=start + 60 * minutes: at}))
        for visitor in (passing, lasting):
            visitor.open(page, read=[])
    assert sorted(written(client, embedded).values()) == [["a1", "a2", "a3"], ["a1", "a2", "a3", "a4"], ["a4"]]
    assert not {"a1", "a2", "a3", "a4"} & set(lasting.open("a7", read=[], placements=["most-read"]))


def test_another_process_knows_the_ids(embedded, serve):
    visitor = Visitor(first := serve(embedded, **PUBLIC))
    visitor.open("a1")
    visitor.client = serve(embedded, **PUBLIC)
    visitor.open("a2")
    written(first, embedded)
    assert list(written(visitor.client, embedded).values()) == [["a1", "a2"]]


def test_a_token_joins_the_visit_to_the_readers_history(site, serve):
    site = with_sample(site)
    site.ingest(views=[{"user_id": 17, "article_id": "a2"}])
    client = serve(site, **PUBLIC)
    visitor = Visitor(client)
    visitor.open("a1")
    shown = visitor.open("a3", reader=token(17))
    assert not {"a1", "a2", "a3"} & set(shown) and visitor.id is None and "a8" in shown
    assert written(client, site) == {}
    assert sorted(site.store.read.articles_of(["17"])) == ["a1", "a2", "a3"]
    assert site.status().views == SAMPLE_VIEWS + 3


def test_a_visitor_is_forgotten_at_once_and_scrubbed_later(site, serve, monkeypatch, tmp_path):
    client = serve(with_sample(site), **PUBLIC)
    visitor, other = Visitor(client, storage="lasting"), Visitor(client)
    for page in ("a1", "a2"):
        visitor.open(page)
    [stored], epoch = written(client, site), site.store.read.metadata().epoch
    wait_until(lambda: stored in client.engine.model.recommender().graph.readers)
    visitor.open("a3")  # not yet written
    ok(visitor.post("forget", ids=[visitor.id], reader=token("reader-1")))
    assert not site.store.read.known_readers([stored, "reader-1"])
    assert ok(client.get("/recommendations", params={"user": stored}))["basis"] == "trending"
    visitor.open("a4")
    other.open("a5")
    assert list(written(client, site).values()) == [["a5"]]
    wait_until(lambda: stored not in client.engine.model.recommender().graph.readers)
    visitors.scrub(site.store)
    assert site.store.read.metadata().epoch == epoch  # so nothing was read anew
    monkeypatch.setattr(visitors, "SCRUB_AFTER", 0)
    site.refresh()
    assert not any(stored in change.body for change in site.store.read.changes(0))
    assert not any(stored.encode() in file.read_bytes() for file in tmp_path.glob("site.db*") if file.is_file())


def test_forgetting_has_a_rate_limit(client):
    visitor = Visitor(client)
    statuses = [visitor.post("forget", ids=["x"]).status_code for _ in range(25)]
    assert statuses[:20] == [422] * 20 and statuses[-1] == 429
    assert Visitor(client).post("forget", ids=["x"]).status_code == 422


@pytest.mark.parametrize("target", ["old", "new"])
@pytest.mark.parametrize("addresses", [lambda at: "203.0.113.7", lambda at: f"9.9.9.{at % 250}, 2001:db8::{at:x}"])
def test_one_address_can_neither_make_an_article_trend_nor_link_it(tmp_path, serve, target, addresses):
    random, clock = np.random.default_rng(0), datetime.now(UTC)
    ages = {f"a{at}": timedelta(hours=3 * at) for at in range(1, 60)} | {"a99": timedelta(days=target == "old")}
    articles = [{"id": name, "url": url(name), "published": clock - age} for name, age in ages.items()]
    views = [
        {"user_id": f"u{at}", "article_id": f"a{one}", "time": clock - timedelta(seconds=9 * at + 2 * back)}
        for at in range(1500)
        for back, one in enumerate(random.geometric(0.12, 3).clip(1, 59))
    ]
    with cohits.open(tmp_path / "site.db") as site:
        site.ingest(articles, [*views, {"user_id": "u9", "article_id": "a99", "time": clock - timedelta(minutes=9)}])
        client = serve(site, **PUBLIC)
        for at in range(1000):
            visitor = Visitor(client, addresses(at))
            assert len(visitor.open("a1")) == len(visitor.open("a99")) == 10
        assert sum("a99" in read for read in written(client, site).values()) == influence.AT_ONCE
        assert "a99" not in ids(site.recommend()) + ids(site.recommend(read=["a1"]))
        for _ in range(60):  # but readers can
            Visitor(client).open("a99", [])
        written(client, site)
        assert "a99" in ids(site.recommend())[:3]


def test_a_shared_address_keeps_its_share_of_a_busy_article():
    shares, counted = influence.Shares(), 0
    for other in range(1, 5001):
        assert shares.allows(other, "top story")
        counted += shares.allows(0, "top story")
    assert 50 <= counted <= 50 + influence.AT_ONCE + 1


@given(st.lists(st.ip_addresses().map(str) | st.text("x:[].1", max_size=5), max_size=4))
def test_only_a_trusted_proxy_is_believed(claimed):
    proxies, header = Proxies(["10.0.0.0/8", "::1"]), ", ".join(claimed)
    assert proxies.visitor("203.0.113.7", header) == address("203.0.113.7")
    for spelling in ("203.0.113.7", "203.0.113.7:4711", "[::ffff:203.0.113.7]:80"):
        assert proxies.visitor("::1", f"{header}, {spelling}, 10.1.2.3") == address("203.0.113.7")
    assert proxies.visitor("::1", f"{header},unknown") == address("::1")


def test_an_unnamed_proxy_is_noticed(embedded, serve, caplog):
    client = serve(embedded, public_port=0, origin=ORIGIN + "/")
    with caplog.at_level(logging.WARNING, "cohits"):
        for _ in range(12):
            Visitor(client).open("a1")
    assert caplog.text.count("--trusted-proxy 127.0.0.1") == 1
    assert len(written(client, embedded)) == 3


def test_no_address_is_stored(client, embedded, tmp_path):
    Visitor(client, "203.0.113.7").open("a1")
    assert written(client, embedded)
    assert not any(b"203.0.113" in file.read_bytes() for file in tmp_path.iterdir() if file.is_file())


def test_the_script_is_small_and_cached(client):
    response = client.get(f"{client.public}/box.js")
    assert response.headers["content-encoding"] == "gzip" and int(response.headers["content-length"]) < 5000
    assert response.num_bytes_downloaded < 5000 and '{"next":10,' in response.text
    assert client.get(f"{client.public}/box.js", headers={"If-None-Match": response.headers["etag"]}).status_code == 304


def test_lists_come_from_memory_while_neo4j_hangs(neo4j, serve):
    with cohits.open(neo4j.uri) as site:
        client = serve(with_sample(site), **PUBLIC)
        site.hide("a7")
        asks = [{}, {"reader": token("reader-1")}]
        before = [Visitor(client).open("a1", ["next", "related"], view=False, **ask) for ask in asks]
        neo4j.hang(True)
        try:
            during = [Visitor(client).open("a1", ["next", "related"], **ask) for ask in asks]
        finally:
            neo4j.hang(False)
        assert during[0] == before[0] and "a7" not in during[0][0]
        assert not set(site.store.read.articles_of(["reader-1"])) & set(during[1][0]) and len(during[1][0]) == 10
        assert list(written(client, site).values()) == [["a1"]]


def test_and_while_the_file_is_gone(client, embedded, tmp_path):
    before, files = Visitor(client).open("a1", view=False), list(tmp_path.glob("cohits.db*"))
    for file in files:
        file.rename(file.with_name("away-" + file.name))
    assert client.get("/health").status_code == 503
    assert Visitor(client).open("a1") == before
    for file in files:
        file.with_name("away-" + file.name).rename(file)
    assert list(written(client, embedded).values()) == [["a1"]]


def test_loading_the_log_of_the_same_views_is_refused(client, embedded, tmp_path):
    random, start = np.random.default_rng(0), (now() // HOUR - 3) * HOUR

    def traffic():
        times = np.sort(start + random.integers(2 * HOUR, size=20_000))
        return [
            PageView("v", f"a{one}", int(at)) for one, at in zip(random.zipf(1.6, 20_000) % 40 + 1, times, strict=True)
        ]

    def log(views):
        return [
            {"user": at, "url": url(one), "time": to_datetime(time - 2 * SECOND)}
            for at, (_, one, time, _) in enumerate(views)
        ]

    edit(embedded.store, double_counting.keep, double_counting.Sampler().choose(views := traffic()))
    with pytest.raises(InputError, match="the box has recorded these views already"):
        embedded.ingest(views=log(views))
    assert embedded.status().views == SAMPLE_VIEWS
    assert embedded.ingest(views=log(traffic())).views_added == 20_000  # such as an app's, in the same hours


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--public-port", "0"], "--public-port needs --origin"),
        (["--public-port", "8000", "--origin", ORIGIN], "must differ"),
        (["--public-port", "0", "--origin", "news.example"], "is not an origin"),
        (["--public-port", "0", "--origin", ORIGIN, "--trusted-proxy", "nginx"], "not an address or a network"),
        (["--feed", "file:///etc/passwd"], "http"),
    ],
)
def test_a_wrong_start_is_refused(tmp_path, capsys, arguments, words):
    port = [] if "8000" in arguments else ["--port", "0"]
    assert main(["serve", "--store", str(tmp_path / "x.db"), *port, *arguments]) == 2
    assert words in capsys.readouterr().err


def test_a_site_that_only_serves_expires_its_visits(embedded, serve):
    ago = {"old": datetime.now(UTC) - timedelta(32), "new": datetime.now(UTC)}
    embedded.ingest(views=[{"user_id": f"cohits:visit:{name}", "article_id": "a1", "time": ago[name]} for name in ago])
    client = serve(embedded, **PUBLIC)
    wait_until(lambda: list(written(client, embedded)) == ["cohits:visit:new"], 20)


def test_so_is_a_quiet_sites_log(client, embedded, tmp_path):
    lines = []
    for article in ("a1", "a2", "a3", "a4"):
        Visitor(client).open(article)
        when = f"{datetime.now(UTC):%d/%b/%Y:%H:%M:%S +0000}"
        lines.append(
            f'203.0.113.7 - - [{when}] "GET {url(article).removeprefix(ARTICLES)} HTTP/1.1" 200 9 "-" "{AGENT}"\n'
        )
    written(client, embedded)
    (tmp_path / "access.log").write_text("".join(lines))
    with pytest.raises(InputError, match="of 4 of its views, 4 are in this input"):
        embedded.ingest(views=tmp_path / "access.log")


def test_a_model_that_ran_ahead_of_its_metadata_needs_no_store(embedded, monkeypatch):
    """Under load, views arrive between reading the metadata and reading the changes."""
    embedded.graph()
    embedded.hide("a7")
    metadata = embedded.store.read.metadata()
    embedded.ingest(views=[{"user_id": "u", "article_id": "a1"}])
    recommender = embedded.recommenders.of(whole=True, metadata=metadata)
    listed_before = recommender.listed(metadata)
    monkeypatch.setattr(recommender, "store", None)
    assert not recommender.snapshot.precedes(metadata) and recommender.listed(metadata) is listed_before
