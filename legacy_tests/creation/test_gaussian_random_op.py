import math
from statistics import NormalDist

import numpy as np

import minigraph as paddle
from legacy_tests.samples import (
    COMPLEXES,
    FLOATS,
    cases,
    distance_from,
    each,
    index_tensor,
    index_tensors,
    philox_words,
)
from minigraph.testing import OpTest


def drawn(shape, seed=0):
    """Standard normal numbers, each by Box and Muller's method from two words."""
    fractions = (philox_words(2 * math.prod(shape), seed).reshape(-1, 2) + 0.5) / 2**32
    normals = [math.sqrt(-2 * math.log(u)) * math.cos(math.tau * v) for u, v in fractions]
    return np.reshape(normals, shape)


class TestGaussianRandom(OpTest):
    op_type = "gaussian_random"
    python_api = paddle.tensor.random.gaussian

    def check(self, expected, inputs=None, **attrs):
        self.inputs, self.attrs, self.outputs = inputs, attrs, {"Out": expected}
        self.check_output()

    def test_default_is_standard_float32(self):
        self.check(drawn((3, 7)).astype("float32"), shape=[3, 7])

    @each(FLOATS)
    def test_dtype(self, dtype):
        expected = (0.3 + 2.1 * drawn((3, 7))).astype(dtype)
        self.check(expected, shape=[3, 7], mean=0.3, std=2.1, dtype=dtype)

    @each(COMPLEXES)
    def test_parts_share_the_variance(self, dtype):
        expected = (0.3 + 2.1 * math.sqrt(0.5) * drawn((7, 2))) @ [1, 1j]
        self.check(expected.astype(dtype), shape=[7], mean=0.3, std=2.1, dtype=dtype)

    def test_no_deviation_gives_the_mean(self):
        self.check(np.full(3, 0.3), shape=[3], mean=0.3, std=0.0, dtype="float64")

    @cases(small=(10,), beyond_a_double=(2**53 + 1,))
    def test_own_seed(self, seed):
        self.check(drawn((9,), seed), shape=[9], seed=seed, dtype="float64")

    @cases(zero_d=([],), zero_size=([2, 0],))
    def test_shape(self, shape):
        self.check(drawn(shape), shape=shape, dtype="float64")

    @cases(
        tensor=({"ShapeTensor": index_tensor([2, 3], "int64")},),
        list=({"ShapeTensorList": index_tensors(2, 3)},),
        tensor_before_list=(
            {"ShapeTensor": index_tensor([2, 3]), "ShapeTensorList": index_tensors(4, 5)},
        ),
    )
    def test_shape_input_overrides_the_attribute(self, inputs):
        self.check(drawn((2, 3)), inputs, shape=[7], dtype="float64")

    def test_distribution(self):
        def is_normal(outputs):
            (values,) = outputs
            assert distance_from(np.vectorize(NormalDist(1, 2).cdf), values) < 2
            assert abs(np.corrcoef(values.T)[0, 1]) < 0.04

        self.attrs = {"shape": [10_000, 2], "mean": 1.0, "std": 2.0}
        self.outputs = {"Out": np.empty((10_000, 2), "float32")}
        self.check_output_customized(is_normal)
