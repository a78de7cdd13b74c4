"""A simulated log, written as each kind of source would have it. Articles are known by their URLs alone."""

import json
from collections.abc import Callable
from email.utils import format_datetime
from pathlib import Path

import polars as pl

from benchmarks.simulate import Files
from tests.support.web_server import AGENT

SITE = "https://news.example"
Writer = Callable[[pl.DataFrame, Path], object]


def articles_of(files: Files) -> pl.DataFrame:
    return pl.read_csv(files.articles).select(
        "title",
        "text",
        "category",
        slug="article_id",
        url=pl.format(SITE + "/news/{}/", "article_id"),
        published=pl.from_epoch("published").dt.replace_time_zone("UTC"),
    )


def views_of(files: Files) -> pl.DataFrame:
    number = pl.col("user_id").str.slice(1).cast(int)
    return pl.read_csv(files.views).select(
        "user_id",
        address=pl.format("11.{}.{}.{}", number // 2**16, number // 2**8 % 2**8, number % 2**8),
        path=pl.format("/news/{}/", "article_id"),
        time=pl.from_epoch("time"),
    )


def _rss(articles: pl.DataFrame, path: Path) -> None:
    items = (
        f"<item><title>{title}</title><link>{url}</link><description>{text}</description>"
        f"<category>{category}</category><pubDate>{format_datetime(published)}</pubDate></item>\n"
        for title, text, category, _, url, published in articles.iter_rows()
    )
    path.write_text(f'<rss version="2.0"><channel><title>News</title>\n{"".join(items)}</channel></rss>')


def _json_feed(articles: pl.DataFrame, path: Path) -> None:
    items = [
        {"id": url, "url": url, "title": title, "content_text": text, "tags": [category], "date_published": str(at)}
        for title, text, category, _, url, at in articles.iter_rows()
    ]
    path.write_text(json.dumps({"version": "https://jsonfeed.org/version/1.1", "title": "News", "items": items}))


def _ghost(articles: pl.DataFrame, path: Path) -> None:
    posts = [
        {"id": slug, "slug": slug, "title": title, "html": f"<p>{text}</p>", "published_at": at.isoformat()}
        | {"status": "published", "type": "post", "visibility": "public"}
        for title, text, _, slug, _, at in articles.iter_rows()
    ]
    path.write_text(json.dumps({"db": [{"meta": {"exported_on": 1, "version": "5.0.0"}, "data": {"posts": posts}}]}))


def _movable_type(articles: pl.DataFrame, path: Path) -> None:
    entries = (
        f"AUTHOR: desk\nTITLE: {title}\nBASENAME: {slug}\nSTATUS: Publish\nCATEGORY: {category}\n"
        f"DATE: {published:%m/%d/%Y %H:%M:%S}\n-----\nBODY:\n<p>{text}</p>\n-----\n--------\n"
        for title, text, category, slug, _, published in articles.iter_rows()
    )
    path.write_text("".join(entries))


def _hugo(articles: pl.DataFrame, path: Path) -> None:
    (news := path / "content/news").mkdir(parents=True)
    (path / "hugo.toml").write_text(f'baseURL = "{SITE}/"\n')
    for title, text, category, slug, _, published in articles.iter_rows():
        matter = f'title: "{title}"\ndate: {published.isoformat()}\ndraft: false\ncategories:\n  - {category}'
        (news / f"{slug}.md").write_text(f"---\n{matter}\n---\n{text}\n")


def _lines(layout: str, *columns: str | pl.Expr, head: str = "") -> Writer:
    return lambda views, path: path.write_text(
        head + views.select(pl.format(layout + "\n", *columns).str.join()).item()
    )


def _time(layout: str) -> pl.Expr:
    return pl.col("time").dt.strftime(layout)


def _json_log(views: pl.DataFrame, path: Path) -> None:
    views.select(
        time_iso8601=_time("%FT%T+00:00"),
        remote_addr=pl.lit("10.0.0.1"),
        request_method=pl.lit("GET"),
        request_uri="path",
        status=200,
        http_user_agent=pl.lit(AGENT),
        http_x_forwarded_for="address",
    ).write_ndjson(path)


def _ga4(views: pl.DataFrame, path: Path) -> None:
    location = pl.struct(key=pl.lit("page_location"), value=pl.struct(string_value=SITE + pl.col("path")))
    views.select(
        event_timestamp=pl.col("time").dt.epoch("us"),
        event_name=pl.lit("page_view"),
        event_params=pl.concat_list(location),
        user_pseudo_id="user_id",
    ).write_parquet(path)


# Each has a file's name and its writer.
ARTICLES: dict[str, tuple[str, Writer]] = {
    "CSV": ("articles.csv", lambda articles, path: articles.drop("slug").write_csv(path)),
    "RSS": ("feed.xml", _rss),
    "a JSON Feed": ("feed.json", _json_feed),
    "a Ghost export": ("ghost.json", _ghost),
    "a Movable Type export": ("export.txt", _movable_type),
    "a Hugo site": ("hugo", _hugo),
}
VIEWS: dict[str, tuple[str, Writer]] = {
    "CSV": (
        "views.csv",
        lambda views, path: views.select("user_id", "time", url=SITE + pl.col("path")).write_csv(path),
    ),
    "a combined log behind a proxy": (
        "access.log",
        _lines(
            f'10.0.0.1 - - [{{}}] "GET {{}} HTTP/1.1" 200 5 "-" "{AGENT}" "{{}}"',
            _time("%d/%b/%Y:%T +0000"),
            "path",
            "address",
        ),
    ),
    "a JSON log": ("access.json", _json_log),
    "a W3C log": (
        "iis.log",
        _lines(
            f"{{}} GET {{}} {{}} {AGENT.replace(' ', '+')} 200",
            _time("%F %T"),
            "path",
            "address",
            head="#Version: 1.0\n#Fields: date time cs-method cs-uri-stem c-ip cs(User-Agent) sc-status\n",
        ),
    ),
    "GA4's raw events": ("events.parquet", _ga4),
}
