"""A real Neo4j whose administrator limits each transaction's memory and time, and one whose reads fail in passing."""

import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import numpy as np
import polars as pl
import pytest

import cohits
from cohits.errors import RefreshRunningError
from cohits.graph.stores.interface import Ranked
from cohits.graph.writing import adopting
from cohits.graph.writing.edit import UNFINISHED, edit
from tests.conftest import unavailable
from tests.support.logs import START, load_sample, view
from tests.support.neo4j_server import NoServer, make_server


@pytest.fixture(scope="module")
def strict_server():
    try:
        server = make_server({"db.memory.transaction.max": "100m", "db.transaction.timeout": "6s"})
    except NoServer as error:
        unavailable(str(error))
    with server:
        yield server


@pytest.fixture
def strict(strict_server, request):
    prefix = f"T{abs(hash(request.node.name))}"  # clearing the database would itself pass the limits
    with cohits.open(strict_server.uri, password=strict_server.password, label_prefix=prefix) as site:
        yield site


def views_of(users, articles, column="article_id"):
    return pl.DataFrame({"user_id": users, column: articles, "time": START + np.arange(len(users))})


def test_too_little_memory_is_not_called_an_outage(strict):
    strict.store.cypher["put_seen_files"] = "UNWIND range(1, 3000000) AS n RETURN size(collect(toString(n)))"
    with pytest.raises(cohits.StoreError, match=r"more memory.*db\.memory\.transaction\.max") as caught:
        edit(strict.store, lambda current: current.tx.put_seen_files([]))
    assert not isinstance(caught.value, cohits.StoreUnavailableError)


def test_many_waiting_views_move_to_their_articles_and_can_be_pruned(strict):
    at = np.arange(160_000)
    strict.ingest(views=views_of(at // 400, [f"/story-{number}" for number in at % 400], "url"))
    report = strict.ingest([{"id": f"a{number}", "url": f"/story-{number}"} for number in range(400)])
    assert (report.urls_matched, strict.status().views, strict.status().uncatalogued) == (160_000, 160_000, 0)
    assert strict.remove_views(start=str(START + 400)) == (159_600, 399)


def test_a_robot_can_be_forgotten(strict):
    strict.ingest(views=views_of(["robot"] * 60_000, np.arange(60_000)))
    assert strict.forget("robot") == 1
    assert strict.store.read.counts()["articles"] == 0


def test_an_article_on_every_list_can_be_hidden(strict):
    users, articles = [str(at) for at in range(30_000)], [f"an-article-with-a-long-id-{at}" for at in range(10)]
    strict.ingest([{"id": one} for one in articles], pl.DataFrame({"user_id": users, "article_id": "x", "sample": "s"}))
    for start in range(0, len(users), 1_000):
        lists = [Ranked(user, articles, [1.0] * 10) for user in users[start : start + 1_000]]
        strict.store.write(lambda tx, _, lists=lists: tx.put_lists(lists))
    strict.hide(articles[:9])
    assert {tuple(strict.stored(user)) for user in users[::300]} == {(articles[9],)}


def test_long_articles_load_and_hide(strict):
    rows = [{"id": at, "text": f"word{at} " + "x" * 400_000} for at in range(250)]
    assert strict.ingest(pl.DataFrame(rows)).articles_added == 250
    assert len(strict.hide(range(250))) == 250
    assert strict.ingest([{"id": at, "category": "new"} for at in range(250)]).articles_changed == 250


def test_the_refresh_lock_outlasts_the_servers_timeout(strict):
    with strict.store.refresh_lock():
        time.sleep(9)  # the server looks for overdue transactions every 2 s
        with pytest.raises(RefreshRunningError), strict.store.refresh_lock():
            pass


def test_a_move_that_was_cut_short_is_finished_by_the_next_refresh(site, monkeypatch):
    site.ingest(views=[{"user_id": f"u{at}", "url": "/story", "time": START} for at in range(25)])
    move, steps = adopting._move, [1, 2]
    with monkeypatch.context() as patch, pytest.raises(IndexError):
        patch.setattr(site.store, "batch_size", 10)
        patch.setattr(adopting, "_move", lambda *arguments: (steps.pop(), move(*arguments))[1])
        site.ingest([{"id": "a", "url": "/story"}])
    assert (len(site.store.read.readers_of(["a"])), site.status().views) == (20, 25)
    site.refresh()
    assert (len(site.graph().readers), site.status().uncatalogued, site.store.read.records(UNFINISHED)) == (25, 0, {})


def test_a_read_is_tried_again_after_a_transient_error(neo4j):
    """Two reads that lock the same nodes in opposite orders: the server ends one of them as a deadlock."""
    with cohits.open(neo4j.uri) as site:
        site.ingest(views=[view("u", "a"), view("v", "a")])
        site.store.cypher["crossing"] = """
            MATCH (u:CohitsUser {id: $first}) SET u.busy = true REMOVE u.busy
            WITH u CALL (u) { UNWIND range(1, 5000000) AS n RETURN sum(n + size(u.id)) AS work }
            MATCH (v:CohitsUser {id: $second}) SET v.busy = work REMOVE v.busy RETURN 1"""
        tries, session = [], site.store.driver.session
        site.store.driver.session = lambda **options: tries.append(1) or session(**options)
        with ThreadPoolExecutor(2) as pool:
            for _ in range(20):
                tries.clear()
                done = pool.map(
                    lambda ids: site.store.read.value("crossing", first=ids[0], second=ids[1]), ["uv", "vu"]
                )
                assert list(done) == [1, 1]
                if len(tries) > 2:
                    break
        assert len(tries) > 2


def test_a_read_is_tried_again_after_a_lost_connection(neo4j):
    cut = threading.Event()

    def carry(source, target, may_cut):
        with suppress(OSError), source, target:
            while (data := source.recv(2**16)) and not (may_cut and cut.is_set() and b"recommended" in data):
                target.sendall(data)
            if may_cut:
                cut.clear()
            source.shutdown(socket.SHUT_RDWR)

    def relay(listener):
        with suppress(OSError):
            while client := listener.accept()[0]:
                server = socket.create_connection(("127.0.0.1", neo4j.bolt_port))
                for arguments in ((client, server, True), (server, client, False)):
                    threading.Thread(target=carry, args=arguments, daemon=True).start()

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=relay, args=(listener,), daemon=True).start()
        with cohits.open(f"bolt://127.0.0.1:{listener.getsockname()[1]}") as site:
            load_sample(site)
            site.refresh()
            cut.set()
            assert len(site.stored("reader-17")) == 10
            assert not cut.is_set()


def test_a_task_is_never_split_between_two_stores(neo4j):
    with cohits.open(neo4j.uri) as site:
        load_sample(site)
        store, old_cache = site.store, site.store.cache_file
        store.read.metadata()
        neo4j.clear()
        cohits.open(neo4j.uri).close()
        with pytest.raises(cohits.StoreUnavailableError, match="replaced"):
            edit(store, lambda _: None)
        site.ingest(views=[view("u", "a")])
        assert (site.graph().readers, site.store.cache_file != old_cache) == (["u"], True)
