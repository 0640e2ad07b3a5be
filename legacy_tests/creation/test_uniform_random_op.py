import math

import numpy as np

import minigraph as paddle
from legacy_tests.samples import (
    COMPLEXES,
    INEXACT,
    cases,
    distance_from,
    each,
    index_tensor,
    index_tensors,
    philox_words,
)
from minigraph.testing import OpTest


def drawn(shape, low=-1.0, high=1.0, seed=0):
    """Each number comes from the top 24 bits of one word."""
    fractions = philox_words(math.prod(shape), seed) // 2**8 / 2**24
    return (low + (high - low) * fractions).reshape(shape)


class TestUniformRandom(OpTest):
    op_type = "uniform_random"
    python_api = paddle.uniform

    def check(self, expected, inputs=None, **attrs):
        self.inputs, self.attrs, self.outputs = inputs, attrs, {"Out": expected}
        self.check_output()

    def test_default_is_float32_from_minus_one_to_one(self):
        self.check(drawn((3, 7)).astype("float32"), shape=[3, 7])

    @each(INEXACT)
    def test_dtype(self, dtype):
        if dtype in COMPLEXES:
            expected = drawn((3, 7, 2), -0.3, 2.1) @ [1, 1j]
        else:
            expected = drawn((3, 7), -0.3, 2.1)
        self.check(expected.astype(dtype), shape=[3, 7], min=-0.3, max=2.1, dtype=dtype)

    @cases(small=(10,), beyond_a_double=(2**53 + 1,))
    def test_own_seed(self, seed):
        self.check(drawn((9,), seed=seed), shape=[9], seed=seed, dtype="float64")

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

    @cases(
        min=(np.array([-0.3]), 2.1),
        max=(-0.3, np.array(2.1)),
        both=(np.array(-0.3), np.array([2.1])),
    )
    def test_bounds_from_tensors(self, low, high):
        self.check(drawn((9,), -0.3, 2.1), shape=[9], min=low, max=high, dtype="float64")

    def test_distribution(self):
        def is_uniform(outputs):
            (values,) = outputs
            assert values.min() >= -5 and values.max() < 10
            assert distance_from(lambda x: (x + 5) / 15, values) < 2
            assert abs(np.corrcoef(values.T)[0, 1]) < 0.04

        self.attrs = {"shape": [10_000, 2], "min": -5.0, "max": 10.0}
        self.outputs = {"Out": np.empty((10_000, 2), "float32")}
        self.check_output_customized(is_uniform)
