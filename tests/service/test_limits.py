"""What one client can cost the others."""

import json
import select
import socket
import time
import tracemalloc
from contextlib import ExitStack, suppress

import pytest

from cohits.service import connections, guard
from tests.service.box.browsers import PUBLIC
from tests.service.helpers import ok, view
from tests.support.logs import wait_until

JSON = {"content-type": "application/json"}
POST = b"POST /views HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
GET = b"GET /recommendations?k=40&explain=true HTTP/1.1\r\nHost: localhost\r\n"


@pytest.fixture
def client(embedded, serve):
    return serve(embedded)


@pytest.fixture
def connect(client):
    with ExitStack() as stack:
        address = "127.0.0.1", int(client.url.rpartition(":")[2])
        yield lambda: stack.enter_context(socket.create_connection(address, timeout=20))


@pytest.fixture
def impatient(monkeypatch):
    for name, seconds in {"HEAD_SECONDS": 0.5, "BODY_SECONDS": 1.0, "_LOOK_SECONDS": 0.05}.items():
        monkeypatch.setattr(connections, name, seconds)


def until_closed(connection):
    received = b""
    with suppress(ConnectionError):
        while data := connection.recv(2**16):
            received += data
    return received


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/views", lambda: [dict.fromkeys(map(str, range(600_000)), 1)]),
        ("/views", lambda: [dict.fromkeys(map(str, range(90_000)), 1)]),
        ("/views", lambda: [dict.fromkeys("abcdefgh", 1)] * 10_000),
        ("/views", lambda: [[]] * 2_000_000),
        ("/articles", lambda: [{"article_id": "a", "category": [{}] * 45_000}]),
        ("/hide", lambda: {"articles": [None] * 90_000}),
        ("/recommendations", lambda: dict.fromkeys(map(str, range(90_000)), 1)),
    ],
)
def test_a_body_of_many_values_is_refused_cheaply(client, path, body):
    content = json.dumps(body(), separators=(",", ":")).encode()
    tracemalloc.start()
    response = client.post(path, content=content, headers=JSON)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (response.status_code in (413, 422), len(response.content) < 2_000) == (True, True)
    assert peak < 60 * 2**20


def test_the_largest_posts_and_any_text_pass(client):
    views = [view(f"u{at}", "a1", url="/001-story/", time=1749000000) for at in range(10_000)]
    assert ok(client.post("/views", json=views)) == {"accepted": 10_000}
    assert ok(client.post("/articles", json=[{"article_id": "x", "text": '[{",\\' * 300_000}]))["added"] == 1
    assert client.post("/views", content=json.dumps(views).encode("utf-16"), headers=JSON).status_code == 400


def test_bodies_under_way_share_a_limit(client, connect, monkeypatch):
    monkeypatch.setattr(guard, "MAX_HELD_BYTES", 2**20)
    (holder := connect()).sendall(POST + b"Content-Length: 2000000\r\n\r\n" + b" " * 1_000_000)
    time.sleep(1)  # until the service has read it

    def large():
        return client.post("/views", content=json.dumps([view("u", "a1")]) + " " * 200_000, headers=JSON).status_code

    wait_until(lambda: large() == 503, seconds=20)
    ok(client.post("/views", json=[view("u", "a1")]))
    holder.close()
    wait_until(lambda: large() == 200, seconds=20)


@pytest.mark.parametrize(
    ("start", "filler"),
    [
        (GET + b"X-Long: ", b"a"),
        (GET, b"A: b\r\n"),
        (b"GET /?", b"a"),
        (POST + b"Transfer-Encoding: chunked\r\n\r\n0\r\n", b"A: b\r\n"),
    ],
)
def test_endless_headers_are_cut_off(client, connect, start, filler):
    connection = connect()
    with pytest.raises(ConnectionError):
        for _ in range(100):
            connection.sendall(start + filler * (2**20 // len(filler)))
            start = b""
    ok(client.get("/health"))


@pytest.mark.parametrize("ending", [b"", b"Connection: close\r\n"])
def test_a_reply_without_a_body_is_not_held_back(embedded, serve, ending):
    client = serve(embedded, **PUBLIC)
    with socket.create_connection(client.service.listeners.public.getsockname(), timeout=3) as connection:
        connection.sendall(b"HEAD /box.js HTTP/1.1\r\nHost: localhost\r\n" + ending + b"\r\n")
        reply = connection.recv(2**16)
    assert reply.startswith(b"HTTP/1.1 200") and reply.endswith(b"\r\n\r\n")


def test_a_client_that_asks_first_is_told_to_send_its_body(connect):
    body = json.dumps([view("kim", "a")]).encode()
    (connection := connect()).sendall(POST + b"Expect: 100-continue\r\nContent-Length: %d\r\n\r\n" % len(body))
    assert connection.recv(2**16).startswith(b"HTTP/1.1 100")
    connection.sendall(body)
    assert connection.recv(2**16).endswith(b'{"accepted":1}')


def test_the_limit_on_a_head(client, connect):
    ok(client.get("/health", headers={"x-long": "a" * 100_000}))
    (connection := connect()).sendall((GET + b"X-Long: ").ljust(connections.MAX_HEAD_BYTES + 1, b"a"))
    head, _, body = until_closed(connection).partition(b"\r\n\r\n")
    assert (head[:12], "131,072" in json.loads(body)["detail"]) == (b"HTTP/1.1 431", True)


@pytest.mark.parametrize("sent", [b"", b"GET /hea", GET, POST + b"Content-Length: 9\r\n\r\n[", GET + b"\r\nGET /hea"])
def test_a_stalled_client_is_dropped(impatient, connect, sent):
    (connection := connect()).sendall(sent)
    assert until_closed(connection).count(b"HTTP/1.1 ") == sent.count(GET + b"\r\n")


def test_a_trickle_does_not_extend_the_time(impatient, connect):
    (connection := connect()).sendall(GET + b"X: ")
    with pytest.raises(ConnectionError):
        for _ in range(200):
            connection.sendall(b"a")
            time.sleep(0.05)


def test_a_client_that_takes_no_replies_is_dropped(impatient, connect):
    (connection := connect()).sendall(b"GET /docs/static/swagger-ui-bundle.js HTTP/1.1\r\nHost: localhost\r\n\r\n" * 50)
    time.sleep(3)
    assert 0 < until_closed(connection).count(b"HTTP/1.1 200") < 50


def test_a_slow_answer_is_not_taken_for_a_stall(impatient, client, monkeypatch):
    write = client.engine._writer._work
    monkeypatch.setattr(client.engine._writer, "_work", lambda posts: (time.sleep(1.5), write(posts))[1])
    ok(client.post("/views", json=[view("u", "a1")]))


def test_stalled_clients_make_room_for_others(client, connect, monkeypatch):
    monkeypatch.setattr(connections, "_MOST_CONNECTIONS", 20)
    stalled = [connect() for _ in range(50)]
    ok(client.get("/health"))
    wait_until(lambda: len(select.select(stalled, [], [], 0)[0]) == 31, seconds=5)
