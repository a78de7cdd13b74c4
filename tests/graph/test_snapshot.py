import os
import pickle
import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import cohits
from cohits.graph.model import Graph
from cohits.graph.snapshot import Snapshots
from cohits.graph.snapshot.window import within
from cohits.graph.writing import edit
from cohits.times import NO_TIME
from tests.support.logs import catalogue_of, contents, ids, load_sample, open_files, view, wait_until


@pytest.fixture
def pulls(monkeypatch):
    """How often the whole graph was read."""
    made, pull = [], Snapshots.pull
    monkeypatch.setattr(Snapshots, "pull", lambda self: made.append(self) or pull(self))
    return made


@pytest.mark.parametrize("max_views", [None, 25])
def test_following_the_changes_gives_the_graph_that_a_pull_gives(address, pulls, max_views):
    random = np.random.default_rng(0)
    with cohits.open(address, max_views=max_views) as site:
        site.graph()
        for step in range(40):
            one = f"a{random.integers(15)}"
            if step % 3:
                times = step * 10 + np.arange(4)
                site.ingest(views=[view(f"u{random.integers(12)}", f"a{random.integers(15)}", int(at)) for at in times])
            else:
                site.ingest(articles=[{"article_id": one, "title": f"word{random.integers(9)} word{step}"}])
                site.hide(one, undo=step % 2 == 0)
            if step % 5:  # otherwise two steps are taken at once
                site.graph()
        assert len(pulls) == 1
        followed, pulled = contents(site.graph()), contents(site.snapshots.pull().graph)
        assert followed == pulled


def test_another_process_starts_from_the_cache(address, pulls):
    with cohits.open(address) as site:
        load_sample(site)
        before = ids(site.recommend("reader-17"))
    with cohits.open(address) as site:
        assert ids(site.recommend("reader-17")) == before
        assert "articles" not in vars(site.graph())  # one reader's list loads no edges
        assert contents(pickle.loads(pickle.dumps(site.graph()))) == contents(site.graph())
        site.ingest(views=[view("reader-17", before[0], 0)])
        assert before[0] not in ids(site.recommend("reader-17"))
    assert len(pulls) == 1


@pytest.mark.parametrize("damage", [lambda path: path.unlink(), lambda path: path.write_bytes(b"junk")])
def test_the_cache_is_rebuilt(address, damage):
    with cohits.open(address) as site:
        load_sample(site)
        before = site.recommend("reader-17")
    damage(site.store.cache_file)
    with cohits.open(address) as site:
        assert site.recommend("reader-17") == before


def test_a_gap_in_the_changes_causes_a_pull(site, pulls):
    site.graph()
    site.ingest(views=[view("u", "a")])
    edit.edit(site.store, lambda current: current.tx.delete_changes(current.metadata.revision))
    site.ingest(views=[view("v", "a")])
    assert site.graph().readers == ["u", "v"]
    assert len(pulls) == 2


def test_a_restored_copy_does_not_take_the_cache_of_another_future(tmp_path):
    path = tmp_path / "site.db"
    with cohits.open(path) as site:
        site.ingest(views=[view("u", "a")])
    shutil.copy(path, tmp_path / "copy")
    for user in ("v", "w"):
        shutil.copy(tmp_path / "copy", path)
        with cohits.open(path) as site:
            site.ingest(views=[view(user, "a")])
            assert site.graph().readers == ["u", user]


def test_the_cache_is_not_open_when_it_is_replaced_nor_for_long(tmp_path, monkeypatch):
    """Windows would refuse the first, and the second would make it refuse other processes."""
    path, cache, replaced, replace = tmp_path / "site.db", str(tmp_path / "site.db.cache"), [], os.replace
    with cohits.open(path) as site:
        load_sample(site)
        expected = contents(site.graph())
    with cohits.open(path) as idle:
        graph = idle.graph()
        wait_until(lambda: cache not in open_files(), seconds=10)
        os.unlink(cache)
        assert contents(graph) == expected
    monkeypatch.setattr(os, "replace", lambda *paths: replaced.append(cache in open_files()) or replace(*paths))
    for _ in range(2):
        with cohits.open(path) as reading, cohits.open(path) as writing:
            reading.graph()
            writing.ingest(views=[view(f"new-{len(replaced)}", "a1")])
            writing.graph()
    assert replaced == [False] * 3


def test_a_graph_from_the_cache_can_be_replayed(tmp_path):
    with cohits.open(tmp_path / "site.db") as site:
        load_sample(site)
        pulled = site.evaluate(methods="blend").tables[0].measured["blend"].mean("nDCG@10")
    with cohits.open(tmp_path / "site.db") as site:
        assert site.evaluate(methods="blend").tables[0].measured["blend"].mean("nDCG@10") == pulled


@given(st.lists(st.lists(st.integers(0, 400), min_size=1, max_size=30), max_size=20), st.integers(1, 80))
def test_the_window_is_the_same_whether_edges_came_at_once_or_in_steps(steps, limit):
    def window(times, start):
        graph = Graph.of(catalogue_of({"a": ""}), [""] * len(times), range(len(times)), [0] * len(times), times=times)
        graph, start = within(graph, limit=limit, start=start)
        return sorted(graph.last.tolist()), start

    times, kept, start = [], [], NO_TIME
    for step in steps:
        times += step
        kept, start = window(kept + step, start)
        assert kept == window(times, NO_TIME)[0] == sorted(times)[-len(kept) :]
        assert 0.95 * min(limit, len(times)) <= len(kept) <= limit


def test_past_max_views_most_views_leave_what_was_derived(tmp_path):
    with cohits.open(tmp_path / "site.db", max_views=1000) as site:
        site.ingest(views=[view(f"u{at}", "a", at) for at in range(1200)])
        site.graph()
        carried = []
        for at in range(1200, 1300):
            site.ingest(views=[view(f"u{at}", "a", at)])
            carried.append(site.graph().change is not None)
        assert 90 <= sum(carried) < 100
        assert contents(site.graph()) == contents(site.snapshots.pull().graph)


def test_a_hide_shares_the_terms_and_the_text_index(tmp_path):
    with cohits.open(tmp_path / "site.db") as site:
        load_sample(site)
        before = site.graph().catalogue
        site.hide("a1")
        after = site.graph().catalogue
    assert after.terms is before.terms and after.text is before.text
    assert (before.removed.sum(), after.removed.sum()) == (0, 1)
