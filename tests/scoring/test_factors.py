import numpy as np
import pytest

from cohits.errors import InputError
from cohits.graph.histories import Histories
from cohits.graph.model import Graph
from cohits.scoring import registry
from cohits.scoring.factors import GivenFeatures, Mf, Svd
from cohits.tasks.lists import Lists
from tests.evaluation.simulated import catalogue, log

EVERYTHING = np.ones(60, bool)
TOPICS = GivenFeatures({f"a{at:03}": np.eye(3)[at % 3] for at in range(60)})
METHODS = [Svd(rank=3), Svd(rank=3, counts=True), Mf(), Mf(counts=True), Mf(solver="gd"), Mf(solver="sgd"), TOPICS]


@pytest.mark.parametrize("method", METHODS, ids=range(len(METHODS)))
def test_a_new_reader_gets_their_own_topic(method):
    columns, _ = method.fit(log()).top(Histories.of([[0, 3], [1], [2, 5, 8]]), 10, EVERYTHING)
    assert (columns % 3 == [[0], [1], [2]]).all()


@pytest.mark.parametrize("method", [Svd(rank=5), Mf(rank=5, iterations=300, counts=True), TOPICS])
def test_folding_in_a_known_reader_gives_their_factors(method):
    graph = log()
    scorer = method.fit(graph)
    np.testing.assert_allclose(scorer.fold_in(graph.histories(np.arange(150))), scorer.reader_factors, atol=0.01)
    assert len(scorer.article_factors) == 60


def test_svd_scores_are_the_projection_on_numpys_singular_vectors():
    graph = log()
    vt = np.linalg.svd(graph.browsed.toarray())[2][:4]
    np.testing.assert_allclose(Svd(rank=4).fit(graph).score(Histories.of([[7]]))[0], vt[:, 7] @ vt, atol=1e-9)


@pytest.mark.parametrize("method", [Svd(), Mf()])
def test_no_history_gives_the_most_read_and_no_views_give_a_list(method):
    graph = log()
    assert method.fit(graph).top(Histories.of([[]]), 1, EVERYTHING)[0] == graph.activity.article_degrees.argmax()
    empty = Graph.of(catalogue(), [], [], [])
    assert method.fit(empty).top(Histories.of([[0]]), 2, EVERYTHING)[0].tolist() == [[1, 2]]


def test_mf_finds_the_co_read_article_in_a_log_of_four_views():
    graph = Graph.of(catalogue(), ["x", "y"], [0, 0, 1, 1], [5, 9, 20, 30])
    assert Mf().fit(graph).top(Histories.of([[5], [30]]), 1, EVERYTHING)[0].tolist() == [[9], [20]]


@pytest.mark.parametrize(
    ("name", "settings"), [("svd", {"rank": 0}), ("mf", {"rank": "8"}), ("mf", {"solver": "x"}), ("mf", {"seed": -1})]
)
def test_bad_settings_are_refused_before_any_fit(name, settings):
    with pytest.raises(InputError, match=next(iter(settings))):
        registry.make(name, **settings)


def test_features_of_other_articles_are_refused():
    with pytest.raises(InputError, match="this site's articles"):
        GivenFeatures({"elsewhere": [1.0]}).fit(log())


@pytest.mark.parametrize("method", METHODS, ids=range(len(METHODS)))
def test_a_history_is_informed_if_its_factors_are_not_zero(method):
    graph = log()
    scorer = method.fit(graph.keep(graph.articles != 7))
    histories = Histories.of([[], [7], [7, 1], [2]])
    assert scorer.informed(histories).tolist() == scorer.fold_in(histories).any(axis=1).tolist()


@pytest.mark.parametrize("method", [Svd(), Mf()])
def test_a_list_folds_its_history_in_once(method, monkeypatch):
    lists, calls = Lists(method, log()), []
    fold_in = lists.scorer.fold_in
    monkeypatch.setattr(lists.scorer, "fold_in", lambda histories: calls.append(histories) or fold_in(histories))
    lists.top(Histories.of([[0, 3]]), 10, EVERYTHING)
    assert len(calls) == 1


def test_a_method_that_is_made_directly_is_checked_too():
    with pytest.raises(InputError, match="rank='8' should be a valid integer"):
        Mf(rank="8")
    with pytest.raises(InputError, match="Mf has no option ranks=; did you mean rank="):
        Mf(ranks=8)
