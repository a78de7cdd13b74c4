"""Loading each kind of source into an empty embedded store, beside the same articles or views as CSV."""

import os
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from itertools import count
from pathlib import Path

import httpx
import polars as pl

import cohits
from benchmarks import simulate, source_files
from benchmarks.rows.http import started
from benchmarks.sites import Sites
from benchmarks.timing import COHITS, Command, in_turn, row
from cohits.batching import batches
from tests.support.neo4j_server import make_server

_SIZES = {"small": (100, 0.002), "large": (10_000, 0.3)}  # articles, and the log's scale
_THEIR_GRAPH = """
UNWIND $rows AS row MERGE (u:User {id: row.user_id}) MERGE (a:Article {id: row.article_id})
CREATE (u)-[:BROWSED {time: datetime({epochSeconds: row.time})}]->(a)"""


def loading(sites: Sites, repeats: int) -> Iterator[str]:
    for size, (articles, scale) in _SIZES.items():
        folder = sites.scratch / size
        files = simulate.write(folder / "simulated", scale, articles=articles, words=120)
        catalogue, views = source_files.articles_of(files), source_files.views_of(files)
        for kind, frame, layouts in (
            ("articles", catalogue, source_files.ARTICLES),
            ("views", views, source_files.VIEWS),
        ):
            for name, write in layouts.values():
                write(frame, folder / name)
            sources = {layout: folder / name for layout, (name, _) in layouts.items()}
            yield from _compared(sites, kind, sources, len(frame), by_command=size == "small", repeats=repeats)
    yield _posting(sites, catalogue, repeats)
    with make_server() as server, server.driver() as driver:
        os.environ["NEO4J_PASSWORD"] = server.password
        for label in ("User", "Article"):
            driver.execute_query(f"CREATE CONSTRAINT FOR (n:{label}) REQUIRE n.id IS UNIQUE")
        for rows in batches(pl.read_csv(files.views).iter_rows(named=True), 10_000):
            driver.execute_query(_THEIR_GRAPH, rows=rows)
        sources = {"CSV": files.views, "a Neo4j graph": server.uri}
        yield from _compared(sites, "views", sources, len(views), by_command=False, repeats=repeats)


def _compared(
    sites: Sites, kind: str, sources: dict[str, Path | str], rows: int, *, by_command: bool, repeats: int
) -> Iterator[str]:
    """The first source is the CSV file. Views are loaded after the articles that lie beside it."""
    store, [plain, *_] = sites.empty(), sources.values()

    def reset() -> None:
        with cohits.open(sites.empty()) as site:
            if kind == "views":
                site.ingest(articles=Path(plain).with_name("articles.csv"))

    def load(source: Path | str) -> None:
        with cohits.open(store) as site:
            assert getattr(site.ingest(**{kind: source}), f"{kind}_added") == rows

    works = [
        Command([COHITS, "ingest", "--store", store, f"--{kind}", source]) if by_command else partial(load, source)
        for source in sources.values()
    ]
    theirs, *ours = in_turn(*works, repeats=min(repeats, 3), before=reset)
    for layout, times in zip(list(sources)[1:], ours, strict=True):
        work = f"`{'cohits ingest' if by_command else 'site.ingest'}` of {layout}"
        yield row(work, f"{rows:,} {kind}", times, "the same as CSV", theirs, None)


def _posting(sites: Sites, catalogue: pl.DataFrame, repeats: int) -> str:
    fresh, at_once = count(), 1_000
    rows = catalogue.select("title", "text", "url")

    def new_rows() -> list[dict]:
        return rows.slice(at_once * next(fresh), at_once).to_dicts()

    with ExitStack() as stack:
        site = stack.enter_context(cohits.open(sites.scratch / "direct.db"))
        cohits.open(store := sites.empty()).close()
        url = started(stack, [COHITS, "serve", "--store", store])

        def post() -> None:
            reply = httpx.post(f"{url}/articles", json=new_rows(), timeout=60, trust_env=False)
            assert reply.json()["added"] == at_once

        ours, theirs = in_turn(post, lambda: site.ingest(articles=new_rows()), repeats=min(repeats, 5))
    return row("`POST /articles`", f"{at_once:,} articles", ours, "`site.ingest` of the same rows", theirs, None)
