import numpy as np

import minigraph as paddle
from legacy_tests.samples import INEXACT, INTEGERS, cases, each, precise, sample
from minigraph.testing import OpTest


class TestScale(OpTest):
    op_type = "scale"
    python_api = paddle.scale

    def check(self, x, expected, scale_tensor=None, **attrs):
        self.inputs = {"X": x} if scale_tensor is None else {"X": x, "ScaleTensor": scale_tensor}
        self.attrs, self.outputs = attrs, {"Out": expected}
        self.check_output()
        if x.dtype.name in INEXACT:
            self.check_grad(["X"], "Out")

    @each(INEXACT)
    def test_dtype(self, dtype):
        x = sample((3, 4), dtype)
        self.check(x, precise(x) * -2.3 + 0.7, scale=-2.3, bias=0.7)

    @each(INTEGERS)
    def test_numbers_truncate_for(self, dtype):
        x = sample((3, 4), dtype)
        self.check(x, x * 2 + 1, scale=2.7, bias=1.9)

    @cases(kept=(2, 0, [True, False]), cleared=(0, 0, [False, False]), set=(1, 1, [True, True]))
    def test_bool(self, scale, bias, expected):
        self.check(np.array([True, False]), np.array(expected), scale=scale, bias=bias)

    @cases(
        defaults=({}, lambda x: x),
        scale_alone=({"scale": 0.1}, lambda x: x * 0.1),
        bias_alone=({"bias": 0.1}, lambda x: x + 0.1),
        zero_scale=({"scale": 0.0, "bias": 0.3}, lambda x: np.full_like(x, 0.3)),
        bias_first=(
            {"scale": 1.7, "bias": 0.3, "bias_after_scale": False},
            lambda x: (x + 0.3) * 1.7,
        ),
    )
    def test_attributes(self, attrs, reference):
        x = sample((3, 4))
        self.check(x, reference(x), **attrs)

    @cases(zero_d=((),), zero_size=((2, 0, 3),))
    def test_shape(self, shape):
        x = sample(shape)
        self.check(x, x * 1.7 - 0.3, scale=1.7, bias=-0.3)

    @cases(
        one_element=(np.array([-2.3]),),
        zero_d=(np.array(-2.3),),
        of_another_dtype=(np.array([-2.3], "float32"),),
    )
    def test_scale_tensor_overrides_the_attribute(self, factor):
        x = sample((3, 4))
        self.check(x, x * factor.item() + 0.7, factor, scale=5.0, bias=0.7)

    def test_int64_is_exact_beyond_a_double(self):
        big = 2**53 + 1
        self.check(np.array([1, -2]), np.array([2 * big + 2, 2 - big]), scale=big, bias=big + 2)

    def test_uint8_wraps_around(self):
        self.check(np.array([1, 200], "uint8"), np.array([255, 56], "uint8"), scale=-1)

    def test_float16_does_not_overflow_between_its_steps(self):
        self.inputs = {"X": np.array([40000], "float16")}
        self.attrs = {"scale": 2.0, "bias": -60000.0}
        self.outputs = {"Out": np.array([20000], "float16")}
        self.check_output()
