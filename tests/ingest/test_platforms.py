"""Exports and API replies of blog platforms, and news sitemaps."""

import json

import pytest

from cohits.ingest.readers.shortcodes import post_text
from tests.ingest.reading import Read, at, refusal, write

HATENA = """\
AUTHOR: hana
TITLE: 図書館が開館
BASENAME: 2024/03/14/090000
STATUS: Publish
ALLOW COMMENTS: 1
CONVERT BREAKS: 0
DATE: 03/04/2024 09:00:00
CATEGORY: 地域
CATEGORY: 本
IMAGE: https://cdn.example/a.jpg
-----
BODY:
<p>朝から列ができた。</p>
-----
EXTENDED BODY:
<p>午後も続いた。</p>
-----
COMMENT:
AUTHOR: 通りすがり
IP: 192.0.2.7
DATE: 03/05/2024 10:00:00
おめでとう
-----
--------
AUTHOR: hana
TITLE: 書きかけ
BASENAME: memo
STATUS: Draft
DATE: 03/16/2024 09:00:00
-----
BODY:
秘密
-----
--------
"""
MOVABLE_TYPE = """\
AUTHOR: Ann
TITLE: Ferry back in service
BASENAME: ferry_back
STATUS: Publish
ALLOW PINGS: 0
CONVERT BREAKS: markdown
PRIMARY CATEGORY: Transport
CATEGORY: Harbour
DATE: 01/02/2024 03:30:00 PM
TAGS: "night boat",ferry,@front
-----
BODY:
It sails **hourly**.
--------
So they say.
-----
EXCERPT:
Short.
-----
--------
"""
GHOST_POST = {"id": "p1", "slug": "ferry", "title": "Ferry", "html": "<p>It sails.</p>", "comment_id": "p1"}
GHOST_EXPORT = {
    "posts": [
        GHOST_POST
        | {"status": "published", "published_at": "2024-03-04 10:00:00", "feature_image": "__GHOST_URL__/a.jpg"},
        GHOST_POST | {"id": "p2", "status": "draft"},
        GHOST_POST | {"id": "p3", "status": "published", "type": "page"},
        GHOST_POST | {"id": "p4", "status": "sent"},
    ],
    "users": [{"id": "u", "name": "Ann", "email": "ann@news.example"}],
    "tags": [{"id": "t1", "name": "Boats"}, {"id": "t2", "name": "Harbour"}, {"id": "t3", "name": "#import"}],
    "posts_tags": [{"post_id": "p1", "tag_id": f"t{n}", "sort_order": order} for n, order in ((1, 1), (2, 0), (3, 2))],
    "posts_authors": [{"post_id": "p1", "author_id": "u"}],
}
WORDPRESS_POST = {
    "id": 71,
    "date": "2024-03-04T19:00:00",
    "date_gmt": "2024-03-04T10:00:00",
    "status": "publish",
    "link": "https://news.example/ferry/",
    "title": {"rendered": "Ann&#8217;s ferry"},
    "content": {"rendered": '<p>[vc_row]It sails.[/vc_row]</p><img src="/a.jpg">', "protected": False},
    "categories": [3],
    "_embedded": {
        "author": [{"name": "Ann"}],
        "wp:term": [[{"taxonomy": "category", "name": "Sea &amp; sky"}], [{"taxonomy": "post_tag", "name": "boats"}]],
    },
}
SITEMAP = """<?xml version="1.0"?><?xml-stylesheet href="a.xsl"?>
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9" xmlns:n="http://www.google.com/schemas/sitemap-news/0.9"
 xmlns:image="http://www.google.com/schemas/sitemap-image/1.1">
<url><loc>https://news.example/ferry/</loc>
<image:image><image:loc>https://cdn.example/a.jpg</image:loc><image:title>A boat</image:title></image:image>
<n:news><n:publication><n:name>News</n:name></n:publication><n:title><![CDATA[Sea &amp; sky]]></n:title>
<n:publication_date>2024-03-04T19:00+09:00</n:publication_date><n:keywords>boats, harbour</n:keywords></n:news></url>
<url><loc>https://news.example/about/</loc></url></urlset>"""


@pytest.mark.parametrize(("encoding", "line_end"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("cp932", "\r\n")])
def test_a_hatena_export(tmp_path, encoding, line_end):
    read = Read(write(tmp_path / "a.export.txt", HATENA.replace("\n", line_end), encoding), timezone="Asia/Tokyo")
    (post,) = read.public.values()
    assert post.id == post.url == "/entry/2024/03/14/090000"
    assert (post.title, post.text) == ("図書館が開館", "朝から列ができた。\n午後も続いた。")
    assert (post.categories, post.author, post.image) == (["地域", "本"], "hana", "https://cdn.example/a.jpg")
    assert post.published_at == at("2024-03-04T00:00")
    assert read.left_out == {"drafts": 1}
    assert "秘密" not in repr(read.articles)


