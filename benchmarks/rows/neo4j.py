"""The Neo4j store, against the Cypher that one would write first. Both run on the same server, in turn."""

import os
from collections.abc import Iterator

import numpy as np
import polars as pl
from scipy import sparse

import cohits
from benchmarks.rows import commands, http
from benchmarks.sites import Sites
from benchmarks.timing import Times, in_turn, row
from cohits.batching import batches
from cohits.graph.stores.interface import Ranked
from cohits.site import Site
from tests.support.neo4j_server import make_server

LOAD = """
UNWIND $rows AS row
MERGE (u:PlainUser {id: row.user_id})
MERGE (a:PlainArticle {id: row.article_id})
MERGE (u)-[b:BROWSED]->(a)
ON CREATE SET b.times = [row.time], b.count = 1, b.last_at = row.time
ON MATCH SET b.times = CASE WHEN row.time IN b.times THEN b.times ELSE b.times + row.time END"""
PULL = "MATCH (u:CohitsUser)-[b:BROWSED]->(a) RETURN u.id, a.id, b.times"
REPLACE = """
UNWIND $lists AS list
MATCH (u:CohitsUser {id: list[0]})
CALL (u) { MATCH (u)-[r:RECOMMENDED]->() DELETE r }
UNWIND range(0, size(list[1]) - 1) AS at
MATCH (a:CohitsArticle {id: list[1][at]})
CREATE (u)-[:RECOMMENDED {rank: at + 1, score: list[2][at]}]->(a)"""
CO_READ = """
MATCH (read:CohitsArticle)<-[:BROWSED]-()-[:BROWSED]->(other)
WHERE read.id IN $read AND NOT other.id IN $read
RETURN other.id, count(*) AS readers ORDER BY readers DESC LIMIT 10"""


def against_plain_cypher(sites: Sites, repeats: int) -> Iterator[str]:
    files = sites.files("1x")
    with make_server() as server, server.driver() as driver, driver.session() as session:
        os.environ["NEO4J_PASSWORD"] = server.password

        def write(query: str, **parameters: object) -> None:
            session.execute_write(lambda tx: tx.run(query, parameters).consume())

        def plain_load(size: int, rows: int | None = None) -> None:
            views = pl.read_csv(files.views, n_rows=rows).with_columns(pl.col("time") * 10**6)
            for batch in views.iter_slices(size):
                write(LOAD, rows=batch.to_dicts())

        for label in ("PlainUser", "PlainArticle"):
            write(f"CREATE CONSTRAINT FOR (n:{label}) REQUIRE n.id IS UNIQUE")
        with cohits.open(server.uri) as site:  # warm the server on both
            site.ingest(views=pl.read_csv(files.views, n_rows=100_000))
        trials = {}
        for size in (5_000, 1_000, 5_000, 20_000):
            [trials[size]] = in_turn(lambda size=size: plain_load(size, 100_000), repeats=1, before=server.clear)
        size = min(trials, key=lambda size: trials[size].median)
        server.clear()

        with cohits.open(server.uri) as site:
            site.ingest(articles=files.articles)
            peer, loads = (
                f"three MERGEs, {size:,} a batch",
                (lambda: site.ingest(views=files.views), lambda: plain_load(size)),
            )
            first = in_turn(*loads, repeats=1)
            yield row("Neo4j: first load of views", "1x", first[0], peer, first[1], 2)
            again = in_turn(*loads, repeats=min(repeats, 2))
            yield row("Neo4j: the same file again", "1x", again[0], peer, again[1], 5)
            yield from _reading(site, session, repeats)
            site.refresh(output=sites.scratch / "lists.csv", file_only=True)  # or the service would be calibrating
            yield from commands.recommending("Neo4j: `cohits recommend`", server.uri, repeats, None)
            yield from http.under_load("Neo4j: HTTP", server.uri, sites.scratch, repeats)

            old = _lists(sites.copy("1x"), sites.scratch)
            new = _lists(sites.copy("1x"), sites.scratch, files.more_views)
            site.ingest(views=pl.read_csv(files.more_views).head(100))  # planning the queries is no part of the load
            [more] = in_turn(lambda: site.ingest(views=files.more_views), repeats=1)
            yield row("Neo4j: adding 1% more views", "1x", more, "the first load", first[0], 20)

            def store(lists: list[Ranked]) -> None:
                for group in batches(lists, site.store.batch_size // 10):
                    site.store.write(lambda tx, _, group=group: tx.put_lists(group))

            def replace() -> None:
                for group in batches(new, 1_000):
                    write(REPLACE, lists=list(map(tuple, group)))

            ours, theirs = Times(), Times()
            for _ in range(min(repeats, 3)):
                ours.seconds += in_turn(lambda: store(new), repeats=1, before=lambda: store(old))[0].seconds
                theirs.seconds += in_turn(replace, repeats=1)[0].seconds  # its cost does not depend on the old lists
            yield row("Neo4j: storing the next refresh's lists", "1x", ours, "delete and create every edge", theirs, 2)

        server.clear()
        with cohits.open(server.uri) as site:
            files = sites.files("1x without times")
            site.ingest(files.articles, files.views)
            yield _one_visitor(site, session, "1x without times", repeats)


def _reading(site: Site, session, repeats: int) -> Iterator[str]:
    def record_by_record() -> None:
        users, articles, rows, columns, times = {}, {}, [], [], []
        for user, article, when in session.run(PULL):
            rows.append(users.setdefault(user, len(users)))
            columns.append(articles.setdefault(article, len(articles)))
            times.append(when[0])
        sparse.csr_array((times, (rows, columns)))

    ours, theirs = in_turn(site.snapshots.pull, record_by_record, repeats=min(repeats, 3))
    yield row("Neo4j: the whole graph into scipy", "1x", ours, "one record an edge", theirs, 8)
    yield _one_visitor(site, session, "1x", repeats)


def _one_visitor(site: Site, session, log: str, repeats: int) -> str:
    graph = site.graph()
    graph.catalogue.text.search(np.arange(graph.shape[1]))  # as a refresh leaves it
    starts = graph.indptr[np.flatnonzero(np.diff(graph.indptr) >= 2)[::350]]
    visitors = [[graph.catalogue.ids[column] for column in graph.articles[at : at + 2]] for at in starts]

    rows = site.recommenders.of().lists.scorer.rows

    def expanding() -> None:
        for read in visitors:
            rows.known[:] = False  # or else it would remember its rows
            site.recommend(read=read)

    works = expanding, lambda: [session.run(CO_READ, read=read).values() for read in visitors]
    in_turn(*works, repeats=1)
    ours, theirs = in_turn(*works, repeats=min(repeats, 3), each=len(visitors))
    return row("Neo4j: `blend` for one visitor", log, ours, "a Cypher count of co-read articles", theirs, 2)


def _lists(store, scratch, more_views=None) -> list[Ranked]:
    with cohits.open(store) as site:
        if more_views:
            site.ingest(views=more_views)
        site.refresh(output=scratch / "lists.parquet", file_only=True, all_readers=True)
    frame = (
        pl.read_parquet(scratch / "lists.parquet").group_by("user_id", maintain_order=True).agg("article_id", "score")
    )
    return [Ranked(*one) for one in frame.iter_rows()]
