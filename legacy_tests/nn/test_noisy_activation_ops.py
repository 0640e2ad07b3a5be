"""rrelu and gumbel_softmax. Their draws are predicted with NumPy's own Philox."""

import numpy as np

from legacy_tests.samples import nan
from minigraph import _C_ops
from minigraph.nn import functional as F
from minigraph.testing import Call, Case, op_cases


def draws(shape):
    """By a Case's key: the program's seed, and the number of its first random op."""
    generator = np.random.Generator(np.random.Philox(key=np.uint64([123, 0])))
    return (generator.integers(2**32, size=shape, dtype=np.uint32) // 2**9 + 0.5) / 2**23


def leaked(X, lower=1 / 8, upper=1 / 3, is_test=False):
    slopes = np.where(X < 0, lower + (upper - lower) * (0.5 if is_test else draws(X.shape)), 1)
    return X * slopes, slopes


def follows_its_noise(X, Noise, lower=1 / 8, upper=1 / 3, is_test=False):
    if is_test:
        return dict(zip(["Out", "Noise"], leaked(X, lower, upper, True), strict=True))
    assert (Noise[X >= 0] == 1).all()
    assert (abs(Noise[X < 0] - (lower + upper) / 2) < (upper - lower) / 2 + 1e-3).all()
    return {"Out": X * Noise}


BOUNDS = {"lower": 0.3, "upper": 0.9}

TestRrelu = op_cases(
    "rrelu",
    _C_ops.rrelu,
    Case("training", X=(3, 4), **BOUNDS).onnx(False),
    Case("inference", X=(3, 4), lower=0.25, upper=0.875, is_test=True)
    .on("float32", "float64")
    .onnx(),
    Case("defaults", X=(3, 4)).on("float32"),
    Case("no slope", X=(3, 4), lower=0.0, upper=0.0, is_test=True),
    Case("the kink", X=[0, -1], lower=0.0, upper=1.0, is_test=True).gradients(X=[1, 0.5]),
    *(
        Case(X=x, lower=0.5, upper=0.5, is_test=is_test).gradients(X=slopes)
        for x, slopes in [(-1.5, 0.5), ([0, nan, -1], [1, 1, 0.5]), ((2, 0), np.ones((2, 0)))]
        for is_test in (False, True)
    ),
    *(
        Case(X=(2,), lower=lower, upper=upper).raises(ValueError, "lower <= upper")
        for lower, upper in [(-0.25, 0.5), (0.5, 0.25), (0.5, 1.25)]
    ),
    Call("F.rrelu(x, training=False)", x=[-3, 2]).within(2).and_gradient(),
    reference=leaked,
    properties=follows_its_noise,
)


def sampled(X, temperature=1, hard=False, axis=-1):
    weights = np.exp((X - X.max(initial=0)) / temperature) / (-np.log(draws(X.shape))) ** (
        1 / temperature
    )
    axis = axis if X.ndim else None
    if hard:
        return 1.0 * (weights == weights.max(axis, keepdims=True, initial=0))
    return weights / weights.sum(axis, keepdims=True)


def is_a_distribution(X, Out, hard=False, axis=-1):
    assert (np.isin(Out, [0, 1]) if hard else Out > 0).all()
    assert not Out.size or np.allclose(Out.sum(axis if X.ndim else None), 1, atol=0.01)
    return {}


TestGumbelSoftmax = op_cases(
    "gumbel_softmax",
    F.gumbel_softmax,
    Case(X=(2, 3, 2), temperature=1.7, axis=1),
    Case("a temperature beyond float16", X=[60000, -60000], temperature=2.0**17)
    .on("float16")
    .gradients_of(),
    Case("a tie", X=[2.0**80, 2.0**80], hard=True).on("float32").gives([1, 0]),
    Case("defaults", X=(2, 3)),
    Case("hard", X=(3, 4, 2), hard=True, axis=-2),
    Case("0-D", X=(), hard=True),
    Case("zero size", X=(2, 0), hard=True),
    Case(X=(2,), temperature=0.0).raises(ValueError, "must be positive"),
    Case(X=(2,), axis=1).raises(ValueError, "out of range"),
    Call("F.gumbel_softmax(x, 0.5, True, 0)", x=[[50, 0], [0, 50]]).gives([[1, 0], [0, 1]]),
    reference=sampled,
    properties=is_a_distribution,
)
