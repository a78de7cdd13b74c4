import json

import numpy as np
import pytest

from cohits.errors import MissingExtraError
from cohits.evaluation import evaluate, report
from cohits.evaluation.report.adjacency import ordered
from cohits.graph.catalogue import Catalogue, Entry
from tests.evaluation.simulated import Spy, graph_of, log, views

MARKUP = "<script>x=1</script>$x^$"
NAMES = ["人気の記事", "_热门文章", MARKUP]


@pytest.mark.filterwarnings("error:Glyph")
def test_the_report_in_a_browser(page, tmp_path):
    entries = (Entry(f"a{at:03}", title=f"経済 财新 {MARKUP}", terms={f"topic{at % 3}": 1}) for at in range(60))
    found = evaluate(graph_of(*views(), Catalogue.of(entries)), methods={name: Spy() for name in NAMES}, every="1d")
    errors = []
    page.on("pageerror", errors.append)
    page.goto(found.write_report(tmp_path / "new" / "report").as_uri())

    assert page.locator("p").first.inner_text() == found.verdict
    captions = page.locator("figcaption").all_inner_texts()
    assert [text[:8] for text in captions if text.startswith("Figure")] == [f"Figure {n}" for n in range(2, 10)]
    assert page.locator("figure > svg").count() == 11  # with the ranking, the curve and the matrix
    for name in NAMES:
        labels = page.locator("svg text").filter(has_text=name).all()
        assert len(labels) == 2  # on the ranking and on the curve
        assert all(label.bounding_box()["width"] > 20 for label in labels)
    assert f"経済 财新 {MARKUP}" in page.locator("li").first.inner_text()
    assert page.locator("script").count() == 0
    assert page.evaluate("performance.getEntriesByType('resource').length") == 0
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert not errors and not page.outside
    assert json.loads((tmp_path / "new/report/evaluation.json").read_text("utf-8"))["verdict"] == found.verdict


def test_a_log_too_small_for_the_extra_figures_still_gets_a_report(tmp_path):
    rows = np.repeat(np.arange(30), 2)
    found = evaluate(graph_of(rows, np.arange(60) % 5, np.arange(60) * 10**10), methods="popular")
    text = found.write_report(tmp_path).read_text("utf-8")
    assert "There is no curve for this log" in text
    assert "It cannot run on this log" in text


def test_a_missing_extra_is_named(monkeypatch, tmp_path):
    monkeypatch.setattr(report, "find_spec", lambda name: None)
    with pytest.raises(MissingExtraError, match="plot"):
        report.prepare(tmp_path)


def test_the_matrix_picture_finds_planted_audiences():
    picture = ordered(log(), seed=0)
    assert picture.density.sum() == len(log().articles)  # one pixel a cell, at this size
    for start, end in zip([0, *picture.article_ends], picture.article_ends, strict=False):
        assert picture.density[start:end].any(axis=0).sum() <= 50  # the readers of one topic
