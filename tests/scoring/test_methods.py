"""The contract that every method keeps."""

import numpy as np
import pytest

from cohits.errors import InputError
from cohits.graph.histories import Histories
from cohits.graph.model import Graph
from cohits.scoring import registry
from cohits.scoring.ranking import top_k
from tests.support.logs import catalogue_of, planted

every_method = pytest.mark.parametrize("name", registry.METHODS)


def lists(name, graph, histories, k=10, allowed=None, **settings):
    allowed = graph.catalogue.listed if allowed is None else allowed
    return registry.make(name, settings).fit(graph).top(histories, k, allowed)[0]


@every_method
@pytest.mark.parametrize("timed", [False, True])
def test_lists_are_full_and_hold_only_what_is_allowed_and_unread(name, timed):
    graph = planted(timed=timed)
    histories, allowed = graph.histories(np.arange(30)), np.arange(60) % 3 == 0
    for row, found in enumerate(lists(name, graph, histories, allowed=allowed)):
        assert len(set(found)) == 10
        assert found.min() >= 0
        assert allowed[found].all()
        assert not set(found) & set(histories[row])


@every_method
def test_a_batch_gives_what_single_readers_get(name):
    graph = planted(timed=True)
    scorer, histories = registry.make(name).fit(graph), graph.histories(np.arange(12))
    together = scorer.top(histories, 10, graph.catalogue.listed)[0]
    alone = [scorer.top(histories.take(np.array([row])), 10, graph.catalogue.listed)[0][0] for row in range(12)]
    assert together.tolist() == np.array(alone).tolist()


@every_method
def test_evaluation_sees_the_order_that_readers_get(name):
    graph = planted(timed=True)
    scorer, histories = registry.make(name).fit(graph), graph.histories(np.arange(12))
    ranked = top_k(scorer.rank(histories, graph.catalogue.listed), 10)[0]
    assert ranked.tolist() == scorer.top(histories, 10, graph.catalogue.listed)[0].tolist()


@every_method
@pytest.mark.parametrize("text", ["", "one two"])
@pytest.mark.parametrize("views", [([], []), ([0], [1])])
def test_a_graph_with_next_to_nothing(name, text, views):
    graph = Graph.of(catalogue_of(dict.fromkeys("abc", text)), ["u"][: len(views[0])], *views)
    with_history, without = lists(name, graph, Histories.of([[0], []]), k=4)
    assert sorted(with_history) == [-1, -1, 1, 2]
    assert sorted(without) == [-1, 0, 1, 2]


@pytest.mark.parametrize(
    ("name", "settings"),
    [("blend", {}), ("cohits", {}), ("cohits-iterative", {}), ("content", {}), ("hits", {"size": 50})]
    + [(name, {"rank": 4}) for name in ("svd", "mf")],
)
def test_personal_methods_find_the_planted_topic(name, settings):
    found = lists(name, planted(readers=400), Histories.of([[at, at + 4] for at in range(20)]), k=5, **settings)
    assert (found % 4 == np.arange(20)[:, None] % 4).mean() > 0.85  # chance is 0.25


def test_ties_fall_to_the_smaller_id():
    assert top_k(np.array([[1, 2, 2 + 1e-12, 2, -np.inf]]), 5)[0].tolist() == [[1, 2, 3, 0, -1]]


def test_an_unknown_setting_is_refused():
    with pytest.raises(InputError, match="cohits has no option nu="):
        registry.make("cohits", nu=1)
