"""uniform_random and gaussian_random. Their numbers are predicted with NumPy's own Philox."""

import math
from statistics import NormalDist

import numpy as np

import minigraph as paddle
from legacy_tests.samples import COMPLEXES
from minigraph.testing import DTYPE, Call, Case, op_cases

SIZES = [np.int32([2]), np.int64(3)]


def words(shape, seed):
    """The 32-bit words that a program's only random op draws, given its `seed` attribute."""
    key = np.array([seed, 2**64 - 1] if seed else [123, 0], np.uint64)
    pairs = [divmod(int(raw), 2**32) for raw in np.random.Philox(key=key).random_raw(64)]
    return np.ravel([(low, high) for high, low in pairs])[: math.prod(shape)].reshape(shape)


def uniform(shape, min=-1.0, max=1.0, seed=0, dtype="float32"):
    """Each number, or each part of a complex one, comes from the top 24 bits of one word."""
    parts = [1, 1j] if dtype in COMPLEXES else [1]
    fractions = words([*shape, len(parts)], seed) // 2**8 / 2**24
    return ((min + (max - min) * fractions) @ parts).astype(dtype)


def gaussian(shape, mean=0.0, std=1.0, seed=0, dtype="float32"):
    """By Box and Muller's method, from two words. A complex number's parts share the variance."""
    parts = [1, 1j] if dtype in COMPLEXES else [1]
    u, v = np.moveaxis(words([*shape, len(parts), 2], seed) + 0.5, -1, 0) / 2**32
    normals = np.sqrt(-2 * np.log(u)) * np.cos(math.tau * v)
    return ((mean + std / math.sqrt(len(parts)) * normals) @ parts).astype(dtype)


def assert_drawn_from(cdf, draws):
    """Kolmogorov and Smirnov's test, which fails by chance once in 1500 times."""
    values = np.sort(draws, axis=None).astype(np.float64)
    distances = np.abs(np.arange(1, values.size + 1) / values.size - cdf(values))
    assert distances.max(initial=0) * np.sqrt(values.size) < 2


def follows(cdf, low=-np.inf, high=np.inf):
    def checker(outputs):
        assert_drawn_from(cdf, outputs[0])
        assert low <= outputs[0].min() and outputs[0].max() < high
        assert abs(np.corrcoef(outputs[0].T)[0, 1]) < 0.04

    return checker


def is_uniform(Out, min=-1.0, max=1.0):
    parts = np.stack([Out.real, Out.imag]) if np.iscomplexobj(Out) else Out
    fractions = (parts - min) / (max - min)
    assert np.all(abs(fractions - 0.5) <= 0.505)  # a bound may be rounded to 16 bits
    assert_drawn_from(lambda x: x, fractions)


def is_gaussian(Out, mean=0.0, std=1.0):
    if not std:
        return {"Out": np.full(Out.shape, mean)}
    centred = (Out - mean) / std
    parts = np.stack([centred.real, centred.imag]) * 2**0.5 if np.iscomplexobj(Out) else centred
    return assert_drawn_from(np.vectorize(NormalDist().cdf, [float]), parts)


def shared_rows(make, shorthand):
    def shaped(label, **slots):
        return Case(label, shape=[7], dtype=DTYPE, **slots).means(shape=(2, 3))

    yield Case("defaults", shape=[3, 7])
    yield from (Case(shape=[9], seed=seed, dtype=DTYPE) for seed in (10, 2**53 + 1))
    yield from (Case(shape=shape, dtype=DTYPE) for shape in ([], [2, 0]))
    yield shaped("tensor", ShapeTensor=np.int64([2, 3]))
    yield shaped("list", ShapeTensorList=SIZES)
    yield Case("tensor alone", ShapeTensor=np.int32([2, 3]), dtype=DTYPE).means(shape=(2, 3))
    yield shaped("list before tensor", ShapeTensor=np.int32([3, 2]), ShapeTensorList=SIZES)
    for fed in ("int32([2, 3])", "[2, int32([3])]", "[int64(2), 3]", "paddle.shape(x)"):
        call = Call(f"{make}({fed}, seed=5) - {make}([2, 3], seed=5)", x=(2, 3))
        yield call.gives([[0] * 3] * 2)
    for each in (make, shorthand):
        yield Call(f"0 * {each}([]), {each}([0, 2])").gives(0, np.ones((0, 2), "float32"))
        yield Call(f"0 * {each}(int32([2, 3]))").gives([[0] * 3] * 2)
        yield Call(f"0 * {each}(np.array([9, 10]))").gives([[0] * 10] * 9).ours_alone()
    yield Call(f"{shorthand}(int64([2, -3]))").raises(ValueError, "has a negative size")
    yield Call(f"{make}([2], dtype='int32')").raises(TypeError, "dtype is int32")
    yield Call(f"{make}([2], seed=1.5)").raises(TypeError, "seed must be an int")


def between(low, high):
    return Case(shape=[9], min=low, max=high, dtype="float64").means(min=-0.3, max=2.1)


TestUniformRandom = op_cases(
    "uniform_random",
    paddle.uniform,
    Case(shape=[3, 7], min=-0.3, max=2.1, dtype=DTYPE),
    *shared_rows("paddle.uniform", "paddle.rand"),
    between(np.array([-0.3]), 2.1),
    between(-0.3, np.array(2.1)),
    between(np.array(-0.3), np.array([2.1])),
    Case("distribution", shape=[10_000, 2], min=-5.0, max=10.0)
    .satisfies(follows(lambda x: (x + 5) / 15, -5, 10))
    .on("float32"),
    Call("paddle.uniform([2], min=0.0, seed=1)")
    .gives(uniform([2], 0, 1, 1))
    .differs("A seed gives"),
    Call(
        "paddle.uniform([8], dtype, float64([-0.3]), float64(2.1), 3)"
        " - paddle.uniform([8], dtype, -0.3, 2.1, 3)"
    )
    .gives([0] * 8)
    .on("float64"),
    Call("paddle.uniform([2], 'complex64', -1j)").raises(TypeError, "must be a real number"),
    Call("paddle.uniform([2], 'complex64', 0, complex64([1]))").raises(
        TypeError, "be a real number"
    ),
    reference=uniform,
    properties=is_uniform,
)

TestGaussianRandom = op_cases(
    "gaussian_random",
    paddle.tensor.random.gaussian,
    Case(shape=[3, 7], mean=0.3, std=2.1, dtype=DTYPE),
    *shared_rows("paddle.tensor.random.gaussian", "paddle.randn"),
    Case("no deviation", shape=[3], mean=0.3, std=0.0, dtype=DTYPE).gives([0.3] * 3),
    Case("distribution", shape=[10_000, 2], mean=1.0, std=2.0)
    .satisfies(follows(np.vectorize(NormalDist(1, 2).cdf)))
    .on("float32"),
    reference=gaussian,
    properties=is_gaussian,
)
