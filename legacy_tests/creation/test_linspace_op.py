from fractions import Fraction

import numpy as np

import minigraph as paddle
from minigraph.testing import DTYPE, Call, Case, op_cases


def spaced(Start, Stop, Num, dtype):
    first, last = (Fraction(float(bound.astype(dtype).item())) for bound in (Start, Stop))
    steps = max(Num.item() - 1, 1)
    exact = [float(first + (last - first) * at / steps) for at in range(Num.item())]
    return np.array(exact).astype(dtype)


def case(label, start, stop, count, dtype=DTYPE):
    return Case(label, Start=[start], Stop=[stop], Num=np.int32([count]), dtype=dtype)


TestLinspace = op_cases(
    "linspace",
    paddle.linspace,
    case("upwards", 1, 8, 5).onnx(),
    case("downwards", 0.3, -2.1, 4),
    case("integers truncate", -3, 4, 5).on("int32", "int64"),
    case("bounds are converted first", 0.9, 4.9, 3, "int64").on("float32"),
    case("one", 2, 5, 1),
    case("one, of an endless range", 2, np.inf, 1).gives([2]),
    case("none", 2, 5, 0),
    Case("0-D, and int64", Start=1.0, Stop=2.0, Num=np.int64(3), dtype=DTYPE),
    case("fewer than none", 2, 5, -1).raises(ValueError, "num cannot be negative"),
    Call("paddle.linspace(0, 1, 5)").gives(np.float32([0, 0.25, 0.5, 0.75, 1])),
    Call("paddle.linspace(0.1, 0.7, 7, 'float64')[-1]").gives(np.float64(0.7)),
    Call("paddle.linspace(0, 30, 23, 'int64')"),
    Call("paddle.linspace(0, 1, 3), paddle.linspace(0, 1, int32([3]))").infers([3], [-1]),
    Call("paddle.linspace(0, 1, 2.5)").raises(TypeError, "num must be an int"),
    reference=spaced,
)
