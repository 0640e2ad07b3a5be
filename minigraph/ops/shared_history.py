"""The differences from Paddle that belong to no one op: promotion, operators, dtypes and errors."""

import math
from collections.abc import Callable

import numpy as np

from minigraph.core.dtypes import bfloat16, float32, float64
from minigraph.ir.common.history import SHARED_HISTORY, CaseView, Changed, Departure, Fault, Symptom

_NO_KERNEL = (
    "no kernels which are registered|does not have kernel for|kernel .* is not registered"
    r"|kernel output args \(0\) defs|Check data type error|float16 can only be used on GPU"
)
# Paddle runs some forms of these by other kernels than the op's own, which lack these dtypes.
_OTHER_KERNELS_LACK = {
    "assign_value": "int8",
    "diagonal": "uint8 int8 int16 float16 bfloat16",
    "flatten_contiguous_range": "float16 complex64 complex128",
    "lookup_table": "int16",
    "lookup_table_v2": "float16",
    "pow": "complex64 complex128",
    "scale": "uint8 int8 int16",
    "split": "int16 complex64 complex128",
    "strided_slice": "float16",
    "unbind": "uint8 int8 int16",
    "unsqueeze2": "float16",
}
_LARGEST_FLOAT32 = float(np.finfo(np.float32).max)


def _lacks_a_kernel(op: CaseView) -> bool:
    if op.data_type.name in _OTHER_KERNELS_LACK.get(op.op_type, "").split():
        return True
    return not op.has_kernel and op.data_type not in (float32, float64)


def _is_bfloat16(op_type: str) -> Callable[[CaseView], bool]:
    return lambda op: op.op_type == op_type and op.data_type is bfloat16


def _divides_a_smaller_bfloat16(op: CaseView) -> bool:
    return _is_bfloat16("elementwise_div")(op) and bool(op.X.size < op.Y.size)


def _numbers(op: CaseView) -> list[complex]:
    """Those in its attributes."""
    lists = (each if isinstance(each, list | tuple) else [each] for each in op.arguments.values())
    return [item for items in lists for item in items if isinstance(item, int | float | complex)]


def _needs_a_double(number: complex) -> bool:
    return not _overflows(number) and number == number and complex(np.complex64(number)) != number


def _overflows(number: complex) -> bool:
    if isinstance(number, int):
        return not -(2**31) <= number < 2**31
    return bool(number.imag) or _LARGEST_FLOAT32 < abs(number) < math.inf


