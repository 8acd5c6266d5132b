import numpy as np
import pytest
from scipy.optimize import curve_fit

from cocktail_analysis.sigmoid import fit_sigmoid


def sigmoid(x, a, b, c, d):
    return c / (1 + np.exp(-(x - b) / a)) + d


@pytest.mark.parametrize("n", [4, 6, 9])
def test_planted_parameters_come_back(n):
    x = np.arange(1, n + 1)
    fit = fit_sigmoid(x, sigmoid(x, 0.6, 2.7, -1.2, 1.3))
    assert (fit.a, fit.b, fit.c, fit.d) == pytest.approx((0.6, 2.7, -1.2, 1.3), abs=1e-5)
    assert (fit.degrees_of_freedom, fit.at_limit) == (n - 4, False)


def test_noisy_points_agree_with_a_direct_fit_of_all_four_parameters():
    x = np.arange(1, 10)
    y = sigmoid(x, 0.8, 4, -1, 1) + np.random.default_rng(1).normal(0, 0.05, 9)
    expected, _ = curve_fit(sigmoid, x, y, (0.8, 4, -1, 1))
    fit = fit_sigmoid([*x, 10], [*y, np.nan])
    assert fit(x) == pytest.approx(sigmoid(x, *expected), abs=1e-5)
    assert fit.r_squared == pytest.approx(np.corrcoef(y, sigmoid(x, *expected))[0, 1] ** 2)
    assert str(fit).endswith("5 df")


def test_a_step_is_drawn_but_its_parameters_are_flagged():
    fit = fit_sigmoid(range(1, 7), [1, 1, 0, 0, 0, 0])
    assert fit.at_limit
    assert str(fit) == "R² > 0.999, 2 df"


@pytest.mark.parametrize(
    ("values", "reason"),
    [
        ([1, 0.5, 0], "fewer than four"),
        ([0.3] * 6, "level"),
        ([0, 0, 1, 0, 0, 0], "rise and fall"),
        ([0.5, 0.7, 0.1, 0, 0, 0], "rise and fall"),
        ([1, 0.4, 0, 0, 0.04, 0.08], "rise and fall"),
    ],
)
def test_a_fit_that_fails_says_why(values, reason):
    fit = fit_sigmoid(range(1, len(values) + 1), values)
    assert reason in fit.failure
    assert str(fit) == "fit failed"
