from itertools import product

import numpy as np
import pytest
from scipy import stats

from cohits.evaluation.significance import compare, holm, mean, paired_tests, ratio


def test_holm_on_a_worked_example():
    np.testing.assert_allclose(holm(np.array([0.01, 0.04, 0.03, 0.005])), [0.03, 0.06, 0.06, 0.02])
    assert holm(np.array([0.6, 0.9])).tolist() == [1, 1]


def test_paired_tests_match_enumeration_and_the_formula():
    differences = np.array([0.3, -0.1, 0.5, 0.2, 0.45, -0.15, 0.6, 0.35])
    ranks = np.abs(differences).argsort().argsort() + 1
    extreme = [abs(ranks @ signs) >= abs(ranks @ np.sign(differences)) for signs in product([-1, 1], repeat=8)]
    t = differences.mean() / differences.std(ddof=1) * 8**0.5
    assert paired_tests(differences) == pytest.approx((np.mean(extreme), 2 * stats.t.sf(t, 7)))


def test_intervals_cover_the_truth_95_times_in_100():
    random = np.random.default_rng(0)
    means, ratios = [], []
    for _ in range(600):
        ease = random.random(300)
        better, worse = (1.0 * (random.random(300) < ease * chance) for chance in (0.6, 0.4))
        means.append(mean(better).low < 0.3 < mean(better).high)
        ratios.append(ratio(better, worse).low < 1.5 < ratio(better, worse).high)
    assert np.mean(means) == pytest.approx(0.95, abs=0.025)
    assert np.mean(ratios) == pytest.approx(0.95, abs=0.025)


def test_equal_methods_are_rarely_told_apart_however_many_there_are():
    random = np.random.default_rng(0)
    runs = [compare({name: random.random(60) for name in "abcdef"}, "MAP") for _ in range(40)]
    assert sum(any(one.significant for one in run) for run in runs) <= 4  # about 14 without the correction


def test_improvement_is_the_papers_rate():
    baseline = np.linspace(0.1, 0.3, 30)
    forward, backward = compare({"new": 1.25 * baseline, "old": baseline}, "P@5")
    assert (forward.improvement.value, backward.improvement.value) == pytest.approx((25, -20))
    assert forward.significant


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("readers", [1, 2, 20])
def test_constant_results_give_numbers(readers):
    found = compare({"a": np.ones(readers), "b": np.zeros(readers), "c": np.zeros(readers)}, "P@5")
    by_pair = {one.method + one.baseline: one for one in found}
    assert by_pair["ab"].improvement is None
    assert by_pair["ab"].significant == (readers == 20)
    assert by_pair["bc"].wilcoxon_p == by_pair["bc"].t_test_p == 1
