import numpy as np
import pytest

from minigraph.verify.gradient_check import GradientCheck

POINT = np.random.default_rng(0).uniform(0.5, 2, (32, 64))


def check(function, point, gradient, exhaustive=False):
    """The verdict on `gradient` as that of the sum of `function`, and how many runs it took."""
    runs = []

    def evaluate(x):
        runs.append(x)
        return [function(x)]

    checker = GradientCheck(evaluate, point, [np.ones_like(point)], np.asarray(gradient))
    return checker.difference(np.random.default_rng(1), exhaustive), len(runs)


def test_a_right_gradient_takes_four_runs_whatever_its_size():
    assert check(np.sin, POINT, np.cos(POINT)) == (None, 4)


def test_an_exhaustive_check_moves_every_element():
    assert check(np.sin, POINT[0], np.cos(POINT[0]), exhaustive=True) == (None, 1 + 2 * 64)


def test_one_element_in_2048_that_is_off_by_a_thousandth_is_named():
    gradient = np.cos(POINT)
    gradient[17, 5] += 1e-3
    gradient[3, 3] += 1e-4
    difference, _ = check(np.sin, POINT, gradient)
    assert difference.startswith("2 of 2048 elements differ; the worst is element [17, 5]: ")
    assert difference.endswith("off by 0.001")


def test_a_kink_costs_a_search_and_not_a_run_for_each_element():
    point = POINT.copy()
    point[17, 5] = 0
    difference, runs = check(np.abs, point, np.ones_like(point))
    assert (difference, runs < 200) == (None, True)


def test_a_gradient_that_is_wrong_everywhere_is_given_up_early():
    assert check(np.sin, POINT, np.sin(POINT))[0].startswith("at least 200 of 2048 elements")


def test_swapped_elements_cannot_cancel():
    assert "elements differ" in check(np.sin, POINT[0], np.cos(POINT[0])[::-1])[0]


@pytest.mark.parametrize("wrong", [np.nan, np.inf])
def test_a_gradient_that_is_not_finite_is_wrong(wrong):
    assert "element [1]" in check(np.sin, np.zeros(2), [1, wrong])[0]


@pytest.mark.parametrize("at_the_kink", [-1.0, 0.0, 1.0])
def test_a_kink_may_have_either_slope_or_their_mean(at_the_kink):
    point = np.array([0.0, 3e-7, -3e-7, 2.0])
    assert check(np.abs, point, [at_the_kink, 1, -1, 1])[0] is None


def test_a_kink_excuses_nothing_else():
    assert "element [0]" in check(np.abs, np.array([0.0, 2.0]), [2.0, 1.0])[0]
    assert "element [1]" in check(np.abs, np.array([0.0, 2.0]), [0.0, -1.0])[0]


def test_a_complex_gradient_is_the_conjugate_derivative():
    point = np.array([1 + 2j, 3 - 1j])
    assert check(np.square, point, np.conj(2 * point))[0] is None
    assert "the imaginary part of element [0]" in check(np.square, point, 2 * point)[0]