SHARED_HISTORY += [
    Changed(
        (3, 0),
        "A number may stand left of `//` and `%`",
        "2 % float32([1.5, 2.25, 7])",
        before="TypeError",
        after="float32 [0.5, 2, 2]",
    ),
    Changed(
        (3, 0),
        "`**`, `%` and a number over a tensor keep a float64 number",
        "float64([168]) ** 0.1",
        before="float64 [1.669286693555972]",
        after="float64 [1.6692866808104652]",
    ),
    Changed(
        (3, 0),
        "Functions promote two floats, and each gradient has its input's dtype",
        "paddle.maximum(float32([3]), float64([2]))",
        before="ValueError",
        after="float64 [3]",
    ),
    Changed(
        (3, 0),
        "Functions promote complex and 0-D operands, as operators do",
        "paddle.multiply(int32([3]), float64(3))",
        before="TypeError",
        after="float64 [9]",
    ),
    Changed(
        (3, 0),
        "An integer tensor does not mix with another integer or float dtype",
        "int32([3]) + float32([2])",
        before="int32 [5]",
        after="TypeError",
    ),
    Changed(
        (3, 0),
        "A complex operand makes the result complex",
        "float32([3]) + complex64([2])",
        before="float32 [5]",
        after="complex64 [(5+0j)]",
    ),
    Changed(
        (3, 0),
        "A 0-D tensor promotes like a number, and two of them like NumPy scalars",
        "int32([3]) + float32(2)",
        before="int32 [5]",
        after="float32 [5]",
    ),
    Changed(
        (3, 0),
        "bool and float16 promote in those two ways too",
        "bool_([True]) + int32(2)",
        before="NotImplementedError",
        after="int32 [3]",
    ),
    Changed(
        (3, 0),
        "Arithmetic on a bool tensor and an int or bool is int64",
        "bool_([True]) * 2",
        before="bool [True]",
        after="int64 [2]",
    ),
    Changed(
        (3, 0),
        "A Python complex is accepted, and makes a real tensor complex128",
        "float32([3]) * 2j",
        before="TypeError",
        after="complex128 [6j]",
    ),
    Changed(
        (3, 0),
        "Ops take more dtypes",
        "paddle.mean(complex64([6, 2]))",
        before="TypeError",
        after="complex64 (4+0j)",
    ),
    Changed(
        (3, 0),
        "An unsupported dtype or operand is a TypeError",
        "paddle.maximum(bool_([True, True]), bool_([True, True]))",
        before="NotImplementedError",
        after="TypeError",
    ),
    Changed(
        (3, 1),
        "Zero-size operands work",
        "paddle.mean(float32([]))",
        before="ValueError",
        after="float32 nan",
        shows=(Symptom("differs refuses crashes", lambda op: any(not x.size for x in op.arrays)),),
    ),
    Fault(
        "A number in `+`, `-`, `*`, `/`, `pow`, `scale` or `full_like` is narrowed to float32",
        "float64([168]) / 7",
        paddle2="float64 [24.000001072883606]",
        paddle3="float64 [24.000001072883606]",
        minigraph="float64 [24]",
    ),
    Fault(
        "An operator with a NumPy array crashes",
        "int32([1, 2]) + np.int32([1, 2])",
        paddle2="TypeError",
        paddle3="crash",
        minigraph="int32 [2, 4]",
    ),
    Departure(
        "The CPU computes in float16 and bfloat16, so that it can check a GPU",
        "paddle.add(float16([6, 2]), float16([2, 1]))",
        paddle2="NotImplementedError",
        paddle3="TypeError",
        minigraph="float16 [8, 3]",
    ),
    Departure(
        "A fetched bfloat16 is an `ml_dtypes` array; a feed may be that or uint16 bits",
        "whether a fetched bfloat16 array is uint16",
        paddle2="bool True",
        paddle3="bool True",
        minigraph="bool False",
    ),
    Departure(
        "A legacy attribute keeps a float64, so that both IRs give the same bits",
        "legacy `leaky_relu` of a float64 -1, with `alpha=0.1`",
        paddle2="float64 [-0.10000000149011612]",
        paddle3="float64 [-0.10000000149011612]",
        minigraph="float64 [-0.1]",
        shows=(
            Symptom("differs", lambda op: any(map(_needs_a_double, _numbers(op))), within=float32),
        ),
    ),
    Departure(
        "An attribute may be complex, or too large for 32 bits, until it is saved",
        "legacy_op('fill_any_like', X=int64([0]), value=2**53 + 1)",
        paddle2="int64 [9007199254740992]",
        paddle3="int64 [9007199254740992]",
        minigraph="int64 [9007199254740993]",
        shows=(Symptom("differs refuses", lambda op: any(map(_overflows, _numbers(op)))),),
    ),
    Departure(
        "An op may take a dtype for which Paddle has no kernel",
        "paddle.tile(int8([1]), [2])",
        paddle2="TypeError",
        paddle3="TypeError",
        minigraph="int8 [1, 1]",
        shows=(Symptom("refuses", _lacks_a_kernel, says=_NO_KERNEL),),
    ),
    Departure(
        "bfloat16 needs no oneDNN, whose kernels in Paddle 3 need AVX-512 and have faults",
        "F.relu(bfloat16([2]))",
        paddle2="NotImplementedError",
        paddle3="varies",
        minigraph="bfloat16 [2]",
        shows=(
            Symptom(
                "refuses",
                lambda op: op.data_type is bfloat16,
                says="^RuntimeError: std::exception$|not match the type of data .bfloat16",
                since=(3, 0),
            ),
            Symptom("differs", _divides_a_smaller_bfloat16, since=(3, 0)),
            Symptom("differs", _is_bfloat16("leaky_relu"), kind="gradient", since=(3, 0)),
            Symptom("crashes", _is_bfloat16("matmul_v2"), kind="gradient", since=(3, 0)),
        ),
    ),
    Departure(
        "An op may take or give more than six axes",
        "paddle.slice(float32(np.ones([1] * 7)), [0], [0], [1])",
        paddle2="ValueError",
        paddle3="ValueError",
        minigraph="float32 1x1x1x1x1x1x1 [1]",
        shows=(
            Symptom(
                "refuses", lambda op: any(x.ndim > 6 for x in op.arrays), says="rank|dimension"
            ),
        ),
    ),
    Departure(
        "A number that does not fit an integer tensor is refused",
        "uint8([1]) + 300",
        paddle2="uint8 [45]",
        paddle3="uint8 [45]",
        minigraph="ValueError",
    ),
    Departure(
        "A feed of the wrong rank or size is refused in PIR too",
        "`2 * x`, where x is declared as two float32s and fed float32 [1, 2, 3]",
        paddle2="ValueError",
        paddle3="float32 [2, 4, 6]",
        minigraph="ValueError",
    ),
    Departure(
        "Any other mistake is a TypeError or a ValueError",
        "`2 * x`, where x is declared as two float32s and fed nothing",
        paddle2="RuntimeError",
        paddle3="KeyError",
        minigraph="ValueError",
    ),
]
