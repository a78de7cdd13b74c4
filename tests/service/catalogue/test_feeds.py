"""Polling feeds on a real server."""

import gzip
import json
import time
from email.utils import formatdate
from itertools import pairwise

import httpx
import pytest

from cohits.errors import InputError
from cohits.ingest.options import IngestOptions
from cohits.service.catalogue import Feeds
from cohits.service.catalogue.entries import read_entries
from cohits.service.catalogue.fetching import Answer
from tests.ingest import test_platforms as platforms
from tests.support.logs import wait_until

DATE = "<pubDate>Tue, 02 Jan 2024 09:00:00 GMT</pubDate>"


def item(name, more=DATE, title="News"):
    return f'<item><guid isPermaLink="false">{name}</guid><title>{title}</title><link>/{name}/</link>{more}</item>'


def rss(*items):
    namespace = 'xmlns:content="http://purl.org/rss/1.0/modules/content/"'
    return f'<rss version="2.0" {namespace}><channel>{"".join(items)}</channel></rss>'


def ids(site):
    return set(site.store.read.article_ids()) - set(site.store.read.article_ids(removed_only=True))


def stored(site, article_id):
    return site.store.read.articles([article_id])[0]


def feeds(site, web, path="/feed", **options):
    return Feeds(site, [web.origin + path], **{"every_seconds": 0.02} | options)


def failures(logged):
    return [message for message in logged if message.startswith("Cannot load")]


def test_new_articles_arrive_and_an_unchanged_feed_writes_nothing(site, web, running):
    changes = []
    web.pages["/feed"] = rss(item("a"))
    running(feeds(site, web, on_change=lambda: changes.append(ids(site))))
    wait_until(lambda: changes)
    assert stored(site, "a").url == f"{web.origin}/a/"
    before = site.store.read.metadata()
    web.pages["/feed"] = lambda _: rss(f"<lastBuildDate>{time.time()}</lastBuildDate>", item("a"))
    web.wait_for("/feed", 3)
    running(feeds(site, web, on_change=lambda: changes.append("restarted")))
    web.wait_for("/feed", 8)
    assert site.store.read.metadata() == before
    web.pages["/feed"] = rss(item("b"))
    wait_until(lambda: len(changes) > 1)
    assert {found.article_id for found in site.recommend()} == {"a", "b"}


def test_the_first_poll_is_at_once_and_close_does_not_wait_for_a_request(local, web, running):
    closed = []
    web.pages["/feed"] = lambda _: wait_until(lambda: closed) or rss(item("a"))
    polling = running(feeds(local, web, every_seconds=3600))
    wait_until(lambda: web.requests)
    polling.close()
    closed.append(True)
    time.sleep(0.5)
    assert not ids(local)


def test_requests_are_conditional(local, web, running, logged):
    validators = {"ETag": '"1é"', "Last-Modified": "Tue, 02 Jan 2024 09:00:00 GMT"}
    web.pages["/feed"] = lambda request: (
        304 if "If-None-Match" in request.headers else (200, validators, rss(item("a")))
    )
    running(feeds(local, web))
    web.wait_for("/feed", 3)
    asked = web.requests[2].headers
    assert [asked["If-None-Match"], asked["If-Modified-Since"]] == list(validators.values())
    assert (ids(local), failures(logged)) == ({"a"}, [])


def test_a_scheduled_entry_arrives_though_the_feed_stays_the_same(local, web, running):
    feed = rss(item("a", f"<pubDate>{formatdate(time.time() + 3, usegmt=True)}</pubDate>"))
    web.pages["/feed"] = lambda request: 304 if "If-None-Match" in request.headers else (200, {"ETag": '"1"'}, feed)
    running(feeds(local, web))
    wait_until(lambda: ids(local) == {"a"})


ROW = {"id": "a", "title": "東京"}
FORMATS = {
    "csv": "id,title\na,東京\n",
    "json": json.dumps([ROW]),
    "wrapped json": json.dumps({"articles": [ROW]}),
    "json feed": json.dumps({"version": "https://jsonfeed.org/version/1.1", "title": "News", "items": [ROW]}),
    "one json line": (200, {"Content-Type": "application/x-ndjson"}, json.dumps(ROW)),
    "mislabelled": (200, {"Content-Type": "text/html; charset=iso-8859-1"}, rss(item("a", title="東京"))),
    "charset": (200, {"Content-Type": "text/xml; charset=euc-jp"}, rss(item("a", title="東京")).encode("euc-jp")),
    "gzip": (200, {"Content-Encoding": "gzip"}, gzip.compress(gzip.compress("id,title\na,東京\n".encode()))),
    "markdown": "---\ntitle: 東京\n---\nText",
}


