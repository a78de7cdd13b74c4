"""What real feeds do to an entry's text, time, id and link."""

import json
from datetime import UTC, datetime, timedelta

import pytest

import cohits
from tests.ingest.reading import Read, at, write

NAMESPACES = (
    'xmlns:content="http://purl.org/rss/1.0/modules/content/" xmlns:media="http://search.yahoo.com/mrss/" '
    'xmlns:feedburner="http://rssnamespace.org/feedburner/ext/1.0"'
)


def read(tmp_path, *items, channel="", **options):
    entries = "".join(f"<item>{item}</item>" for item in items)
    feed = f'<rss version="2.0" {NAMESPACES}><channel>{channel}{entries}</channel></rss>'
    return Read(write(tmp_path / "feed.xml", feed), **options)


def test_a_caption_is_neither_text_nor_title(tmp_path):
    caption = "<media:title>Photo</media:title><media:description>A long caption of a boat</media:description>"
    photo = f'<media:content url="https://cdn.example/a.jpg" medium="image">{caption}</media:content>'
    full = f"<guid>a</guid>{photo}<title>Ferry</title><description>Lead</description>"
    posts = read(tmp_path, full + "<content:encoded>It sails.</content:encoded>", full.replace(">a<", ">b<")).articles
    assert [(post.title, post.lead, post.text) for post in posts] == [
        ("Ferry", "Lead", "It sails."),
        ("Ferry", "Lead", None),
    ]


@pytest.mark.parametrize(
    ("zone", "language", "ours", "utc"),
    [
        ("CEST", "de", "UTC", "10:00"),
        ("AEST", "en", "UTC", "02:00"),
        ("BST", "en", "UTC", "11:00"),
        ("IST", "en", "UTC", "06:30"),
        ("IST", "en", "Europe/Dublin", "11:00"),
        ("CST", "en", "UTC", "18:00"),
        ("CST", "zh-CN", "UTC", "04:00"),
        ("CST", "", "Asia/Shanghai", "04:00"),
    ],
)
def test_a_zone_by_name(tmp_path, zone, language, ours, utc):
    item = f"<guid>a</guid><title>Ferry</title><pubDate>Tue, 04 Jun 2024 12:00:00 {zone}</pubDate>"
    (post,) = read(tmp_path, item, channel=f"<language>{language}</language>", timezone=ours).articles
    assert post.published_at == at(f"2024-06-04T{utc}")


def test_a_fresh_entry_in_cst_is_from_china(tmp_path):
    there = datetime.now(UTC) + timedelta(hours=7)
    assert read(tmp_path, f"<guid>a</guid><title>Ferry</title><pubDate>{there:%d %b %Y %X} CST</pubDate>").public


def test_a_fragment_separates_entries_only_if_their_links_have_one(tmp_path):
    page = "https://news.example/ferry"
    listed = [f"<guid>{page}#{n}</guid><link>{page}</link><title>Ferry</title>" for n in (0, 3)]
    live = [f"<guid>{page}#{n}</guid><link>{page}#{n}</link><title>Update</title>" for n in (1, 2)]
    assert list(read(tmp_path, *listed, *live).public) == ["/ferry", f"{page}#1", f"{page}#2"]


@pytest.mark.parametrize(
    ("query", "article_id", "kept"),
    [
        ("?at_medium=RSS&amp;at_campaign=rss", "/a?at_campaign=rss&at_medium=RSS", ""),
        (
            "?id=%E8%88%B9&amp;utm_source=rss&amp;mod=rss_world#top",
            "/a?id=%E8%88%B9&mod=rss_world",
            "?id=%E8%88%B9#top",
        ),
        ("?slug=rss-is-back", "/a?slug=rss-is-back", "?slug=rss-is-back"),
    ],
)
def test_a_link_loses_the_feeds_campaign_and_keeps_its_id(tmp_path, query, article_id, kept):
    (post,) = read(tmp_path, f"<title>Ferry</title><link>https://news.example/a{query}</link>").articles
    assert (post.id, post.url) == (article_id, f"https://news.example/a{kept}")


def test_so_does_a_json_feeds(tmp_path):
    item = {"id": "7", "title": "Ferry", "url": "https://news.example/a?at_medium=feed"}
    feed = {"version": "https://jsonfeed.org/version/1.1", "items": [item]}
    (post,) = Read(write(tmp_path / "feed.json", json.dumps(feed))).articles
    assert (post.id, post.url) == ("7", "https://news.example/a")


def test_views_find_an_article_that_was_stored_with_the_feeds_campaign(tmp_path):
    link = "https://news.example/a?at_medium=RSS"
    read(tmp_path, f"<title>Ferry</title><link>{link}</link>")
    with cohits.open(tmp_path / "cohits.db") as site:
        site.ingest([{"url": link, "title": "Ferry"}], [{"user_id": "kim", "url": "https://news.example/a"}])
        assert site.ingest(tmp_path / "feed.xml").articles_added == 0
        site.ingest(views=[{"user_id": "ann", "url": link}])
        graph = site.graph()
        assert (graph.catalogue.ids, graph.activity.article_degrees.tolist()) == (["/a?at_medium=RSS"], [2])


@pytest.mark.parametrize("stored_id", ["https://news.example/a#0", "7"])
def test_nor_is_one_loaded_again_that_was_stored_under_another_id(tmp_path, stored_id):
    link = "https://news.example/a?at_medium=RSS"
    read(tmp_path, f"<guid>https://news.example/a#3</guid><title>Ferry</title><link>{link}</link>")
    with cohits.open(tmp_path / "cohits.db") as site:
        site.ingest([{"article_id": stored_id, "url": link, "title": "Ferry"}])
        for _ in range(2):  # the first load changes its URL
            assert site.ingest(tmp_path / "feed.xml").articles_added == 0
        catalogue = site.graph().catalogue
        assert (catalogue.ids, catalogue.urls) == ([stored_id], ["https://news.example/a"])


def test_the_link_behind_a_proxy(tmp_path):
    links = (
        "<link>http://proxy.example/~r/a/~3/X/</link><feedburner:origLink>https://news.example/a</feedburner:origLink>"
    )
    (post,) = read(tmp_path, f"<title>Ferry</title>{links}").articles
    assert (post.id, post.url) == ("/~r/a/~3/X", "https://news.example/a")