def test_a_movable_type_export(tmp_path):
    (post,) = Read(write(tmp_path / "export", MOVABLE_TYPE)).articles
    assert (post.url, post.lead, post.text) == ("/2024/01/ferry-back.html", "Short.", "It sails hourly.\nSo they say.")
    assert (post.categories, post.tags) == (["Transport", "Harbour"], ["night boat", "ferry"])
    assert post.published_at == at("2024-01-02T15:30")


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("in_db", [True, False])
def test_a_ghost_export(tmp_path, indent, in_db):
    export = {"meta": {"exported_on": 1709600000000, "version": "5.80.0"}, "data": GHOST_EXPORT}
    path = write(tmp_path / "ghost.json", json.dumps({"db": [export]} if in_db else export, indent=indent))
    read = Read(path, timezone="Asia/Tokyo")
    (post,) = read.public.values()
    assert (post.id, post.url, post.text, post.author, post.image) == ("p1", "/ferry/", "It sails.", "Ann", "/a.jpg")
    assert (post.categories, post.tags) == (["Harbour"], ["Harbour", "Boats"])
    assert post.published_at == at("2024-03-04T10:00")
    assert read.left_out == {"drafts": 1, "pages": 1, "emails": 1}
    assert "is not JSON" in refusal(write(path, path.read_text()[:400]))


def test_a_reply_of_ghost_is_a_table_if_columns_are_chosen(tmp_path):
    reply = {"posts": [GHOST_POST | {"url": "https://news.example/ferry/"}], "meta": {"pagination": {}}}
    path = write(tmp_path / "posts.json", json.dumps(reply))
    assert Read(path).public["p1"].text == "It sails."
    assert list(Read(path, columns={"article_id": "slug"}).public) == ["ferry"]


def test_a_ghost_post_without_html_has_the_text_of_its_tree(tmp_path):
    link = {"type": "link", "url": "/boats/", "children": [{"type": "extended-text", "text": "<sails>"}]}
    paragraph = {"type": "paragraph", "children": [{"type": "extended-text", "text": "It "}, link]}
    cards = [{"type": "image", "src": "/a.jpg"}, {"type": "html", "html": "<p>At dawn.</p>"}]
    tree = {"root": {"type": "root", "children": [paragraph, *cards]}}
    post = {"id": "p1", "slug": "ferry", "title": "Ferry", "lexical": json.dumps(tree)}
    path = write(tmp_path / "posts.json", json.dumps({"posts": [post, post | {"id": "p2", "lexical": "[" * 10**5}]}))
    assert [post.text or "" for post in Read(path).articles] == ["It <sails>\nAt dawn.", ""]


def test_a_reply_of_wordpress(tmp_path):
    locked = WORDPRESS_POST | {"id": 72, "content": {"rendered": "", "protected": True}}
    others = [locked, WORDPRESS_POST | {"id": 73, "status": "draft"}]
    read = Read(write(tmp_path / "posts", json.dumps([WORDPRESS_POST]) + json.dumps(others)), timezone="Asia/Tokyo")
    (post,) = read.public.values()
    assert (post.id, post.title, post.text, post.inline_image) == ("71", "Ann\u2019s ferry", "It sails.", "/a.jpg")
    assert (post.categories, post.tags, post.author) == (["Sea & sky"], ["boats"], "Ann")
    assert post.published_at == at("2024-03-04T10:00")
    assert read.left_out == {"password-protected posts": 1, "drafts": 1}


def test_a_news_sitemap(tmp_path):
    read = Read(write(tmp_path / "news.xml", SITEMAP))
    (post,) = read.articles
    assert (post.id, post.title, post.tags) == ("/ferry", "Sea & sky", ["boats", "harbour"])
    assert (post.image, post.published_at) == ("https://cdn.example/a.jpg", at("2024-03-04T10:00"))
    assert read.left_out == {"pages that are not news": 1}
    assert "no titles" in refusal(write(tmp_path / "a.xml", "<urlset><url><loc>/a</loc></url></urlset>"))
    assert "index of sitemaps" in refusal(write(tmp_path / "b.xml", "<sitemapindex><sitemap/></sitemapindex>"))


def test_a_json_feed(tmp_path):
    items = [{"id": 7, "content_html": '<p>It sails.</p><img src="/a.jpg">', "tags": ["Harbour", "boats"]}]
    feed = {"version": "https://jsonfeed.org/version/1.1", "authors": [{"name": "Ann"}], "items": items}
    (post,) = Read(write(tmp_path / "feed.json", json.dumps(feed))).articles
    assert (post.id, post.text, post.author) == ("7", "It sails.", "Ann")
    assert (post.categories, post.tags) == (["Harbour"], ["Harbour", "boats"])


def test_posts_are_not_views(tmp_path):
    assert "pass it with --articles" in refusal(views=write(tmp_path / "a.txt", HATENA))


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ('[vc_row][vc_column width="1/2"]Boats[/vc_column][/vc_row]', "Boats"),
        ("<p>[toc]</p><p>Boats</p>", "Boats"),
        ("[newsletter]\nBoats", "Boats"),
        ("[embed]https://video.example/1[/embed]Boats", "Boats"),
        ("He [the mayor] said teh [sic] rows[row_number] [1]", "He [the mayor] said teh [sic] rows[row_number] [1]"),
    ],
)
def test_shortcodes_are_not_text(html, text):
    assert post_text(html) == text
