import numpy as np
import pytest
from scipy import sparse

from cohits.errors import InputError
from cohits.scoring.factorization import Factors, compression_by_rank, factorize, fold_in, truncated_svd
from cohits.scoring.factorization.objective import Objective

SOLVERS = {"als": 200, "gd": 1500, "sgd": 600}


def planted(rank=3, shape=(60, 40), seed=0):
    random = np.random.default_rng(seed)
    return random.normal(size=(shape[0], rank)) @ random.normal(size=(rank, shape[1]))


def with_holes(matrix, share=0.4):
    return np.where(np.random.default_rng(1).random(matrix.shape) < share, np.nan, matrix)


def product(factors):
    return factors.rows @ factors.columns.T


def best_approximation(matrix, rank, shrink=0.0):
    u, values, vt = np.linalg.svd(matrix, full_matrices=False)
    return (u[:, :rank] * np.maximum(values[:rank] - shrink, 0)) @ vt[:rank]


def dense_loss(matrix, factors, weight, penalty):
    errors = np.where(np.isnan(matrix), weight, 1) * (np.nan_to_num(matrix) - product(factors)) ** 2
    return (errors.sum() + penalty * sum((side**2).sum() for side in factors)) / 2


@pytest.mark.parametrize("rank", [1, 5, 30, 40, 50])
@pytest.mark.parametrize("kind", [np.asarray, sparse.csr_array, sparse.coo_matrix])
def test_svd_matches_numpy(rank, kind):
    matrix = np.nan_to_num(with_holes(planted(40)))
    factors = truncated_svd(kind(matrix), rank)
    assert factors.rows.shape == (60, rank)
    np.testing.assert_allclose(product(factors), best_approximation(matrix, rank), atol=1e-8)


@pytest.mark.parametrize("weight", [0, 0.1, 1])
def test_the_gradient_matches_finite_differences_of_the_dense_loss(weight):
    matrix, random = with_holes(planted(shape=(7, 5))), np.random.default_rng(2)
    factors = Factors(random.normal(size=(7, 2)), random.normal(size=(5, 2)))
    objective = Objective.of(matrix, weight, 0.3)
    assert objective.loss(factors) == pytest.approx(dense_loss(matrix, factors, weight, 0.3))
    for side, gradient in zip(factors, objective.gradient(factors), strict=True):
        for at in np.ndindex(side.shape):
            losses = []
            for step in (1e-6, -2e-6):
                side[at] += step
                losses.append(dense_loss(matrix, factors, weight, 0.3))
            side[at] += 1e-6
            assert gradient[at] == pytest.approx((losses[0] - losses[1]) / 2e-6, abs=1e-5)


@pytest.mark.parametrize("scale", [1e-3, 1, 1e3])
@pytest.mark.parametrize("solver", SOLVERS)
def test_holes_in_a_planted_matrix_are_filled(solver, scale):
    truth = planted() * scale
    factors = factorize(with_holes(truth), 3, solver=solver, iterations=SOLVERS[solver])
    np.testing.assert_allclose(product(factors), truth, atol=1e-3 * scale)


@pytest.mark.parametrize("solver", SOLVERS)
def test_on_all_cells_the_penalty_shrinks_each_singular_value(solver):
    matrix = np.nan_to_num(with_holes(planted()))
    factors = factorize(sparse.csr_array(matrix), 3, solver=solver, regularization=4, iterations=SOLVERS[solver])
    expected = best_approximation(matrix, 3, shrink=4)
    assert np.linalg.norm(product(factors) - expected) / np.linalg.norm(expected) < (0.05 if solver == "sgd" else 1e-4)


def test_the_solvers_reach_the_same_loss_when_missing_cells_count_a_little():
    matrix = with_holes(planted(), 0.7)
    fits = (
        factorize(matrix, 3, solver=s, missing_weight=0.1, regularization=1, iterations=n) for s, n in SOLVERS.items()
    )
    losses = [dense_loss(matrix, factors, 0.1, 1) for factors in fits]
    assert losses == pytest.approx([losses[0]] * 3, rel=0.01)


