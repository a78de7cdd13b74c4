import numpy as np
import pytest

from cohits.graph.histories import Histories
from cohits.graph.hops import MatrixHops
from cohits.scoring.paper import CoHits, Content
from tests.scoring.test_solver import equation_11
from tests.support.logs import planted


def hellinger(graph, read):
    """Equation 12, term by term."""
    counts = graph.catalogue.terms.toarray().astype(float)
    articles = counts / counts.sum(axis=1, keepdims=True)
    readers = np.array([articles[row.nonzero()].mean(axis=0) for row in graph.browsed.toarray()])
    target = articles[read].mean(axis=0)
    return [1 - np.sqrt(((np.sqrt(side) - np.sqrt(target)) ** 2).sum(axis=1) / 2) for side in (readers, articles)]


def test_content_is_one_minus_the_hellinger_distance():
    graph = planted()
    assert Content().fit(graph).score(Histories.of([[0, 5]]))[0] == pytest.approx(hellinger(graph, [0, 5])[1], abs=1e-6)


@pytest.mark.parametrize("size", [20, 35, 100, 500])
@pytest.mark.parametrize("through_hops", [False, True])
def test_the_whole_procedure_of_section_3(size, through_hops):
    graph, read = planted(), [3, 7]
    browsed, initial = graph.browsed.toarray(), hellinger(graph, read)

    def ordered(side, nodes):
        return sorted(nodes, key=lambda node: (-round(initial[side][node], 7), node))

    sides = [ordered(side, range(len(initial[side])))[:10] for side in (0, 1)]
    for turn in range(20):
        side = 1 - turn % 2
        reached = (browsed.T if side else browsed)[:, sides[1 - side]].any(axis=1).nonzero()[0]
        sides[side] += ordered(side, set(reached) - set(sides[side]))[: size - len(sides[0]) - len(sides[1])]
    x0, y0 = (initial[side][sides[side]] for side in (0, 1))
    expected = initial[1] - 2
    solved = equation_11(browsed[np.ix_(*sides)], x0 / x0.sum(), y0 / y0.sum(), 0.1, 0.2)
    expected[sides[1]] = solved[len(x0) :]

    scorer = CoHits(size=size).fit(graph, MatrixHops(graph) if through_hops else None)
    assert scorer.score(Histories.of([read]))[0] == pytest.approx(expected, abs=1e-6)
