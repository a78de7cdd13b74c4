from dataclasses import replace

import numpy as np
import pytest

from cohits.evaluation import calibration
from cohits.graph.catalogue import Entry
from cohits.graph.histories import Histories
from cohits.graph.hops import MatrixHops
from cohits.scoring.blend import Blend, features, kernels, ranker, signals
from cohits.scoring.blend.jit import _compiled
from cohits.times import DAY, HOUR, MINUTE, NO_TIME
from tests.support.logs import extended, planted


def fitted(graph, method=None):
    return (method or Blend()).fit(graph)


def top(scorer, read, k=10):
    histories = Histories.of(read, scorer.graph.activity.clock)
    return scorer.top(histories, k, scorer.graph.catalogue.listed)[0]


@pytest.mark.parametrize("timed", [False, True])
def test_interpreted_and_compiled_kernels_give_the_same_scores(monkeypatch, timed):
    graph, results = planted(readers=70, per_topic=17, timed=timed), []
    for choose in (lambda kernel, _: kernel, lambda kernel, _: _compiled()[kernel]):
        for module in ("features", "scorer", "signals"):
            monkeypatch.setattr(f"cohits.scoring.blend.{module}.runner", choose)
        results.append(fitted(graph).top(graph.histories(np.arange(70)), 68, graph.catalogue.listed))
    assert np.array_equal(results[0], results[1])