@pytest.mark.parametrize("solver", SOLVERS)
def test_a_seed_fixes_the_result_and_empty_rows_get_zeros(solver):
    matrix = with_holes(planted())
    matrix[0], matrix[:, 0] = np.nan, np.nan
    first, again, other = (factorize(matrix, 2, solver=solver, iterations=5, seed=seed) for seed in (1, 1, 2))
    assert (first.rows == again.rows).all()
    assert (first.rows != other.rows).any()
    assert not first.rows[0].any() and not first.columns[0].any()


def test_threads_change_nothing(monkeypatch):
    alone = factorize(with_holes(planted()), 3)
    monkeypatch.setattr("cohits.scoring.factorization.als._STEPS_FOR_A_THREAD", 17)
    assert (factorize(with_holes(planted()), 3).rows == alone.rows).all()


def test_a_wild_learning_rate_does_not_diverge():
    assert np.isfinite(product(factorize(with_holes(planted()), 3, solver="sgd", learning_rate=1e6))).all()


def test_a_stored_zero_and_a_mask_are_told_from_a_missing_value():
    stored = sparse.csr_array(([0.0, 4.0], [0, 1], [0, 2]), shape=(1, 3))
    masked = np.ma.masked_equal([[0, 4, 9]], 9)
    assert fold_in(stored, np.ones((3, 1)), missing_weight=0) == pytest.approx(2)
    assert fold_in(masked, np.ones((3, 1))) == pytest.approx(2)
    assert fold_in(stored, np.ones((3, 1))) == pytest.approx(4 / 3)


@pytest.mark.parametrize("penalty", [0, 0.5])
@pytest.mark.parametrize("weight", [0, 0.1, 1])
@pytest.mark.parametrize("holes", [0.3, 0.9])  # the latter leaves fewer ratings than features
def test_fold_in_is_least_squares(weight, penalty, holes):
    rows, features = with_holes(planted(8, (20, 40)), holes), planted(6, (40, 6), seed=3) * [1, 1, 1, 1, 0.1, 30]
    for row, found in zip(rows, fold_in(rows, features, regularization=penalty, missing_weight=weight), strict=True):
        root = np.where(np.isnan(row), weight, 1) ** 0.5
        system = np.vstack([features * root[:, None], penalty**0.5 * np.eye(6)])
        expected = np.linalg.lstsq(system, np.r_[np.nan_to_num(row), np.zeros(6)])[0]
        np.testing.assert_allclose(found, expected, rtol=1e-4, atol=1e-5)


def test_compression_by_rank():
    matrix = planted(10)
    values = np.linalg.svd(matrix, compute_uv=False)
    for row in compression_by_rank(matrix, [2, 5, 10]):
        assert row.error == pytest.approx(np.linalg.norm(values[row.rank :]) / np.linalg.norm(values), abs=1e-9)
        assert row.ratio == row.ratio_to_stored == row.rank * 100 / 2400
    too_low, enough = compression_by_rank(with_holes(planted()), [2, 3])
    assert too_low.error > 0.2 > 0.01 > enough.error


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: factorize(planted(), 0), "rank=0 should"),
        (lambda: factorize(planted(), 2, solver="newton"), "solver='newton' should"),
        (lambda: factorize(planted(), 2, regularization=-1), "regularization"),
        (lambda: factorize(planted(), 2, missing_weight=2), "missing_weight"),
        (lambda: factorize(planted(), 2, iterations=0), "iterations"),
        (lambda: factorize([1, 2], 1), "rows and columns"),
        (lambda: factorize([["a"]], 1), "numbers"),
        (lambda: factorize([[np.inf]], 1), "infinite"),
        (lambda: truncated_svd(with_holes(planted()), 2), "missing values"),
        (lambda: fold_in(planted(), np.ones((3, 2))), "one row for each"),
        (lambda: fold_in(planted(), np.full((40, 2), np.nan)), "missing values"),
        (lambda: compression_by_rank(planted(), [41]), "at most 40"),
    ],
)
def test_bad_arguments_are_refused(call, message):
    with pytest.raises(InputError, match=message):
        call()
