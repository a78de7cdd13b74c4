import networkx as nx
import numpy as np
import pytest
from scipy import sparse

from cohits.errors import ConvergenceError, InputError
from cohits.scoring import registry, solver


def random_case(seed, *, isolated=True):
    random = np.random.default_rng(seed)
    readers, articles = random.integers(3, 25, 2)
    browsed = (random.random((readers, articles)) < 0.25).astype(float)
    if isolated:
        browsed[0], browsed[:, 0] = 0, 0
    else:
        browsed[0], browsed[:, 0] = 1, 1
    x0, y0 = random.random(readers), random.random(articles)
    return browsed, x0 / x0.sum(), y0 / y0.sum()


def bipartite(browsed):
    return nx.bipartite.from_biadjacency_matrix(sparse.csr_array(browsed))


def equation_11(browsed, x0, y0, mu, lam):
    """The paper's own block matrix W, with S = D^-1/2 W D^-1/2, solved densely."""
    wuv = browsed / np.maximum(browsed.sum(axis=1, keepdims=True), 1)
    wvu = browsed.T / np.maximum(browsed.T.sum(axis=1, keepdims=True), 1)
    own, beta = (1, (1 - lam) / lam) if lam else (0, 1)  # at λ = 0 only the direct links are left
    w = np.block([[own * wuv @ wvu, beta * wuv], [beta * wvu, own * wvu @ wuv]])
    root = np.sqrt(np.where(w.sum(axis=1) > 0, w.sum(axis=1), 1))
    return np.linalg.solve(np.eye(len(w)) - mu * w / np.outer(root, root), np.concatenate([x0, y0]))


@pytest.mark.parametrize("lam", [0, 0.2, 0.7, 1])
@pytest.mark.parametrize("mu", [0, 0.1, 0.8, 0.99])
def test_agrees_with_a_dense_solve_of_equation_11(mu, lam):
    for seed in range(5):
        browsed, x0, y0 = random_case(seed)
        solved = solver.regularized(solver.transitions(sparse.csr_array(browsed)), x0=x0, y0=y0, mu=mu, lam=lam)
        assert np.abs(np.concatenate(solved) - equation_11(browsed, x0, y0, mu, lam)).max() < 1e-9


@pytest.mark.parametrize("seed", range(5))
def test_the_iterative_form_is_personalized_pagerank(seed):
    browsed, x0, y0 = random_case(seed, isolated=False)
    solved = solver.iterative(solver.transitions(sparse.csr_array(browsed)), x0=x0, y0=y0, lam_u=0.7, lam_v=0.7)
    ranks = nx.pagerank(bipartite(browsed), 0.7, dict(enumerate([*x0, *y0])), tol=1e-14, max_iter=1000)
    assert np.concatenate(solved) == pytest.approx([2 * ranks[node] for node in sorted(ranks)], abs=1e-9)


def test_the_symmetric_form_is_birank():
    browsed, x0, y0 = random_case(1, isolated=False)
    scaled = sparse.csr_array(browsed / np.sqrt(np.outer(browsed.sum(axis=1), browsed.sum(axis=0))))
    solved = np.concatenate(solver.regularized(solver.Transitions(scaled, scaled.T), x0=x0, y0=y0, mu=0.8, lam=0))
    ranks = nx.bipartite.birank(
        bipartite(browsed),
        range(len(x0)),
        alpha=0.8,
        beta=0.8,
        top_personalization=dict(enumerate(x0)),
        bottom_personalization=dict(enumerate(y0, len(x0))),
        tol=1e-13,
        max_iter=1000,
    )
    assert 0.2 * solved == pytest.approx([ranks[node] for node in sorted(ranks)], abs=1e-9)


@pytest.mark.parametrize("seed", range(6))
def test_authorities_are_kleinbergs(seed):
    browsed = random_case(seed, isolated=False)[0]
    directed = nx.DiGraph((("u", row), column) for row, column in zip(*browsed.nonzero(), strict=True))
    expected = nx.hits(directed, tol=1e-14)[1]
    found = solver.authorities(sparse.csr_array(browsed))
    assert found == pytest.approx([expected[column] for column in range(len(found))], abs=1e-9)


def test_a_solve_that_does_not_converge_is_an_error():
    browsed, x0, y0 = random_case(0, isolated=False)
    with pytest.raises(ConvergenceError):
        solver.regularized(solver.transitions(sparse.csr_array(browsed)), x0=x0, y0=y0, mu=1 - 1e-9, lam=0.5)


def test_mu_of_one_is_refused():
    with pytest.raises(InputError, match="use the method hits"):
        registry.make("cohits", mu=1)
