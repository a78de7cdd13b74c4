"""Folders of Hugo, Jekyll and Zola. The addresses are those of Hugo 0.162, Jekyll 4.3 and Zola's source."""

import pytest

import cohits
from cohits.ingest.readers.static_sites.template_tags import without_tags
from tests.ingest.reading import Read, at, refusal, write

LATE = "date: 2024-03-04T23:30:00-08:00"
HUGO = 'baseURL = "https://news.example/"\n'
ZOLA = 'base_url = "https://news.example"\n'


def yaml(*lines):
    return "\n".join(["---", "title: It's a Boat!", *lines, "---", "It sails."])


def toml(*lines):
    return "\n".join(["+++", 'title = "Boat"', *lines, "+++", "It sails."])


def folder(root, files):
    for name, text in files.items():
        write(root / name, text)
    return root


def only(root, **options):
    (post,) = Read(root, **options).public.values()
    return post


@pytest.mark.parametrize(
    ("config", "name", "line", "url"),
    [
        ("", "News Desk/My Post (2).md", "", "/news-desk/my-post-2/"),
        ("", "posts/東京 の船.md", "", "/posts/東京-の船/"),
        ("", "posts/a/index.md", "slug: Night Boat", "/posts/night-boat/"),
        ("", "posts/2024-01-02-a.html", "", "/posts/2024-01-02-a/"),
        ("", "posts/a.md", "url: Own/a.html", "/Own/a.html"),
        ("uglyURLs = true", "posts/a.md", "", "/posts/a.html"),
        ('permalinks.posts = "/:year/:month/:day/:slug/"', "posts/a.md", "", "/2024/03/04/its-a-boat/"),
        ('permalinks.page.posts = "/:06/:contentbasename"', "posts/a.md", "", "/24/a"),
        ('permalinks.posts = "/:unknown/"', "posts/a.md", "", None),
        ('frontmatter.date = [":filename"]', "posts/2024-03-04-a.md", "", "/posts/a/"),
        ("[languages.en]\n[languages.ja]", "posts/a/index.ja.md", "", "/ja/posts/a/"),
        ('[languages.ja]\ncontentDir = "content/ja"', "ja/posts/a.md", "", "/ja/posts/a/"),
        ('[languages.ja]\nbaseURL = "https://ja.example/"', "a.ja.md", "", "https://ja.example/a/"),
    ],
)
def test_hugos_addresses(tmp_path, config, name, line, url):
    folder(tmp_path, {"hugo.toml": HUGO + config, f"content/{name}": yaml(LATE, line)})
    assert only(tmp_path).url == only(tmp_path / "content").url == url


@pytest.mark.parametrize(
    ("config", "name", "line", "url"),
    [
        ("", "_posts/2024-03-04-My Post.md", "", "/2024/03/04/My-Post.html"),
        ("", "news/_posts/2024-3-4-a.html", "categories: Sea sky", "/news/sea/sky/2024/03/04/a.html"),
        ("", "_posts/2024-03-04-a.md", LATE, "/2024/03/05/a.html"),
        ("timezone: America/Los_Angeles", "_posts/2024-03-04-a.md", LATE, "/2024/03/04/a.html"),
        ("timezone: Asia/Tokyo", "_posts/2024-03-04-a.md", "date: 2024-03-04 23:30:00", "/2024/03/05/a.html"),
        ("permalink: pretty\nbaseurl: /blog", "_posts/2024-03-04-a.md", "slug: b", "/blog/2024/03/04/b/"),
        ("", "_posts/2024-03-04-a.md", "permalink: /x/:title/", "/x/a/"),
        ("defaults: [{scope: {type: posts}, values: {permalink: '/:slug'}}]", "_posts/2024-03-04-A.md", "", "/a"),
        ("collections: {guides: {output: true}}", "_guides/sea/a.md", "", "/guides/sea/a.html"),
    ],
)
def test_jekylls_addresses(tmp_path, config, name, line, url):
    assert only(folder(tmp_path, {"_config.yml": f"title: News\n{config}", name: yaml(line)})).url == url


@pytest.mark.parametrize(
    ("config", "name", "line", "url"),
    [
        ("", "Blog/2024-03-04_Café & Co.md", "", "/Blog/cafe-co/"),
        ("", "blog/2024-03-04-a/index.md", "", "/blog/a/"),
        ("", "blog/a.md", 'slug = "Night Boat"', "/blog/night-boat/"),
        ("", "blog/a.md", 'path = "own/a"', "/own/a/"),
        ("", "blog/船.md", "", None),
        ('slugify.paths = "safe"', "blog/船.md", "", "/blog/船/"),
        ("slugify.paths_keep_dates = true", "2024-03-04_a.md", "", "/2024-03-04-a/"),
        ("[languages.fr]", "blog/a.fr.md", "", "/fr/blog/a/"),
    ],
)
def test_zolas_addresses(tmp_path, config, name, line, url):
    assert only(folder(tmp_path, {"config.toml": ZOLA + config, f"content/{name}": toml(line)})).url == url


def test_without_a_configuration_the_files_show_the_generator(tmp_path):
    files = {"blog/2024-03-04-a.md": toml(), "blog/b.md": toml("[taxonomies]", 'categories = ["Sea"]', 'tags = ["x"]')}
    dated, filed = Read(folder(tmp_path / "zola", files)).articles
    assert (dated.url, dated.published_at) == ("/blog/a/", at("2024-03-04"))
    assert (filed.categories, filed.tags) == (["Sea"], ["x"])
    post = only(folder(tmp_path / "jekyll/_posts", {"2024-03-04-a.md": yaml("category: At sea", "tags: x y")}))
    assert (post.id, post.url) == ("2024-03-04-a", "/at sea/2024/03/04/a.html")
    assert (post.categories, post.tags) == (["At sea"], ["x", "y"])
    assert only(folder(tmp_path / "content/posts", {"a.md": yaml()})).url == "/posts/a/"
    assert only(folder(tmp_path / "other", {"a.md": yaml("permalink: /own/")})).url == "/own/"
    assert only(folder(tmp_path / "notes", {"a.md": "# Boat"})).url is None


