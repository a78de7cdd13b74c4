import numpy as np
import pytest

from cohits.errors import InputError
from cohits.evaluation import evaluate
from cohits.evaluation.protocols import Cold, NewArticles, Paper, Replay
from cohits.graph.catalogue import Catalogue, Entry
from cohits.times import DAY
from tests.evaluation.simulated import catalogue, graph_of, log, views


def splits(protocol, graph):
    return protocol.splits(graph, np.random.default_rng(0))


def sizes(cases):
    return set(cases.histories.lengths.tolist()), set(np.diff(cases.targets.indptr).tolist())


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
    with pytest.raises(InputError, match=r"lower min_articles to \d+$") as refusal:
        splits(Paper(), graph)
    lowered = int(str(refusal.value).split()[-1])
    assert len(splits(Paper(min_articles=lowered), graph)) == 2
    with pytest.raises(InputError, match="lower"):
        splits(Paper(min_articles=lowered + 1), graph)
    with pytest.raises(InputError, match=r"min_articles to 3 and readers to \d+"):
        splits(Paper(readers=1000), graph)


def test_cold_shows_the_first_articles_of_readers_who_are_not_in_the_graph():
    graph = log()
    asked = splits(Cold(), graph)[0].test.rounds[0]()
    assert not asked.graph.activity.reader_degrees[asked.cases.readers].any()
    for case, reader in enumerate(asked.cases.readers):
        read = in_time_order(graph, reader)
        assert asked.cases.histories[case].tolist() == read[:2]
        assert set(asked.cases.targets[[case]].indices) == set(read[2:])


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
            assert (cases.targets != uncut.targets).nnz == 0


def test_new_articles_have_no_views_and_are_ranked_among_themselves():
    asked = splits(NewArticles(), log())[0].test.rounds[0]()
    assert asked.allowed.sum() == 12
    assert not asked.graph.activity.article_degrees[asked.allowed].any()
    assert asked.allowed[asked.cases.targets.indices].all()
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
        assert build().cases.targets.indices.min() >= 9
