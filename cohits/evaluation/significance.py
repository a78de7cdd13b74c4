"""Intervals and paired tests. Every array holds one value for each reader."""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from cohits.graph.arrays import Floats

LEVEL = 0.05


@dataclass(frozen=True)
class Estimate:
    """A value and its 95% confidence interval."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Comparison:
    method: str
    baseline: str
    metric: str
    difference: Estimate
    improvement: Estimate | None  # the paper's rate, in percent; None when the baseline scores 0
    wilcoxon_p: float  # both corrected for the number of pairs
    t_test_p: float

    @property
    def significant(self) -> bool:
        return max(self.wilcoxon_p, self.t_test_p) < LEVEL


def mean(values: Floats) -> Estimate:
    """With Student's interval. One reader gives no idea of the spread, so any value of a metric is possible."""
    from scipy import stats

    centre = float(values.mean())
    margin = float(stats.t.ppf(1 - LEVEL / 2, len(values) - 1) * stats.sem(values)) if len(values) > 1 else 1.0
    return Estimate(centre, centre - margin, centre + margin)


def ratio(values: Floats, baseline: Floats) -> Estimate | None:
    """The ratio of two paired means, with the delta method's interval for its logarithm."""
    if not baseline.any():
        return None
    if not values.any():
        return Estimate(0.0, 0.0, 0.0)
    centre = float(values.mean() / baseline.mean())
    factor = float(np.exp(mean(values / values.mean() - baseline / baseline.mean()).high))
    return Estimate(centre, centre / factor, centre * factor)


def paired_tests(differences: Floats) -> tuple[float, float]:
    """Two-sided p-values of Wilcoxon's signed-rank test and of the paired t-test."""
    from scipy import stats

    differences = differences.round(12)  # or rounding error would break ties between ranks
    if len(differences) < 2 or not differences.any():
        return 1.0, 1.0
    t_test = stats.ttest_1samp(differences, 0).pvalue if np.ptp(differences) else 0.0
    return float(stats.wilcoxon(differences).pvalue), float(t_test)


def holm(p_values: Floats) -> Floats:
    """Holm's correction: the chance of even one false finding stays below the level."""
    order = np.argsort(p_values)
    corrected = np.empty(len(order))
    corrected[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(corrected, 1)


def compare(values: Mapping[str, Floats], metric: str) -> list[Comparison]:
    """Every method against every other. All pairs count in the correction, since the winner is picked afterwards."""
    pairs = list(combinations(values, 2))
    raw = np.array([paired_tests(values[one] - values[other]) for one, other in pairs]).reshape(-1, 2)
    comparisons = []
    for pair, wilcoxon, t_test in zip(pairs, holm(raw[:, 0]).tolist(), holm(raw[:, 1]).tolist(), strict=True):
        for method, baseline in (pair, pair[::-1]):
            times = ratio(values[method], values[baseline])
            percent = times and Estimate(*(100 * (one - 1) for one in dataclasses.astuple(times)))
            difference = mean(values[method] - values[baseline])
            comparisons.append(Comparison(method, baseline, metric, difference, percent, wilcoxon, t_test))
    return comparisons
