"""The service as a process of its own, among other processes and failures."""

import re
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import httpx

import cohits
from tests.service.helpers import KEY, SAMPLE_VIEWS, listed, ok, repeating, view
from tests.support.logs import load_sample, wait_until


def test_acknowledged_views_survive_kill_9(site, address, spawn):
    load_sample(site)
    client, acknowledged = spawn(address), []

    def post(n):
        with suppress(httpx.TransportError):
            ok(client.post("/views", json=[view(f"posted-{n}", "a1")]))
            acknowledged.append(f"posted-{n}")

    with repeating(*[post] * 6, pause=0.002):
        wait_until(lambda: len(acknowledged) > 100)
        client.process.kill()
    assert set(acknowledged) <= set(site.store.read.readers_of(["a1"]))


def test_it_follows_what_other_processes_do(site, address, spawn, tmp_path):
    load_sample(site)
    client = spawn(address)

    # Two overlapping loads and a refresh, while the service answers and takes views.
    for name, readers in (("one.csv", range(0, 2000)), ("two.csv", range(1000, 3000))):
        rows = [f"private-{n},a{1 + (n + step) % 40},{1749000000 + n}" for n in readers for step in (0, 6, 12)]
        (tmp_path / name).write_text("\n".join(["user_id,article_id,time", *rows]))
    commands = [["ingest", "--views", "one.csv"], ["ingest", "--views", "two.csv"], ["refresh", "--method", "trending"]]
    posted = []

    def ask(n):
        assert len(listed(client, user=f"private-{n}")) == 10

    def post(n):
        posted.append(ok(client.post("/views", json=[view(f"private-poster-{n}", "a1", time=1749000000)])))

    with repeating(ask, post):
        others = [
            subprocess.Popen([sys.executable, "-m", "cohits", *command, "--store", address], cwd=tmp_path)
            for command in commands
        ]
        assert [process.wait(120) for process in others] == [0, 0, 0]
    status = site.status()
    assert (status.views, status.readers) == (SAMPLE_VIEWS + 9000 + len(posted), 3150 + len(posted))
    assert status.lists >= 150
    wait_until(lambda: f"cohits_model_edges {status.edges}.0" in client.get("/metrics").text)

    site.ingest(articles=[{"article_id": "new", "title": "Moon rover drills a lunar crater"}])
    wait_until(lambda: "new" in listed(client, read="a1", k=40))
    site.hide("new")
    assert "new" not in listed(client, read="a1", k=40)
    site.forget("private-5")
    assert ok(client.get("/recommendations?user=private-5"))["basis"] == "trending"

    client.process.terminate()
    assert client.process.wait(30) == 0
    assert "private" not in client.log.read_text()
    assert b'"private-5"' not in (site.store.cache_file.read_bytes() if site.store.cache_file.exists() else b"")


def test_a_neo4j_restart_under_load_costs_503s_and_no_acknowledged_view(neo4j, spawn):
    with cohits.open(neo4j.uri) as site:
        load_sample(site)
    client, acknowledged, refused = spawn(neo4j.uri, COHITS_API_KEY=KEY), [], {}
    client.headers["authorization"] = f"Bearer {KEY}"

    def answered(response):
        if response.status_code != 200:
            assert response.status_code == 503 and response.headers["retry-after"], response.text
            assert "Neo4j" in response.json()["detail"]
            refused[response.request.method] = response.text
        return response.status_code == 200

    def post(n):
        if answered(client.post("/views", json=[view(f"private-{n}", "a1")])):
            acknowledged.append(f"private-{n}")

    def ask(n):
        answered(client.get(f"/recommendations?user=private-{n}"))

    with repeating(post, post, post, ask):
        wait_until(lambda: len(acknowledged) > 30)
        neo4j.kill()
        try:
            wait_until(lambda: set(refused) == {"GET", "POST"})
            assert client.get("/health").status_code == 503
        finally:
            neo4j.start()
        before = len(acknowledged)
        wait_until(lambda: len(acknowledged) > before + 30)
    assert ok(client.get("/health"))["status"] == "ok"
    with cohits.open(neo4j.uri) as site:
        assert set(acknowledged) <= set(site.store.read.readers_of(["a1"]))
        edges = site.status().edges
    wait_until(lambda: f"cohits_model_edges {edges}.0" in client.get("/metrics").text)
    log = client.log.read_text()
    assert "cannot be read" in log and "Traceback" not in log
    assert not any(secret in log + str(refused) for secret in ("private", neo4j.password, KEY))


def test_the_curl_examples_in_the_docs_work(embedded, serve, monkeypatch):
    blocks = re.findall(r"```sh\n(.*?)```", (Path(__file__).parents[2] / "docs/service.md").read_text("utf-8"), re.S)
    examples = [line for block in blocks for line in block.replace("\\\n", "").splitlines() if line.startswith("curl")]
    client = serve(embedded)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    assert len(examples) >= 7
    for example in examples:
        command = example.replace("localhost:8000", client.url.removeprefix("http://"))
        done = subprocess.run(f"{command} --silent --fail-with-body", shell=True, capture_output=True, text=True)
        assert done.returncode == 0, (example, done.stdout, done.stderr)


def test_it_fails_while_its_store_is_gone_and_follows_the_next_one(address, request, spawn, tmp_path):
    with cohits.open(address) as site:
        load_sample(site)
    client = spawn(address)
    first = listed(client)[0]
    ok(client.post("/views", json=[view("early", "a1")]))
    if "://" in address:
        request.getfixturevalue("neo4j").clear()
    for file in tmp_path.glob("site.db*"):
        file.unlink()
    assert client.post("/views", json=[view("lost", "a1")]).status_code == 503
    assert [client.get(path).status_code for path in ("/health", "/recommendations")] == [503, 503]
    with cohits.open(address) as site:
        site.ingest([{"id": first}, {"id": "new"}])
        site.hide(first)
        ok(client.post("/views", json=[view("late", first)]))
        # The service may have met the new store while it was still empty. Then the next fit brings the rest.
        assert listed(client) in ([], ["new"]) and site.graph().readers == ["late"]
        wait_until(lambda: (listed(client), ok(client.get("/readers"))) == (["new"], ["late"]))
    ok(client.get("/health"))
