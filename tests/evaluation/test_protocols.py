import numpy as np
import pytest

from cohits.errors import InputError
from cohits.evaluation import evaluate
from cohits.evaluation.protocols import Cold, NewArticles, Paper, Replay
from cohits.evaluation.protocols.replay import Timeline
from cohits.graph.catalogue import Catalogue, Entry
from cohits.times import DAY, HOUR, MINUTE, NO_TIME
from tests.evaluation.simulated import catalogue, graph_of, log, views


def splits(protocol, graph):
    return protocol.splits(graph, np.random.default_rng(0))


def sizes(cases):
    return set(cases.histories.lengths.tolist()), set(np.diff(cases.ground_truth.indptr).tolist())


def in_time_order(graph, reader):
    edges = np.flatnonzero(graph.rows == reader)
    return graph.articles[edges[graph.first[edges].argsort()]].tolist()


@pytest.mark.parametrize("drop_others", [False, True])
def test_paper_splits_fifty_articles_as_the_paper_does(drop_others):
    rows = np.repeat(np.arange(70), [50] * 60 + [49] * 10)
    graph = graph_of(rows, [at for size in np.bincount(rows) for at in range(size)])
    cold, whole = splits(Paper(drop_others=drop_others), graph)
    for split, shown in ((cold, 2), (whole, 40)):
        for part in (split.development, split.test):
            cases = part.rounds[0]().cases
            assert sizes(cases) == ({shown}, {5})
            assert len(cases.readers) == 50
            assert cases.readers.max() < 60
            assert set(part.training.activity.reader_degrees[cases.readers]) == {shown}
            assert len(part.training.articles) == 50 * shown + 10 * 50 + (0 if drop_others else 10 * 49)


def test_paper_tunes_mu_with_lam_at_one_and_then_lam():
    table = evaluate(log(), protocol="paper", min_articles=12, readers=10, history_shares=[1]).tables[0]
    first, second = ([trial for trial in table.trials["cohits"] if trial.stage == stage] for stage in (0, 1))
    assert {trial.settings["lam"] for trial in first} == {1}
    assert {trial.settings["mu"] for trial in second} == {max(first, key=lambda t: t.metrics["P@5"]).settings["mu"]}
    assert table.settings["cohits"] == max(second, key=lambda t: t.metrics["P@5"]).settings
    assert {one.baseline for one in table.against_others()} == {"content", "hits"}


def test_paper_says_what_to_lower_and_the_advice_works():
    graph = log()
    with pytest.raises(InputError, match=r"pass min_articles=\d+$") as refusal:
        splits(Paper(), graph)
    lowered = int(str(refusal.value).split("=")[-1])
    assert len(splits(Paper(min_articles=lowered), graph)) == 2
    with pytest.raises(InputError, match="pass"):
        splits(Paper(min_articles=lowered + 1), graph)
    with pytest.raises(InputError, match=r"min_articles=3 and readers=\d+"):
        splits(Paper(readers=1000), graph)


def test_cold_shows_the_first_articles_of_readers_who_are_not_in_the_graph():
    graph = log()
    asked = splits(Cold(), graph)[0].test.rounds[0]()
    assert not asked.graph.activity.reader_degrees[asked.cases.readers].any()
    for case, reader in enumerate(asked.cases.readers):
        read = in_time_order(graph, reader)
        assert asked.cases.histories[case].tolist() == read[:2]
        assert set(asked.cases.ground_truth[[case]].indices) == set(read[2:])


def test_the_curve_changes_nothing_but_the_history():
    graph = log()
    curve = splits(Cold(), graph)[0].test.rounds[0]().curve
    assert list(curve) == ["1", "2", "5", "10", "all"]
    uncut = curve.pop("all")
    for case, reader in enumerate(uncut.readers):
        read = in_time_order(graph, reader)
        assert uncut.histories[case].tolist() == read[: -round(len(read) / 5)]
        for length, cases in curve.items():
            assert cases.histories[case].tolist() == uncut.histories[case][-int(length) :].tolist()
            assert (cases.ground_truth != uncut.ground_truth).nnz == 0


def test_new_articles_have_no_views_and_are_ranked_among_themselves():
    asked = splits(NewArticles(), log())[0].test.rounds[0]()
    assert asked.allowed.sum() == 12
    assert not asked.graph.activity.article_degrees[asked.allowed].any()
    assert asked.allowed[asked.cases.ground_truth.indices].all()
    assert asked.cases.histories.lengths.min() > 0