def test_a_whole_site_gives_the_same_articles_as_its_content(tmp_path):
    content = {
        "_index.md": yaml(),
        "posts/2024/a/index.md": yaml(),
        "posts/2024/a/notes.md": yaml(),
        "posts/2024/a/figures.csv": "year,boats\n2024,3",
        "posts/b.md": '{\n"title": "Boat"\n}\nIt sails.',
        "posts/c.md": yaml("headless: true"),
        "parts/_index.md": yaml("cascade: {build: {render: never}}"),
        "parts/footer.md": yaml(),
    }
    folder(tmp_path / "content", content)
    folder(tmp_path, {"config/_default/hugo.yaml": "title: News", "archetypes/a.md": yaml(), "public/a.html": "<html>"})
    folder(tmp_path / "themes/a/exampleSite", {"hugo.toml": HUGO, "content/lorem.md": yaml()})
    for given, others in ((tmp_path, 6), (tmp_path / "content", 1)):
        read = Read(given)
        assert {post.id: post.categories for post in read.public.values()} == {
            "posts/2024/a": ["posts"],
            "posts/b": ["posts"],
        }
        pages = {"section pages": 2, "headless pages": 2, "parts of other pages": 1}
        assert read.left_out == pages | {"other files of the site": others}
    write(tmp_path / "config/_default/hugo.yaml", "title: [")
    assert "hugo.yaml: the site's configuration cannot be read" in refusal(tmp_path)


def test_yaml_that_the_generators_accept_is_read(tmp_path):
    post = only(folder(tmp_path, {"a.md": yaml("author:\tKim", "tags: [why?, boats]")}))
    assert (post.author, post.tags) == ("Kim", ["why?", "boats"])


@pytest.mark.parametrize("nested", ["[" * 24_000 + "]" * 24_000, "\n" + "- " * 24_000], ids=["flow", "block"])
def test_deep_yaml_is_refused(tmp_path, nested):
    message = refusal(folder(tmp_path, {"a.md": yaml(f"tags: {nested}")}))
    assert "nested deeper" in message or "maximum nesting" in message  # the latter is a newer libyaml's own


@pytest.mark.parametrize(
    ("lines", "published"),
    [
        (["date: 2024-03-01", "publishDate: 2099-01-01"], "2099-01-01"),
        (["date: 2024-03-01", "published: 2099-01-01"], "2099-01-01"),
        (["date: Tue Mar  5 10:00:00 2024"], "2024-03-05T10:00"),
        (["date: 2024-03-05 10:00:00 +0900 JST"], "2024-03-05T01:00"),
        (["date: 2024-03-05 09:30:00 2024 -0800"], "2024-03-05T09:30"),
        (["date: 05/03/2024"], "2024-03-05"),
        (["date: the first Monday", "last_modified_at: lately"], "2024-03-04"),
    ],
)
def test_dates(tmp_path, lines, published):
    assert only(folder(tmp_path, {"_posts/2024-03-04-a.md": yaml(*lines)})).published_at == at(published)


def test_an_embargo_is_in_the_sites_zone_and_is_never_guessed(tmp_path):
    post = yaml("date: 2024-03-01", "publishDate: 2099-01-01", "expiryDate: 2099-02-01")
    folder(tmp_path, {"hugo.toml": 'timeZone = "Asia/Tokyo"', "content/a.md": post})
    assert (only(tmp_path).published_at, only(tmp_path).expires_at) == (at("2098-12-31T15:00"), at("2099-01-31T15:00"))
    write(tmp_path / "content/a.md", post.replace("2099-01-01", "next week"))
    assert "file a.md: published 'next week'" in refusal(tmp_path)


@pytest.mark.parametrize(
    ("body", "text"),
    [
        ('a{{< figure src="x"\n alt="y" >}}b{{% note %}}c{{% /note %}}', "abc"),
        ("a{%- include x.html -%}b{{ site.url }}{% comment %}secret{% endcomment %}c{: .wide}", "abc"),
        ('a{{ video(id="x") }}{% quote(by="y") %}b{% end %}{# note #}c', "abc"),
        ("{% raw %}{{ a }}{% endraw %}\n```\n{{ b }}\n```\n{c}", "{{ a }}\n```\n{{ b }}\n```\n{c}"),
        pytest.param("{{ {% " * 50_000, "{{ {% " * 50_000, id="never closed"),
    ],
)
def test_template_tags_are_not_text(body, text):
    assert without_tags(body, is_mdx=False) == text


def test_views_match_and_the_sites_feed_has_the_last_word_on_an_address(tmp_path):
    content = folder(tmp_path / "content", {"posts/a.md": yaml()})
    url = "https://news.example/posts/a/"
    feed = write(tmp_path / "feed.xml", f'<rss version="2.0"><item><title>Boat</title><link>{url}</link></item></rss>')
    with cohits.open(tmp_path / "site.db") as site:
        site.ingest(articles=content, views=[{"user_id": "kim", "url": url}])
        site.ingest(articles=feed)
        site.ingest(articles=content)
        assert site.store.read.article_ids() == ["posts/a"]
        assert site.store.read.articles(["posts/a"])[0].url == url
        assert site.store.read.views(["kim"]).articles == ["posts/a"]
