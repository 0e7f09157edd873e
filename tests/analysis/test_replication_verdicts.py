"""The decision rules, and whether the intervals that they read are honest."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from blufflab.analysis.inference.estimates import Estimates
from blufflab.analysis.replication.first_seat import crossing
from blufflab.analysis.replication.verdicts import Measured, known, largest_gap, least, verdict


def means(observed):
    """Return the estimates that `observed[value, unit]` gives."""
    mean = observed.mean(axis=1)
    return Estimates(mean, pd.DataFrame((observed - mean[:, None]) / observed.shape[1]), "block")


@pytest.mark.parametrize(
    ("relation", "low", "high", "expected"),
    [
        ("above", 1.001, 3, "supported"),
        ("above", 0.999, 3, "undecided"),
        ("above", -3, 1.001, "undecided"),
        ("above", -3, 0.999, "not supported"),
        ("above", 1, 1, "not supported"),  # A tie is no lead.
        ("above", np.nan, np.nan, "undecided"),
        ("equals", 0.99, 1.01, "supported"),
        ("equals", 1.005, 1.015, "supported"),
        ("equals", 0.5, 1.5, "undecided"),  # Covering the claim is not enough.
        ("equals", 1.01, 1.03, "undecided"),
        ("equals", 0.97, 0.99, "undecided"),
        ("equals", 1.03, 1.05, "not supported"),
        ("equals", 0.95, 0.97, "not supported"),
        ("equals", np.nan, np.nan, "undecided"),
    ],
)
def test_a_verdict_follows_the_whole_interval(relation, low, high, expected):
    measured = Measured((low + high) / 2, 0.1, low, high, "block", 100)
    assert verdict(measured, relation, 1) == expected


def test_an_exact_value_is_allowed_only_rounding():
    assert verdict(known(0.1 + 0.2), "equals", 0.3) == "supported"
    assert verdict(known(0.3001), "equals", 0.3) == "not supported"
    assert verdict(known(0.1 + 0.2), "above", 0.3) == "not supported"
    assert verdict(known(0.3001), "above", 0.3) == "supported"


def test_extremes_take_bonferroni_t_intervals():
    observed = np.random.default_rng(1).normal([[5], [-9], [0]], 1, (3, 30))
    for rows, row in ((observed[:1], observed[0]), (observed, observed[1])):
        expected = stats.ttest_1samp(row, 0).confidence_interval(1 - 0.05 / len(rows))
        found = least(means(rows))
        assert found[:4] == pytest.approx((row.mean(), stats.sem(row), *expected))
    gap = largest_gap(means(observed), np.zeros(3))
    assert gap[:4] == pytest.approx((-found.value, found.se, -found.high, -found.low))


def test_the_most_extreme_of_many_ties_is_not_mistaken_for_a_difference():
    rng, trials = np.random.default_rng(2), 600
    samples = [means(rng.normal(size=(15, 20))) for _ in range(trials)]
    allowed = stats.binom.ppf(0.999, trials, 0.05)
    assert sum(least(sample).high < 0 for sample in samples) <= allowed
    assert sum(largest_gap(sample, np.zeros(15)).low > 0 for sample in samples) <= allowed


def test_a_crossing_has_the_spread_that_its_standard_error_says():
    rng, trials = np.random.default_rng(3), 600
    gaps = ([[-1.0], [0.5]] + rng.normal(size=(2, 100)) * [[0.3], [0.6]] for _ in range(trials))
    found = pd.DataFrame(least(crossing(means(pair), np.eye(2))) for pair in gaps)
    spread = found["value"].std()
    assert found["value"].mean() == pytest.approx(2 / 3, abs=4 * spread / trials**0.5)
    assert found["se"].mean() == pytest.approx(spread, rel=4 / (2 * trials) ** 0.5)
