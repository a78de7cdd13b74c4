"""Confidence intervals and paired tests. Every array of a metric holds one value for each reader."""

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

    value: float  # the measured value
    low: float  # the lower end of the 95% confidence interval
    high: float  # the upper end of the 95% confidence interval


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """A method against a baseline on one metric, paired by reader."""

    method: str  # the name of the method that is compared
    baseline: str  # the name of the method that it is compared with
    metric: str  # the name of the metric
    difference: Estimate  # the method's score minus the baseline's, averaged over readers
    improvement: Estimate | None  # (method - baseline) / baseline, in percent. None if the baseline scores 0
    wilcoxon_p: float  # the p-value of Wilcoxon's signed-rank test, with Holm's correction over all pairs of methods
    t_test_p: float  # the p-value of the paired t-test, with Holm's correction over all pairs of methods

    @property
    def significant(self) -> bool:
        """Whether both p-values are below 0.05."""
        return max(self.wilcoxon_p, self.t_test_p) < LEVEL


def mean(values: Floats) -> Estimate:
    """Return the mean with Student's interval, mean ± t(n - 1) s / √n.

    One reader gives no idea of the spread, so the margin is then 1, which allows any value of a metric.
    """
    from scipy import stats

    centre = float(values.mean())
    margin = float(stats.t.ppf(1 - LEVEL / 2, len(values) - 1) * stats.sem(values)) if len(values) > 1 else 1.0
    return Estimate(centre, centre - margin, centre + margin)


def ratio(values: Floats, baseline: Floats) -> Estimate | None:
    """Return the ratio of two paired means, or None if the baseline is all zeros.

    The interval is the delta method's for the logarithm of the ratio, whose standard error is that of the mean of
    values / mean(values) - baseline / mean(baseline).
    """
    if not baseline.any():
        return None
    if not values.any():
        return Estimate(0.0, 0.0, 0.0)
    centre = float(values.mean() / baseline.mean())
    factor = float(np.exp(mean(values / values.mean() - baseline / baseline.mean()).high))
    return Estimate(centre, centre / factor, centre * factor)


def paired_tests(differences: Floats) -> tuple[float, float]:
    """Return the two-sided p-values of Wilcoxon's signed-rank test and of the paired t-test, in that order."""
    from scipy import stats

    differences = differences.round(12)  # or rounding error would break ties between ranks
    if len(differences) < 2 or not differences.any():
        return 1.0, 1.0
    t_test = stats.ttest_1samp(differences, 0).pvalue if np.ptp(differences) else 0.0
    return float(stats.wilcoxon(differences).pvalue), float(t_test)


def holm(p_values: Floats) -> Floats:
    """Apply Holm's correction, which keeps the chance of even one false finding below the level.

    Of m p-values, the i-th smallest becomes the maximum over j ≤ i of (m - j + 1) pⱼ, and at most 1.
    """
    order = np.argsort(p_values)
    corrected = np.empty(len(order))
    corrected[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(corrected, 1)


def compare(values: Mapping[str, Floats], metric: str) -> list[Comparison]:
    """Compare every method with every other. All pairs count in the correction, as the winner is picked afterwards."""
    pairs = list(combinations(values, 2))
    uncorrected = np.array([paired_tests(values[first] - values[second]) for first, second in pairs]).reshape(-1, 2)
    comparisons = []
    for pair, wilcoxon, t_test in zip(
        pairs, holm(uncorrected[:, 0]).tolist(), holm(uncorrected[:, 1]).tolist(), strict=True
    ):
        for method, baseline in (pair, pair[::-1]):
            quotient = ratio(values[method], values[baseline])
            percent = quotient and Estimate(*(100 * (value - 1) for value in dataclasses.astuple(quotient)))
            difference = mean(values[method] - values[baseline])
            comparisons.append(
                Comparison(
                    method=method,
                    baseline=baseline,
                    metric=metric,
                    difference=difference,
                    improvement=percent,
                    wilcoxon_p=wilcoxon,
                    t_test_p=t_test,
                )
            )
    return comparisons