@pytest.mark.parametrize("name", FORMATS)
def test_the_content_decides_the_format(local, web, running, logged, name):
    web.pages["/a.md"] = FORMATS[name]
    running(feeds(local, web, "/a.md"))
    web.wait_for("/a.md")
    assert (failures(logged), stored(local, "a").title) == ([], "東京")


@pytest.mark.parametrize("body", [rss(), "[]", '{"articles": []}', "id,title\n"])
def test_a_feed_may_be_empty(local, web, running, logged, body):
    web.pages["/feed"] = body
    running(feeds(local, web))
    web.wait_for("/feed")
    assert (failures(logged), ids(local)) == ([], set())


def drip(start):
    def answer(request):
        request.wfile.write(start)
        while True:
            request.wfile.write(b"x")
            time.sleep(0.05)

    return answer


FAILURES = {
    "status 503": 503,
    "status 404": 404,
    "not RSS": "<!DOCTYPE html><html><title>Log in</title><a href='/login'>url</a></html>",
    "neither a feed": "No such page: /feed?token=SECRET",
    "one JSON object": '{"url": "/login", "title": "Log in", "errors": []}',
    "it is empty": "",
    "not closed": rss(item("b"))[:-12],
    "cut short": (200, {"Content-Length": 1000}, "id,title\nb,Half a ti"),
    "larger than the limit": "id,title\nb," + "x" * 20_000,
    "limit of 10,000 bytes": (200, {"Content-Encoding": "gzip"}, gzip.compress(b"id,title\nb," + b"x" * 10**6)),
    "no complete answer": drip(b"HTTP/1.0 200 OK\r\n\r\n"),
    "answer in 1 seconds": drip(b"HTTP/1.0 200 OK\r\nX-Slow: "),
    "redirects more than": (302, {"Location": "/feed?token=SECRET"}, ""),
    "not one of the site's origins": (302, {"Location": "ftp://127.0.0.1/SECRET"}, ""),
}


@pytest.mark.parametrize("cause", FAILURES)
def test_a_failure_changes_nothing_and_is_logged_once_without_secrets(local, web, running, logged, cause):
    local.ingest([{"id": "a", "title": "News"}])
    web.pages["/feed"] = FAILURES[cause]
    url = web.origin.replace("//", "//kim:SECRET@") + "/feed?token=SECRET"
    running(Feeds(local, [url], every_seconds=0.02, timeout_seconds=1, most_bytes=10_000))
    wait_until(lambda: failures(logged))
    web.wait_for("/feed")
    assert [cause in message for message in failures(logged)] == [True]
    assert ids(local) == {"a"}
    web.pages["/feed"] = rss(item("c"))
    wait_until(lambda: logged[-1].endswith("again"))
    assert stored(local, "c").url == f"{web.origin}/c/"
    assert web.requests[-1].headers["Authorization"].startswith("Basic ")
    assert "SECRET" not in "".join(logged)


def test_failures_back_off_and_honour_retry_after(local, web, running):
    times = []
    web.pages["/feed"] = lambda _: times.append(time.monotonic()) or (429, {"Retry-After": int(len(times) == 1)}, "")
    running(feeds(local, web, every_seconds=0.1))
    wait_until(lambda: len(times) == 5)
    gaps = [later - earlier for earlier, later in pairwise(times)]
    assert all(gap >= least for gap, least in zip(gaps, [1, 0.2, 0.4, 0.8], strict=True))


def test_redirects_stay_on_the_feeds_origin_and_the_sites(local, web, elsewhere, running, logged):
    web.pages = {
        "/feed": (301, {"Location": "/moved"}, ""),
        "/moved": (302, {"Location": f"{elsewhere.origin}/x/"}, ""),
    }
    elsewhere.pages["/x/"] = "url,title,image\nstory.html,News,1.jpg\n"
    url = web.origin.replace("//", "//kim:SECRET@") + "/feed"
    running(Feeds(local, [url]))
    wait_until(lambda: failures(logged))
    assert not elsewhere.requests
    running(Feeds(local, [url], origins=[elsewhere.origin]))
    wait_until(lambda: ids(local))
    assert stored(local, "/x/story.html").image == f"{elsewhere.origin}/x/1.jpg"
    assert "Authorization" not in elsewhere.requests[0].headers


def test_a_bad_entry_or_a_dead_feed_keeps_nothing_else_out(local, web, elsewhere, running, logged):
    elsewhere.close()
    web.pages["/feed"] = rss(item("a", "<pubDate>soon</pubDate>"), item("b"), "<item><guid>untitled</guid></item>")
    running(Feeds(local, [elsewhere.origin, f"{web.origin}/feed"], every_seconds=0.02))
    web.wait_for("/feed", 3)
    assert ids(local) == {"b"}
    assert ["entry 1: published 'soon'" in message for message in logged if "Bad entries" in message] == [True]
    assert "cannot connect" in failures(logged)[0]


