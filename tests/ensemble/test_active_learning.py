import numpy as np
import pytest
from scipy.stats import binomtest

from ensemble.active_learning import estimate_precision, spot_check


@pytest.mark.parametrize(("right", "checks"), [(0, 10), (7, 10), (40, 40), (31, 100)])
def test_the_interval_is_wilsons(right, checks):
    estimate = estimate_precision([True] * right + [False] * (checks - right))
    expected = binomtest(right, checks).proportion_ci(method="wilson")
    assert (estimate.checks, estimate.precision) == (checks, right / checks)
    assert (estimate.low, estimate.high) == pytest.approx(expected, abs=1e-4)


def test_old_checks_are_forgotten():
    assert estimate_precision([]) is None
    assert estimate_precision([False] * 50 + [True] * 100).precision == 1


def test_each_suggestion_is_checked_with_the_same_chance():
    suggested = np.array([True, False, True, True, False])
    drawn = np.bincount([spot_check(suggested, seed) for seed in range(900)], minlength=5)
    assert drawn == pytest.approx(300 * suggested, rel=0.15)
    assert spot_check(np.zeros(3, bool), 0) is None
