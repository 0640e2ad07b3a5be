import numpy as np
import pytest

from minigraph.verify.compare import bit_difference, largest_error, tolerance_difference
from minigraph.verify.tolerances import EXACT, Tolerance

nan, inf = np.nan, np.inf


@pytest.mark.parametrize(
    ("actual", "expected", "message"),
    [
        ([1.0, 0.0], [1.0, -0.0], "element [1]: 0.0 against -0.0"),
        (np.float32(1), 1.0, "the dtype is float32 against float64"),
        ([1.0], 1.0, "the shape is [1] against []"),
        (np.zeros((0, 2)), np.zeros((2, 0)), "the shape is [0, 2] against [2, 0]"),
        (2**53, 2**53 + 1, "off by 1"),
        ([5.0, nan], [1.0, 1.0], "2 of 2 elements differ; the worst is element [1]"),
    ],
)
def test_bits_differ(actual, expected, message):
    assert message in bit_difference(np.array(actual), np.array(expected))


def test_bits_agree_whatever_the_layout():
    array = np.array([[nan, 1], [inf, 2]])
    assert bit_difference(np.asfortranarray(array), array) is None


@pytest.mark.parametrize(
    ("actual", "expected", "passes"),
    [
        (101.4, 100, True),
        (101.6, 100, False),
        (0.4, 0, True),
        (inf, inf, True),
        (1e308, inf, False),
        (-inf, inf, False),
        (nan, 1, False),
        (1, nan, False),
        (nan, nan, True),
    ],
)
def test_tolerance(actual, expected, passes):
    pair = np.array(actual, float), np.array(expected, float)
    assert (tolerance_difference(*pair, Tolerance(0.01, 0.5), equal_nan=True) is None) == passes


def test_integers_are_compared_exactly():
    assert tolerance_difference(np.array(2**62), np.array(2**62 + 1), EXACT, False)


def test_shapes_never_broadcast():
    assert largest_error(np.zeros(3), np.zeros(1)) == inf