def test_a_stored_article_is_neither_doubled_nor_made_poorer(site, web, running):
    full = {"id": "7", "url": f"{web.origin}/a/", "title": "Old", "text": "A long story. " * 20, "tags": "sponsored"}
    site.ingest([full])
    entry = {"id": "guid-a", "url": "/a/?utm_source=feed", "title": "New", "text": "A long story…", "tags": ["x"]}
    web.pages["/feed"] = json.dumps([entry])
    running(feeds(site, web))
    web.wait_for("/feed")
    article = stored(site, "7")
    assert (ids(site), article.title, article.text, article.url) == ({"7"}, "New", full["text"], full["url"])
    web.pages["/feed"] = json.dumps([entry | {"tags": ["y"]}])
    web.wait_for("/feed")
    assert stored(site, "7").tags == ["sponsored", "y"]


def test_the_entries_of_a_live_blog_stay_apart(local, web, running):
    entries = [{"id": name, "url": f"/live#{name}", "title": name} for name in "ab"]
    web.pages["/feed"] = json.dumps(entries[:1])
    running(feeds(local, web))
    web.wait_for("/feed")
    web.pages["/feed"] = json.dumps(entries)
    web.wait_for("/feed")
    assert ids(local) == {"a", "b"}


@pytest.mark.parametrize("date", [DATE, ""])
def test_a_feed_undoes_no_correction_and_no_withdrawal(local, web, running, date):
    web.pages["/feed"] = rss(item("a", date), item("b", date))
    first = running(feeds(local, web))
    web.wait_for("/feed")
    local.ingest([{"id": "a", "title": "Corrected"}, {"id": "b", "withdrawn": True}])
    web.pages["/feed"] = rss(item("a", date), item("b", date), item("c", date))
    web.wait_for("/feed")
    assert stored(local, "a").title == "Corrected"
    first.close()
    running(feeds(local, web))
    web.wait_for("/feed", 3)
    assert ids(local) == {"a", "c"}


def test_a_feed_can_withdraw_and_publish_again(local, web, running):
    running(feeds(local, web))
    for status, expected in (("live", {"a"}), ("draft", set()), ("live", {"a"})):
        web.pages["/feed"] = f"id,title,status\na,News,{status}\n"
        web.wait_for("/feed", 3)
        assert ids(local) == expected


@pytest.mark.parametrize("url", ["feed.xml", "file:///SECRET", "https://", "http://a:SECRET/"])
def test_what_is_no_url_is_refused(local, url):
    with pytest.raises(InputError, match=r"^feed 1 is not an http"):
        Feeds(local, [url])


@pytest.mark.parametrize(
    ("body", "article_id"),
    [
        (platforms.HATENA, "/entry/2024/03/14/090000"),
        (platforms.SITEMAP, "/ferry"),
        (json.dumps([platforms.WORDPRESS_POST]), "71"),
        (json.dumps({"posts": [platforms.GHOST_POST], "meta": {}}), "p1"),
        (json.dumps({"meta": {"exported_on": 1}, "data": platforms.GHOST_EXPORT}), "p1"),
    ],
    ids=["Hatena", "sitemap", "WordPress", "Ghost's API", "Ghost's export"],
)
def test_a_platforms_own_format_is_polled(local, web, running, body, article_id):
    web.pages["/feed"] = body
    running(feeds(local, web))
    wait_until(lambda: ids(local) == {article_id})


def test_a_sitemap_updates_the_article_on_its_own_host(local, web, running):
    local.ingest(
        articles=[{"id": host, "url": f"https://{host}.example/ferry/", "title": "A"} for host in ("en", "news")]
    )
    web.pages["/feed"] = platforms.SITEMAP
    running(feeds(local, web))
    wait_until(lambda: stored(local, "news").title == "Sea & sky")
    assert (ids(local), stored(local, "en").title) == ({"en", "news"}, "A")


@pytest.mark.parametrize(("query", "kept"), [("", ""), ("?id=5", "?id=5"), ("?at_medium=RSS", "")])
def test_an_id_that_is_made_of_a_relative_link_keeps_its_query(query, kept):
    body = f'<rss version="2.0"><channel><item><title>Ferry</title><link>ferry{query}</link></item></channel></rss>'
    answer = Answer(200, httpx.URL("https://news.example/news/feed"), httpx.Headers(), body.encode())
    (row,) = read_entries(answer, "feed", IngestOptions()).articles
    assert (row.id, row.url) == (f"/news/ferry{query}", f"https://news.example/news/ferry{kept}")
