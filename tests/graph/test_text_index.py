import numpy as np
import pytest

import cohits
from cohits.graph import frequencies, text_index
from cohits.graph.arrays import Sparse, top_of_rows
from cohits.graph.text_index import TextIndex
from tests.support.logs import planted, records, with_sample


def test_the_top_of_each_row_is_that_of_a_full_sort():
    dense = np.random.default_rng(0).integers(4, size=(30, 12)).astype(np.float32) / 3
    for k in (1, 5, 20):
        columns, values = top_of_rows(Sparse(dense), k)
        for row, line in enumerate(dense):
            best = [at for at in np.argsort(-line, kind="stable") if line[at]][:k]
            assert columns[row].tolist() == best + [-1] * (k - len(best))
            assert values[row].tolist() == line[best].tolist() + [0] * (k - len(best))


def test_neighbours_are_the_nearest_by_tf_idf():
    catalogue = planted().catalogue
    counts = catalogue.terms.toarray()
    vectors = counts * (np.log((1 + len(counts)) / (1 + (counts > 0).sum(axis=0))) + 1)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    cosines = vectors @ vectors.T * (1 - np.eye(len(counts)))
    allowed = np.arange(len(counts)) % 3 > 0
    columns, found = catalogue.text.nearest(allowed, 3)
    assert found == pytest.approx(-np.sort(-cosines * allowed)[:, :3], abs=1e-6)
    assert found == pytest.approx(np.take_along_axis(cosines, columns, 1) * (columns >= 0), abs=1e-6)


@pytest.mark.parametrize("seed", range(4))
def test_an_index_kept_through_edits_equals_a_fresh_one(tmp_path, monkeypatch, seed):
    for name, value in (("LEADING_TERMS", 5), ("_LEADING_ARTICLES", (6, 6)), ("_NEIGHBOURS", (4, 4))):
        monkeypatch.setattr(text_index, name, value)
    random, spared = np.random.default_rng(seed), 0

    def article():
        words = " ".join(f"w{int(60 ** random.random())}x" for _ in range(random.integers(9)))
        return {"article_id": f"a{random.integers(90)}", "title": words if random.random() < 0.9 else "ab cd ef"}

    with cohits.open(tmp_path / "site.db") as site:
        site.ingest(list({one["article_id"]: one for one in (article() for _ in range(80))}.values()))
        site.refresh()
        for _ in range(30):
            site.ingest([article()])
            kept, fresh = site.graph().catalogue.text, site.snapshots.pull().graph.catalogue.text
            spared += (kept.lengths >= 0).mean()
            for index in (kept, fresh):
                index.search(np.arange(len(index.stories)))
            for name in ("leading", "leading_postings"):
                assert np.array_equal(getattr(kept, name).toarray(), getattr(fresh, name).toarray())
            for name in ("stories", "lengths", "neighbours", "cosines"):
                assert np.array_equal(getattr(kept, name), getattr(fresh, name)), name
    assert spared / 30 > 0.6


def test_after_a_large_edit_all_neighbours_are_searched_anew(tmp_path):
    def articles(numbers, word):
        return [{"article_id": at, "title": f"{word}{at % 40}x {word}{at % 7}y"} for at in numbers]

    with cohits.open(tmp_path / "site.db") as site:
        site.ingest(articles(range(4_000), "w"))
        site.graph().catalogue.text.search(np.arange(4_000))
        for numbers, word, known in (range(4_000, 4_010), "u", 4_000), (range(4_010, 4_610), "v", 0):
            site.ingest(articles(numbers, word))
            kept, fresh = site.graph().catalogue.text, site.snapshots.pull().graph.catalogue.text
            assert (kept.frequencies["articles"], (kept.lengths >= 0).sum()) == (4_000, known)
        for index in (kept, fresh):
            index.search(np.arange(4_610))
        assert np.array_equal(kept.neighbours, fresh.neighbours)


def test_neither_a_hide_nor_an_edit_builds_the_index_again(site, monkeypatch):
    with_sample(site).refresh()
    monkeypatch.setattr(TextIndex, "of", None)
    before = site.graph().catalogue.text
    site.hide("a1")
    assert site.graph().catalogue.text is before
    site.ingest(
        [{"article_id": "a2", "title": "Rocket reaches the Moon"}, {"article_id": "a0", "title": "Moon rocket"}]
    )
    assert site.similar("a0")[0].article_id == "a2"
    site.refresh()


def test_neighbours_are_searched_once_even_by_another_process(tmp_path, monkeypatch):
    articles, views = records(planted(timed=True))
    searches = []
    monkeypatch.setattr(
        text_index, "top_of_rows", lambda found, k: searches.append(found.shape[0]) or top_of_rows(found, k)
    )
    for some in (views[:-5], views[-5:]):
        with cohits.open(tmp_path / "site.db") as site:
            site.ingest(articles, some)
            site.refresh()
            site.recommend("u00001", explain=True)
    assert sum(searches) == len(articles)


def test_frequencies_stay_until_the_text_has_grown_by_a_quarter(site):
    articles = records(planted())[0]
    for count, fixed in ((40, 40), (49, 40), (51, 51)):
        site.ingest(articles[:count])
        site.refresh()
        assert site.graph().catalogue.frequencies["articles"] == fixed


def test_an_edit_before_the_first_refresh_rebuilds_no_index(site, monkeypatch):
    articles = [{"article_id": f"a{at:04}", "title": f"topic{at % 50} word{at % 333}"} for at in range(1400)]
    site.ingest(articles[:1000])
    catalogue = site.graph().catalogue
    assert catalogue.frequencies == frequencies.counted(catalogue.terms, catalogue.vocabulary)
    site.similar("a0001", by="text")
    with monkeypatch.context() as patch:
        patch.setattr(text_index.TextIndex, "of", lambda *_: pytest.fail("the index was rebuilt"))
        site.ingest([{"article_id": "a0002", "title": "topic1 word1"}, articles[1000]])
        assert site.similar("a0001")[0].article_id in {"a0002", "a0051", "a0334"}
    for end in range(1050, 1401, 50):
        site.ingest(articles[:end])
    assert site.graph().catalogue.frequencies["articles"] > 1250


def test_a_graph_of_an_empty_store_takes_in_a_large_first_catalogue(tmp_path):
    with cohits.open(tmp_path / "site.db") as site:
        site.graph()
        site.ingest([{"article_id": at, "title": f"w{at % 40}x w{at % 7}y"} for at in range(1_200)])
        assert len(site.similar(0)) == 10
