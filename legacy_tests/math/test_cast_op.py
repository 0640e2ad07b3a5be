import numpy as np

import minigraph as paddle
from legacy_tests.samples import ALL_DTYPES, COMPLEXES, INEXACT, cases, each, precise, sample
from minigraph.testing import OpTest, convert_float_to_uint16, convert_uint16_to_float


class TestCast(OpTest):
    op_type = "cast"
    python_api = paddle.cast

    def check(self, x, expected):
        self.inputs, self.outputs = {"X": x}, {"Out": expected}
        self.attrs = {"in_dtype": x.dtype.name, "out_dtype": expected.dtype.name}
        self.check_output()
        if x.dtype.name in INEXACT and expected.dtype.name in INEXACT:
            self.check_grad(["X"], "Out")

    @each(ALL_DTYPES)
    def test_to_every_dtype_from(self, source):
        x = np.append(sample(7, source), np.zeros(1, source))
        for target in ALL_DTYPES:
            values = precise(x) if target in COMPLEXES else precise(x).real
            if target == "uint8":
                values = values.astype("int64") % 256
            self.check(x, values.astype(target))

    @cases(
        floats_truncate=([-2.9, -0.9, 0.9, 2.9], "float32", [-2, 0, 0, 2], "int32"),
        integers_wrap=([2**32 + 5, 2**31], "int64", [5, -(2**31)], "int32"),
        large_integers_stay_exact=([2**24 + 1], "int32", [2**24 + 1], "float64"),
        large_floats_stay_exact=([2.0**62], "float64", [2**62], "int64"),
        nan_is_true=([np.nan, np.inf, -0.0, 1e-300], "float64", [1, 1, 0, 1], "bool"),
        imaginary_is_true=([1j, 0j], "complex64", [1, 0], "bool"),
    )
    def test_values(self, values, source, expected, target):
        self.check(np.array(values, source), np.array(expected, target))

    @cases(zero_d=((),), zero_size=((2, 0),))
    def test_shape(self, shape):
        x = sample(shape)
        self.check(x, x.astype("float32"))

    def test_bfloat16_as_uint16_with_legacy_dtype_codes(self):
        bits = convert_float_to_uint16(sample((3, 4)))
        self.inputs, self.outputs = {"X": bits}, {"Out": convert_uint16_to_float(bits)}
        self.attrs = {"in_dtype": 22, "out_dtype": 5}
        self.check_output()
        self.check_grad(["X"], "Out")
