import numpy as np

import minigraph as paddle
from legacy_tests.math.elementwise_cases import unary_calls
from legacy_tests.samples import ALL_DTYPES, COMPLEXES, inf, nan, sample
from minigraph.testing import (
    DTYPE,
    Call,
    Case,
    OpTest,
    convert_float_to_uint16,
    convert_uint16_to_float,
    op_cases,
)


def converted(X, out_dtype):
    values = X if out_dtype in COMPLEXES else X.real
    return (values.astype("int64") % 256 if out_dtype == "uint8" else values).astype(out_dtype)


def with_a_zero(dtype):
    return np.append(sample(7, dtype), np.zeros(1, dtype))


def cast(label, x, target, out=None):
    case = Case(f"{label} to {target} from", X=x, in_dtype=DTYPE, out_dtype=target)
    return case if out is None else case.gives(np.array(out, target))


TestCast = op_cases(
    "cast",
    paddle.cast,
    *(cast("", with_a_zero, target).on(ALL_DTYPES) for target in ALL_DTYPES),
    cast("truncates", [-2.9, -0.9, 0.9, 2.9], "int32", [-2, 0, 0, 2]).on("float32"),
    cast("wraps", [2**32 + 5, 2**31], "int32", [5, -(2**31)]).on("int64"),
    cast("exact", [2**24 + 1], "float64", [2**24 + 1]).on("int32"),
    cast("exact", [2.0**62], "int64", [2**62]).on("float64"),
    cast("nan is true", [nan, inf, -0.0, 1e-300], "bool", [1, 1, 0, 1]).on("float64"),
    cast("imaginary is true", [1j, 0j], "bool", [1, 0]).on("complex64"),
    cast("0-D", (), "float32").on("float64"),
    cast("zero size", (2, 0), "float32").on("float64"),
    *(cast("engine", [0, 3, 300], to).on("int32").onnx() for to in ("float32", "bool")),
    cast("engine", [1, 3], "complex64").on("int32").onnx(False),
    *unary_calls("paddle.cast(x, 'float64')"),
    Call("x.astype('float64')", x=(4,)).and_gradient(),
    Call("x.astype('int32')", x=[-1.75, 0.5, 2.5]).gives(np.int32([-1, 0, 2])),
    Call("x.astype('bool')", x=[0.0, -0.0, 0.5, nan]).gives([False, False, True, True]),
    Call("int32([-1, 300]).astype('uint8')").gives(np.uint8([255, 44])),
    Call("complex64([1 + 2j]).astype('float32')").gives([1]),
    Call("paddle.cast(complex128([1j, 0]), 'bool')")
    .gives([True, False])
    .differs("take more dtypes"),
    Call("paddle.cast(bool_(True), 'float64')").gives(np.float64(1)),
    Call("paddle.cast(x, 'int8')", x=(0, 2)).gives(np.ones((0, 2), "int8")),
    Call("grad(x.astype('complex128'), [0.1 + 1j, 3])", x=(2,)).gives([0.1, 3]),
    Call("paddle.cast(float64([257, 259]), 'bfloat16')")
    .gives(np.array([256, 260], "bfloat16"))
    .differs("rounds to nearest"),
    Call("x.astype('float16')", x=[0.1, 0.3, 70000]).differs("rounds to nearest"),
    Call("x.astype('bfloat16')", x=[0.1, 0.3]).differs("rounds to nearest"),
    reference=converted,
)


class TestCastInPaddlesForm(OpTest):
    op_type = "cast"
    python_api = paddle.cast

    def test_bfloat16_as_uint16_with_legacy_dtype_codes(self):
        bits = convert_float_to_uint16(sample((3, 4)))
        self.inputs, self.outputs = {"X": bits}, {"Out": convert_uint16_to_float(bits)}
        self.attrs = {"in_dtype": 22, "out_dtype": 5}
        self.check_output()
        self.check_grad(["X"], "Out")
