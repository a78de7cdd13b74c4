"""The editors' page and the docs page, in Chromium."""

import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

from tests.service.helpers import KEY, SAMPLE_VIEWS, listed, ok, view

MARKUP = '<img src=x onerror="document.title=1"><b>Moon</b>'


@pytest.fixture(autouse=True)
def patience():
    expect.set_options(timeout=30_000)


def titles(client, **asked):
    return [item["title"] for item in ok(client.get("/recommendations", params=asked | {"k": 6}))["items"]]


def test_an_editor_searches_clicks_and_picks_a_reader(embedded, serve, page):
    embedded.ingest([{"article_id": "odd/?", "title": MARKUP}], [view(MARKUP, "odd/?"), view(MARKUP, "a1")])
    client, errors = serve(embedded), []
    page.on("pageerror", lambda error: errors.append(error))
    page.goto(client.url)
    expect(page.locator("#served")).to_contain_text("what is trending")

    page.fill("#search", "LUNAR pole")
    expect(page.locator("#articles button")).to_have_count(1)
    page.click("#articles button")
    expect(page.locator("#served .title")).to_have_text(titles(client, read="a1"))
    expect(page.locator("#paper .title")).to_have_text(titles(client, read="a1", method="cohits"))
    expect(page.locator("#served small").first).to_contain_text("Lunar lander")
    expect(page.locator("#drawing g.recommended")).to_have_count(6)
    assert page.locator("#drawing g.reader").count() and page.locator("#drawing path").count()

    page.fill("#search", "台風が")
    page.locator("#articles button", has_text="九州").click()
    expect(page.locator("#served .title")).to_have_text(titles(client, read=["a1", "a5"]))
    page.get_by_label("Remove Lunar lander").click()
    expect(page.locator("#served .title")).to_have_text(titles(client, read="a5"))

    page.fill("#reader", "<img")
    expect(page.locator("#readers option")).to_have_count(1)
    page.fill("#reader", MARKUP)
    page.press("#reader", "Enter")
    expect(page.locator("#history")).to_contain_text(MARKUP)
    expect(page.locator("#drawing")).to_contain_text(MARKUP)
    assert page.locator("main img, main b").count() == 0

    page.click("#reset")
    expect(page.locator("#served")).to_contain_text("what is trending")
    assert (errors, page.outside, embedded.status().views) == ([], [], SAMPLE_VIEWS + 2)


def test_both_pages_work_with_a_key(embedded, serve, page):
    client = serve(embedded, KEY)
    page.goto(client.url)
    page.fill("#key", "not-the-key")
    page.press("#key", "Enter")
    expect(page.locator("#wrong-key")).to_be_visible()
    page.fill("#key", KEY)
    page.press("#key", "Enter")
    expect(page.locator("#served .title")).to_have_count(6)

    page.get_by_role("link", name="API").click()
    page.get_by_role("button", name="Authorize").first.click()
    page.locator(".auth-container input").fill(KEY)
    page.locator(".auth-btn-wrapper .authorize").click()
    page.locator(".auth-btn-wrapper .btn-done").click()
    page.locator(".opblock-summary-control").first.click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text('"basis": "trending"')
    assert page.outside == []


ANOTHER_SITES_SCRIPT = """async (service) => {
  const body = JSON.stringify({ users: ["reader-17"] });
  const read = [];
  for (const [path, options] of [
    ["/readers", {}],
    ["/readers", { mode: "no-cors" }],
    ["/forget", { method: "POST", body, headers: { "Content-Type": "application/json" } }],
    ["/forget", { method: "POST", body, mode: "no-cors" }],
    ["/forget", { method: "POST", body: new Blob([body]), mode: "no-cors" }],
  ]) {
    read.push(await fetch(service + path, options).then((response) => response.text(), () => ""));
  }
  return read.join("");
}"""


def test_a_page_from_another_origin_can_neither_read_nor_write(embedded, serve, page, tmp_path):
    client = serve(embedded)
    (folder := tmp_path / "other").mkdir()
    (folder / "index.html").write_text(
        f"""<form method=post enctype=text/plain action="{client.url}/forget">
        <input name='{{"users": ["reader-17", "' value='"]}}'><button>Go</button></form>"""
    )
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as other:
        threading.Thread(target=other.serve_forever, daemon=True).start()
        for host in ("localhost", "127.0.0.1"):  # another site, and another port of the same one
            page.goto(f"http://{host}:{other.server_port}/")
            assert page.evaluate(ANOTHER_SITES_SCRIPT, client.url) == ""
            page.click("button")
            expect(page.locator("body")).to_contain_text("another origin")
        other.shutdown()
    assert embedded.status().forgotten == 0 and listed(client, user="reader-17")
    metrics = client.get("/metrics").text
    assert 'route="/readers",status="403"' in metrics and 'route="/readers",status="200"' not in metrics

    page.goto(client.url)  # the same script does work from the service's own origin
    assert "reader-1" in page.evaluate(ANOTHER_SITES_SCRIPT, client.url)
    assert embedded.status().forgotten == 1
