"""randint, bernoulli and multinomial. Their numbers are predicted with NumPy's own Philox."""

import math
import unittest
from itertools import accumulate

import numpy as np
import pytest

import minigraph as paddle
from legacy_tests.creation.test_random_op import SIZES, words
from legacy_tests.samples import inf, nan
from minigraph import static
from minigraph.pir_utils import OldIrGuard
from minigraph.testing import DTYPE, Call, Case, op_cases


def assert_as_often_as(chances, counts):
    """Each count within four standard deviations."""
    chances, total = np.asarray(chances), np.sum(counts)
    assert np.all(abs(counts - total * chances) <= 4 * np.sqrt(total * chances * (1 - chances)))


def randint(low, high, shape, dtype="int64", seed=0):
    pairs = words([math.prod(shape), 2], seed).tolist()
    draws = [low + (first + second * 2**32) % (high - low) for first, second in pairs]
    return np.array(draws, dtype).reshape(shape)


def is_in_range(Out, low, high):
    assert np.all((low <= Out) & (Out < high))


TestRandint = op_cases(
    "randint",
    paddle.randint,
    Case(low=-3, high=7, shape=[3, 7], dtype=DTYPE),
    Case("the widest range", low=-(2**31), high=2**31 - 1, shape=[9]),
    Case("0-D", low=2, high=9, shape=[]),
    Case("zero size", low=2, high=9, shape=[2, 0]),
    Case("tensor", low=0, high=9, ShapeTensor=np.int32([2, 3])).means(shape=[2, 3]),
    Case("tensor first", low=0, high=9, ShapeTensor=np.int32([2, 3]), shape=[7]).means(
        shape=[2, 3]
    ),
    Case("list", low=0, high=9, ShapeTensorList=SIZES, shape=[-1, -1]).means(shape=[2, 3]),
    Case("distribution", low=-2, high=3, shape=[5000]).satisfies(
        lambda outputs: assert_as_often_as([0.2] * 5, np.bincount(outputs[0] + 2))
    ),
    Case(low=3, high=3, shape=[1]).raises(ValueError, "less than high"),
    Call("paddle.randint(1, shape=[2])").gives(np.int64([0, 0])),
    Call("paddle.randint(4, 5, int32([2]), 'int32')").gives(np.int32([4, 4])),
    Call("paddle.randint(2**40, dtype='int32')").raises(ValueError, "does not fit"),
    reference=randint,
    properties=is_in_range,
)


class TestRandintSeed(unittest.TestCase):
    op_type = "randint"

    def test_it_is_heeded_and_never_dropped(self):
        attributes = {"low": 0, "high": 99, "shape": [5], "seed": 7}
        with OldIrGuard(), static.program_guard(main := static.Program()):
            out = main.global_block().create_var("out")
            main.global_block().append_op("randint", {}, {"Out": out}, attributes)
            [drawn] = static.Executor().run(main, fetch_list=[out])
        np.testing.assert_array_equal(drawn, randint(**attributes))
        with pytest.raises(NotImplementedError, match="cannot express seed=7"):
            paddle.pir.translate_to_pir(main)


def fractions(shape):
    return (words(shape, 0) + 0.5) / 2**32


def are_possible(X, Out):
    assert np.all(np.where(Out == 1, X > 0, (Out == 0) & (X < 1)))


TestBernoulli = op_cases(
    "bernoulli",
    paddle.bernoulli,
    Case(X=np.linspace(0.1, 0.9, 24).reshape(4, 6).tolist()),
    Case("certain", X=[0, 1, 1, 0]).gives([0, 1, 1, 0]),
    Case("0-D", X=0.9),
    Case("zero size", X=(0, 2)),
    Case("distribution", X=np.full(5000, 0.3)).satisfies(
        lambda outputs: assert_as_often_as([0.7, 0.3], np.bincount(outputs[0].astype(int)))
    ),
    *(Case(X=[0.5, p]).raises(ValueError, r"must be in \[0, 1\]") for p in (-0.1, 1.1, nan)),
    Call("paddle.bernoulli(x, 1.0)", x=(2,)).gives([1, 1]).differs("`bernoulli` takes `p`"),
    reference=lambda X: (fractions(X.shape) < X).astype(X.dtype),
    properties=are_possible,
)


def multinomial(X, num_samples=1, replacement=False):
    rows, chosen = np.atleast_2d(X), []
    draws = fractions([len(rows), num_samples if replacement else X.shape[-1]])
    for weights, own in zip(rows, draws, strict=True):
        if replacement:
            chosen += (sum(end <= u * sum(weights) for end in accumulate(weights)) for u in own)
        else:
            times = {at: -math.log(own[at]) / w for at, w in enumerate(weights) if w}
            chosen += sorted(times, key=times.get)[:num_samples]
    return np.int64(chosen).reshape(*X.shape[:-1], num_samples)


def have_weights(X, Out, replacement=False):
    for weights, chosen in zip(np.atleast_2d(X), np.atleast_2d(Out), strict=True):
        assert np.all(weights[chosen] > 0)
        assert replacement or len(set(chosen)) == len(chosen)


def second_draws_follow(chances):
    return lambda outputs: assert_as_often_as(chances, np.bincount(outputs[0][:, 1], minlength=3))


WEIGHTS = [[1, 0, 3, 2, 0.5], [0, 4, 1, 2, 0]]
MANY = np.tile([1.0, 0.0, 3.0], (2000, 1))

TestMultinomial = op_cases(
    "multinomial",
    paddle.multinomial,
    Case(X=WEIGHTS, num_samples=3),
    Case(X=WEIGHTS, num_samples=9, replacement=True),
    Case("defaults", X=[0.1, 0.2, 0.7]),
    Case("a tensor counts", X=WEIGHTS, num_samples=np.int32([2])).means(num_samples=2),
    Case("no rows", X=(0, 3), num_samples=2**24 + 1, replacement=True),
    Case("distribution", X=MANY, num_samples=2, replacement=True).satisfies(
        second_draws_follow([0.25, 0, 0.75])
    ),
    Case("distribution of the rest", X=MANY, num_samples=2).satisfies(
        second_draws_follow([0.75, 0, 0.25])
    ),
    Case(X=WEIGHTS, num_samples=4).raises(ValueError, "needs 4 positive"),
    Case(X=[0, 0], replacement=True).raises(ValueError, "needs 1 positive"),
    Case(X=[1, 2], num_samples=3).raises(ValueError, "cannot draw 3 of 2"),
    Case(X=[1, 2], num_samples=0).raises(ValueError, "must be positive"),
    Case(X=(2, 2, 2)).raises(ValueError, "1-D or 2-D"),
    *(Case(X=[1, w]).raises(ValueError, "each weight must be") for w in (-1, inf, nan)),
    Call("x.multinomial(2, True)", x=[[0, 1], [2, 0]]).gives(np.int64([[1, 1], [0, 0]])),
    reference=multinomial,
    properties=have_weights,
)