def test_replay_in_full_predicts_every_late_view_of_the_chosen_readers():
    graph = log()
    part = splits(Replay(max_history=3).in_full(), graph)[0].test
    start = np.sort(graph.first)[int(np.ceil((len(graph.first) - 1) * 2 / 3))]
    expected = [time for reader in range(150) for time in np.sort(graph.first[graph.rows == reader])[1:4]]
    asked = [time for build in part.rounds for time in build().cases.histories.asked_at]
    assert sorted(asked) == sorted(time for time in expected if time >= start)


def test_views_at_one_instant_are_not_history_for_each_other():
    rows, columns, times = views()
    part = splits(Replay(every="1d"), graph_of(rows, columns, times // DAY * DAY))[0].test
    for build in part.rounds:
        histories = build().cases.histories
        assert (histories.times < np.repeat(histories.asked_at, histories.lengths)).all()


def test_a_robot_neither_fills_the_sample_nor_counts_more_than_once():
    rows, columns, times = views()
    crawl = np.linspace(times.min(), times.max(), 900).astype(int)
    graph = graph_of([*rows, *[150] * 900], [*columns, *range(900)], [*times, *crawl], catalogue(900))
    part = splits(Replay(every="1d", views=100), graph)[0].test
    assert sum((build().cases.readers == 150).sum() for build in part.rounds) <= 1
    table = evaluate(graph, methods="popular", every="1d", full=True).tables[0]
    assert table.cases > 500 > 151 >= table.readers


@pytest.mark.parametrize("protocol", [Cold(), Replay(), NewArticles(), Paper(min_articles=12)])
def test_a_hidden_article_is_neither_offered_nor_a_target(protocol):
    graph = graph_of(*views(), Catalogue.of(Entry(f"a{at:03}", removed=at < 9) for at in range(60)))
    for build in splits(protocol, graph)[0].test.rounds:
        assert not build().allowed[:9].any()
        assert build().cases.ground_truth.indices.min() >= 9


def test_time_away_runs_from_the_previous_view_that_the_graph_knows():
    minutes = [0, 29, 59, 59, 200, 210, 5, 300]  # the view at 200 is a repeat
    times = [*(np.array(minutes) * MINUTE), NO_TIME]
    graph = graph_of([0, 0, 0, 0, 0, 0, 1, 2, 2], [0, 1, 2, 3, 0, 4, 0, 0, 1], times)
    assert (Timeline(graph).away / MINUTE).tolist() == [0, 29, 30, 30, 10, 0, 0, 0]


def test_returning_readers_are_scored_on_their_returns_alone():
    # Each reader opens article 0, then one of their own a minute later, and comes back for the popular article 1.
    rows = np.repeat(np.arange(30), 3)
    columns = np.ravel([(0, 2 + reader, 1) for reader in range(30)])
    times = rows * DAY + np.tile([0, MINUTE, 31 * MINUTE], 30)
    graph = graph_of(rows, columns, times)

    table = evaluate(graph, methods="popular", every="1d", full=True).tables[0]
    assert (table.cases, table.rows[0].metrics["nDCG@10"].value) == (20, 0.5)
    assert (table.returning.cases, table.returning.rows[0].metrics["nDCG@10"].value) == (10, 1)
    only = evaluate(graph, methods="popular", every="1d", min_away="30m").tables[0]
    assert (only.cases, only.rows[0].metrics["nDCG@10"].value, only.returning) == (10, 1, None)
    assert evaluate(graph, methods="popular", every="1d", min_away="1m").tables[0].returning.cases == 10
    assert evaluate(graph, methods="popular", every="1d", max_history=1).tables[0].returning is None


@pytest.mark.parametrize(
    ("options", "tuning", "tested"),
    [
        ({"every": "1h", "views": 300, "tuning_views": 100}, 10, 30),  # 60 views a rebuild: the usual number
        ({"every": "1m", "views": 300, "tuning_views": 100}, 100, 300),  # one view a rebuild: as many as needed
        ({"every": "1m"}, 166, 500),  # and no more than the limit
        ({"every": "1m", "rebuilds": 7, "tuning_rebuilds": 3}, 3, 7),
    ],
)
def test_rebuilds_are_added_until_they_fill_the_sample_of_views(options, tuning, tested):
    rows = np.arange(200 * HOUR // MINUTE)
    graph = graph_of(rows // 2, rows % 60, rows * MINUTE)
    split = splits(Replay(min_history=0, **options), graph)[0]
    assert (len(split.development.rounds), len(split.test.rounds)) == (tuning, tested)
