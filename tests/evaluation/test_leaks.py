"""Nothing that a method is shown may hold the answer, or come from after the question."""

import dataclasses

import numpy as np
import pytest

from cohits.evaluation import calibration, evaluate, protocols
from cohits.evaluation.protocols import replay
from cohits.evaluation.splits import LeakError
from cohits.graph.catalogue import Catalogue, Entry
from cohits.graph.model import Graph
from cohits.times import DAY, NO_TIME
from tests.evaluation.simulated import SMALL, Spy, graph_of, log, views


def pairs(graph):
    return set(zip(graph.rows.tolist(), graph.articles.tolist(), strict=True))


def answers(part):
    rounds = [build() for build in part.rounds]
    return {
        (cases.readers[case], article)
        for one in rounds
        for cases in (one.cases, *one.curve.values())
        for case, article in zip(*cases.ground_truth.nonzero(), strict=True)
    }


@pytest.mark.parametrize("protocol", SMALL)
def test_a_planted_leak_of_held_out_views_is_caught(protocol, monkeypatch):
    keep = Graph.keep
    monkeypatch.setattr(Graph, "keep", lambda graph, edges: keep(graph, np.ones_like(edges)))
    with pytest.raises(LeakError, match="held-out"):
        evaluate(log(), protocol=protocol, methods="popular", **SMALL[protocol])


def test_a_planted_leak_of_other_readers_future_is_caught(monkeypatch):
    rows, columns, times = views()
    graph = graph_of([*rows, 150], [*columns, 0], [*times, times.max() + DAY])  # reader 150 is never asked about
    monkeypatch.setattr(Graph, "before", lambda whole, moment: whole.keep((whole.first < moment) | (whole.rows == 150)))
    with pytest.raises(LeakError, match="future"):
        evaluate(graph, methods="popular")


def test_the_future_is_caught_whatever_the_graph_takes_for_its_clock():
    asked = protocols.Replay(every="1d").splits(log(), np.random.default_rng(0))[0].test.rounds[0]()
    assert asked.graph.last.max() < asked.cases.histories.asked_at.min()
    asked.graph.last = asked.graph.last.copy()
    asked.graph.last[0] = asked.cases.histories.asked_at.max() + 1
    with pytest.raises(LeakError, match="future"):
        asked.check()


def test_a_planted_leak_into_the_history_is_caught(monkeypatch):
    cases = replay.Timeline.cases

    def one_too_many(timeline, chosen):
        timeline.earlier[chosen] += 1
        return cases(timeline, chosen)

    monkeypatch.setattr(replay.Timeline, "cases", one_too_many)
    with pytest.raises(LeakError):
        evaluate(log(), methods="popular")


@pytest.mark.parametrize("protocol", SMALL)
def test_tuning_sees_no_answer_of_the_test_part(protocol):
    for split in protocols.make(protocol, SMALL[protocol]).splits(log(), np.random.default_rng(0)):
        test, development = answers(split.test), answers(split.development)
        assert test and development
        assert not test & development
        assert not development & pairs(split.development.training)
        for graph in (split.test.training, *(build().graph for build in split.development.rounds)):
            assert not test & pairs(graph)


@pytest.mark.parametrize("protocol", ["cold", "replay", "new-articles"])
def test_a_method_calibrates_once_and_on_no_answer(protocol, monkeypatch):
    given = []
    monkeypatch.setattr(calibration, "prepared", lambda method, graph, seed: given.append(graph) or method)
    found = evaluate(log(), protocol=protocol, methods="popular", **SMALL[protocol])
    assert len(given) == 1
    assert not pairs(given[0]) & answers(found.protocol.splits(log(), np.random.default_rng(0))[0].test)


def test_replay_shows_only_the_past():
    spy, (rows, columns, times) = Spy(), views()
    evaluate(log(), methods=spy, every="1d", full=True)
    assert len(spy.shown) >= 4
    for graph, histories in spy.shown:
        assert graph.last.max() < histories.asked_at.min() <= histories.asked_at.max() < graph.last.max() + 1.1 * DAY
        assert graph.counts.max() == histories.counts.max() == 1  # a repeat may come later
        for case, moment in enumerate(histories.asked_at):
            (reader,) = rows[times == moment]
            assert set(histories[case]) == set(columns[(rows == reader) & (times < moment)])


def test_replay_hides_an_article_until_it_appears():
    rows, columns, times = views()
    entries = [Entry(f"a{at:03}", title="old", terms={"old": 1}) for at in range(60)]
    late = times.max()
    entries[0] = dataclasses.replace(entries[0], published_at=late + DAY)  # viewed, but not yet published
    entries += [Entry("b", title="new", terms={"new": 1}), Entry("c", published_at=times.min())]
    graph = graph_of([*rows, 0], [*columns, 60], [*times, late], Catalogue.of(entries))

    for unviewed in (False, True):
        plan = protocols.Replay(every="1d", unviewed=unviewed)
        last = plan.splits(graph, np.random.default_rng(0))[0].test.rounds[-1]()
        assert last.allowed[[0, 1, 60, 61]].tolist() == [False, True, False, unviewed]
        assert 60 in last.cases.ground_truth.indices  # a miss for every method
        assert (last.graph.catalogue.terms[[60]].nnz, last.graph.catalogue.titles[60]) == (0, "")
    assert graph.catalogue.terms[[60]].nnz == 1


@pytest.mark.parametrize("protocol", ["paper", "cold", "new-articles"])
def test_protocols_that_ignore_the_clock_show_no_times(protocol):
    spy = Spy()
    evaluate(log(), protocol=protocol, methods=spy, **SMALL[protocol])
    assert {int(time) for graph, read in spy.shown for time in (*graph.first, *read.times)} == {NO_TIME}