@pytest.mark.parametrize("timed", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_a_list_depends_on_neither_its_batch_nor_the_threads_nor_its_length(monkeypatch, timed, seed):
    graph = planted(readers=900, topics=6, per_topic=50, reads=25, timed=timed, seed=seed)
    method, listed = calibration.prepared(Blend(), graph) if seed == 0 else Blend(), graph.catalogue.listed
    histories, random = graph.histories(np.arange(900)), np.random.default_rng(seed)
    columns, scores = fitted(graph, method).top(histories, 250, listed)
    monkeypatch.setattr("cohits.batching.CORES", 1 + seed * 3)
    scorer = method.fit(graph, MatrixHops(graph))
    for size, k in ((1, 10), (2, 1), (7, 100), (300, 250)):
        rows = random.choice(900, size)
        some, their_scores = scorer.top(histories.take(rows), k, listed)
        assert np.array_equal(some, columns[rows, :k]) and np.array_equal(their_scores, scores[rows, :k])
    ranked = np.argsort(-scorer.rank(histories.slice(slice(0, 20)), listed), axis=1, kind="stable")
    assert np.array_equal(ranked[:, :250], columns[:20])


def test_the_largest_values_are_found_within_two_percent():
    values = np.random.default_rng(0).random(500).astype(np.float32)
    columns = np.arange(500, dtype=np.uint32)
    assert kernels.largest(values, columns, 40, np.zeros(1 << 13, np.int32)) == 40
    assert values[columns[:40]].min() >= 0.96 * np.sort(values)[-40]


def test_every_signal_is_a_feature_with_its_built_in_weight():
    weights = dict(zip(features.NAMES, ranker.Ranker.built_in().linear.tolist(), strict=True))
    assert len(weights) == len(features.NAMES)
    assert [weights[signal.name] for signal in signals.SIGNALS] == pytest.approx(
        [one.weight for one in signals.SIGNALS]
    )


def test_the_rankers_gradient_matches_finite_differences():
    random = np.random.default_rng(0)
    found, filled = random.normal(size=(4, 5, 6)), np.tile(np.arange(6) < 5, (4, 1))
    targets = random.random((4, 6)) * filled
    model = ranker.Ranker(*(random.normal(size=shape) for shape in (5, (3, 5), 3, 3)))

    def loss():
        scores = model.score(found)[:, :5]
        return -(targets[:, :5] * (scores - np.log(np.exp(scores).sum(axis=1, keepdims=True)))).sum() / 4

    for values, slopes in zip(vars(model).values(), ranker.gradient(model, found, filled, targets), strict=True):
        for at in np.ndindex(values.shape):
            before = loss()
            values[at] += 1e-6
            assert (loss() - before) / 1e-6 == pytest.approx(slopes[at], abs=1e-3)
            values[at] -= 1e-6


@pytest.mark.parametrize("options", [{"text": False}, {"reads": 0}, {"readers": 12, "reads": 3}, {"timed": True}])
def test_built_in_weights_work_without_text_without_views_and_on_a_few_dozen(options):
    found = top(fitted(planted(**{"readers": 300} | options)), [[at, at + 4] for at in range(20)], k=5)
    assert (found % 4 == np.arange(20)[:, None] % 4).mean() > 0.85


@pytest.mark.parametrize("timed", [False, True])
def test_calibration_works_where_three_readers_in_four_have_one_view(timed):
    graph = planted(readers=3000, topics=8, timed=timed, reads=4)
    graph = graph.keep((graph.rows % 32 < 8) | (np.arange(len(graph.rows)) == graph.indptr[graph.rows]))
    method = calibration.prepared(Blend(), graph)
    found = top(fitted(graph, method=method), [[at] for at in range(40)], k=5)
    assert (found % 8 == np.arange(40)[:, None] % 8).mean() > 0.9


def test_new_weights_are_kept_only_if_they_do_no_worse(monkeypatch):
    graph, built_in = planted(readers=800, topics=8), ranker.Ranker.built_in()
    backwards = replace(built_in, linear=-built_in.linear, inner=np.zeros((1, len(features.NAMES))))
    backwards = replace(backwards, bias=np.zeros(1), outer=np.zeros(1))
    weights, record = calibration.calibrate(Blend(weights=backwards.saved(timed=False)), graph)
    assert record["adopted"]
    assert record["new"] > 2 * record["old"]
    monkeypatch.setattr(calibration, "fit", lambda *_: backwards)
    kept, record = calibration.calibrate(Blend(weights=weights), graph)
    assert (kept, record["adopted"]) == (weights, False)


def test_calibration_is_due_when_the_log_has_aged():
    graph = planted(readers=500, timed=True)
    record = {"edges": len(graph.articles), "features": list(features.NAMES)}
    assert not calibration.due(graph, record | {"newest": graph.activity.clock - 6 * DAY})
    assert calibration.due(graph, record | {"newest": graph.activity.clock - 8 * DAY})


def test_a_reader_with_no_history_gets_what_is_trending():
    graph = planted(readers=600, timed=True)
    burst = [(600 + at, 60, graph.activity.clock - at * MINUTE) for at in range(12)]
    graph = extended(graph, articles=[Entry("b")], views=burst)
    assert graph.activity.article_degrees.argmin() == 60 == top(fitted(graph), [[]])[0, 0]


def test_a_robot_does_not_steer_the_lists():
    graph = planted(readers=1000, topics=40, per_topic=30, timed=True)
    newest, read = graph.activity.clock, [[], *([at, at + 40] for at in range(10))]
    robot = [(1000, column, newest - column) for column in range(1100)] + [(1001, 1199, newest - 30 * DAY)] * 5000
    before, after = top(fitted(graph), read), top(fitted(extended(graph, views=robot)), read)
    assert (before == after).mean() > 0.95


def test_copies_of_a_story_take_one_place_and_the_list_stays_full():
    graph = planted()
    words = dict.fromkeys(graph.catalogue.titles[4].split() + [f"t0w{at}" for at in range(20)], 1)
    copies = [Entry(f"b{at:03}", terms=words | ({"updated": 1} if at % 2 else {})) for at in range(150)]
    graph = extended(graph, articles=copies, views=[(at, 60 + at, graph.first[0]) for at in range(100)])
    found, after_a_copy = top(fitted(graph), [[0, 4], [60]], k=30)
    assert (found >= 60).sum() == 1
    assert found.min() >= 0
    assert after_a_copy.max() < 60


def test_a_new_article_on_the_subject_is_shown_whatever_the_weights_make_of_it():
    graph = planted(readers=600, timed=True)
    terms = dict.fromkeys([*graph.catalogue.titles[0].split()[:4], "fresh"], 1)
    graph = extended(graph, articles=[Entry("b", terms=terms, published_at=graph.activity.clock + HOUR)])
    weights = ranker.Ranker.built_in().saved(timed=True) | {
        "inner": [[0] * len(features.NAMES)],
        "bias": [0],
        "outer": [0],
    }
    weights["linear"][features.NAMES.index("unviewed")] = -20
    on_subject, elsewhere = top(fitted(graph, Blend(weights=weights)), [[0], [1]])
    assert (on_subject[9], 60 in elsewhere) == (60, False)


def test_every_reason_is_true_of_the_log():
    graph = planted(readers=2500, timed=True, reads=12)
    scorer, browsed, kinds = fitted(graph), graph.browsed.toarray() > 0, set()
    words = [set(title.split()) for title in graph.catalogue.titles]
    for read in ([0], [1, 5], [2, 3, 6]):
        found = top(scorer, [read])[0]
        why = scorer.explain(Histories.of([read], graph.activity.clock), found, graph.catalogue.listed)
        for article, reasons in zip(found, why, strict=True):
            assert reasons
            for reason in reasons:
                kinds.add(reason.kind)
                assert reason.article is None or reason.article in read
                if reason.kind in ("readers", "next"):
                    shared = (browsed[:, article] & browsed[:, reason.article]).sum()
                    exact = reason.kind == "readers" and not reason.at_least
                    assert reason.readers == shared if exact else 0 < reason.readers <= shared
                elif reason.kind == "terms":
                    assert set(reason.terms) <= words[article] & words[reason.article]
                elif reason.kind == "trending":
                    assert reason.readers == browsed[:, article].sum()
    assert {"readers", "next", "terms", "trending"} <= kinds


def test_a_signal_that_the_ranker_ignores_is_never_given_as_a_reason():
    graph = planted(readers=300)
    weights = {"features": list(features.NAMES), "timed": False, "inner": [[0] * len(features.NAMES)], "bias": [0]}
    weights |= {"outer": [0], "linear": [name == "text" for name in features.NAMES]}
    scorer = fitted(graph, method=Blend(weights=weights))
    why = scorer.explain(Histories.of([[0]]), top(scorer, [[0]], k=5)[0], graph.catalogue.listed)
    assert {reason.kind for reasons in why for reason in reasons} == {"terms"}


def test_without_times_the_subgraph_has_what_the_neighbours_and_the_closest_readers_add():
    graph = planted(readers=200, topics=2, per_topic=100, reads=3)
    twin = Entry("b", terms=dict.fromkeys([*graph.catalogue.titles[0].split()[:3], "other", "words"], 1))
    heavy = [(200, column, NO_TIME) for column in range(1, 200)]  # more than a window holds
    graph = extended(graph, articles=[twin, Entry("c")], views=[*heavy, (200, 201, NO_TIME)])
    scorer, edges = fitted(graph), set(zip(graph.rows.tolist(), graph.articles.tolist(), strict=True))

    def drawn(article):
        return set(zip(*(side.tolist() for side in scorer.subgraph(Histories.of([[article]])).edges), strict=True))

    assert drawn(201) == {edge for edge in edges if edge[0] == 200}
    nearest = int(graph.catalogue.text.nearest(graph.catalogue.listed, 1)[0][200, 0])
    assert {edge for edge in edges if edge[1] == nearest} <= drawn(200) < edges  # though nobody has read it
