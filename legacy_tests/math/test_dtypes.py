"""Which dtypes the API's functions take, and which results when two meet."""

import numpy as np

from legacy_tests.samples import ALL_DTYPES, COMPLEXES, FLOATS, INDICES, INEXACT, INTEGERS
from minigraph.testing import Call, api_cases

MORE, UNSUPPORTED = "Ops take more dtypes", "An unsupported dtype or operand"
HALF, SMALL = "CPU computes in float16", "take the small integers"
NO_MIX, COMPLEX = "An integer tensor does not mix", "A complex operand makes"
SCALAR, TOO = "A 0-D tensor promotes like a number", "promote in those two ways too"
TWO_FLOATS, OTHERS = "Functions promote two floats", "Functions promote complex and 0-D"

REALS, WIDE = INDICES + FLOATS, ("float32", "float64")
NARROW, BUILT_IN = INTEGERS[:3], ("float16", *WIDE)
BINARY = """add subtract multiply divide floor_divide remainder pow maximum minimum
    equal less_than matmul"""


def on(source, *dtypes):
    """With these operands every result is exact in every dtype."""
    return Call(source, x=[6, 2], y=[2, 1]).on(*dtypes)


def only(source, result, dtypes, *known, refusal=()):
    """It gives this result in these dtypes, and any other is a TypeError."""
    yield on(source, dtypes).gives(result).differs(*known)
    yield on(source, [t for t in ALL_DTYPES if t not in dtypes]).raises(TypeError).differs(*refusal)


TestEveryDtype = api_cases(
    on("paddle.add(x, y)", ALL_DTYPES).gives([8, 3]).differs(MORE, HALF),
    on("paddle.subtract(x, y)", "bool").raises(TypeError).differs(UNSUPPORTED),
    on("paddle.subtract(x, y)", NARROW).gives([4, 1]).differs(MORE, SMALL),
    on("paddle.subtract(x, y)", INDICES, INEXACT).gives([4, 1]).differs(HALF),
    on("paddle.multiply(x, y)", NARROW).gives([12, 2]).differs(SMALL),
    on("paddle.multiply(x, y)", "bool", INDICES, INEXACT).gives([12, 2]).differs(HALF),
    on("paddle.divide(x, y)", "bool", INEXACT).gives([3, 2]).differs(HALF),
    on("paddle.divide(x, y)", INTEGERS).gives(np.float32([3, 2])).differs(MORE, "`divide` makes"),
    *only("paddle.floor_divide(x, y)", [3, 2], INTEGERS + FLOATS, MORE, refusal=[UNSUPPORTED]),
    *only("paddle.remainder(x, y)", [0, 0], REALS + COMPLEXES, MORE, HALF, refusal=[UNSUPPORTED]),
    *only("paddle.maximum(x, y)", [6, 2], REALS, HALF, refusal=[UNSUPPORTED]),
    *only("paddle.minimum(x, y)", [2, 1], REALS, HALF, refusal=[UNSUPPORTED]),
    on("paddle.pow(x, y)", REALS, COMPLEXES).gives([36, 2]).within(ulps=4).differs(MORE, HALF),
    on("paddle.pow(x, y)", "bool", NARROW).raises(TypeError).differs(UNSUPPORTED),
    on("paddle.pow(x, 2)", REALS, COMPLEXES).gives([36, 4]).within(ulps=4).differs(MORE, HALF),
    on("paddle.pow(x, 2)", NARROW).raises(TypeError).differs(UNSUPPORTED),
    on("paddle.pow(x, 2)", "bool").gives(np.int64([1, 1])).differs("`pow` promotes"),
    on("paddle.equal(x, y)", ALL_DTYPES).gives(lambda x, y: x == y).differs(MORE),
    on("paddle.less_than(y, x)", ALL_DTYPES).gives(lambda x, y: y < x).differs(MORE),
    on("paddle.scale(x, 2.0)", ALL_DTYPES).gives([12, 4]).differs(MORE),
    *only("paddle.add_n([x, y])", [8, 3], INDICES + INEXACT),
    on("paddle.sum(x)", NARROW, "int64", INEXACT).gives(8).differs(MORE),
    on("paddle.sum(x)", "bool", "int32").gives(lambda x, y: x.sum(dtype="int64")),
    *only("paddle.mean(x)", 4, INEXACT, MORE, HALF, refusal=["The `mean` of integers"]),
    *only("paddle.matmul(x, y)", 14, INDICES + INEXACT, MORE, HALF, refusal=["Any other mistake"]),
    *only("F.relu(x)", [6, 2], FLOATS, HALF),
    *only("F.leaky_relu(x)", [6, 2], FLOATS, HALF),
    *only("F.dropout(x, 1.0)", [0, 0], FLOATS, MORE),
    on("paddle.unsqueeze(x, 0)", ALL_DTYPES).gives([[6, 2]]).differs(MORE, HALF),
    on("paddle.reshape(x, [1, 2])", ALL_DTYPES).gives([[6, 2]]),
    on("paddle.full_like(x, 1)", ALL_DTYPES).gives([1, 1]).differs(MORE),
    on("x.astype('float64').astype(x.dtype)", ALL_DTYPES).gives([6, 2]),
)


def plus_complex(x, y):
    call, out = Call(f"x + complex64({y})", x=x), np.add(x, y)
    lower = call.on("bool", INDICES, "float16", "float32")
    yield lower.gives(out.astype("complex64")).differs(COMPLEX, TOO)
    yield call.on("float64").gives(out.astype("complex128")).differs(COMPLEX)


def either_order(x, y, dtype, *known):
    nine = np.array([9] if "[" in x + y else 9, dtype)
    source = f"paddle.multiply({x}, {y}), paddle.multiply({y}, {x})"
    return Call(source).gives(nine, nine).differs(*known)


TestTwoTensors = api_cases(
    # Two vectors. Unless a row says otherwise, the result has y's dtype.
    Call("bool_([1]) + y", y=[2]).on(INDICES, BUILT_IN).raises(TypeError).differs(UNSUPPORTED),
    Call("int32([3]) + y", y=[2]).on("int64", BUILT_IN).raises(TypeError).differs(NO_MIX),
    Call("int64([3]) + y", y=[2]).on(BUILT_IN).raises(TypeError).differs(NO_MIX),
    Call("float16([3]) + y", y=[2]).on(WIDE).gives([5]),
    Call("float32([3]) + y", y=[2]).on("float64").gives([5]),
    *plus_complex([1], [2]),
    # A 0-D tensor of a higher kind lifts the other, and one of the same kind does not widen it.
    Call("bool_([1]) + y", y=2).on(INDICES, BUILT_IN).gives([3]).differs(TOO, HALF),
    *(Call(f"{t}([3]) + y", y=2).on(BUILT_IN).gives([5]).differs(SCALAR, HALF) for t in INDICES),
    *plus_complex([1], 2),
    Call("float32([3]) + y", y=2).on("complex128").differs(COMPLEX),
    Call("complex64([3]) + y", y=2).on("complex128"),
    Call("x + bool_(1)", x=[3]).on("int32").gives([4]),
    Call("x + int64(2)", x=[3]).on("int32").gives([5]),
    Call("x + float64(2)", x=[3]).on("float32").gives([5]).differs(SCALAR),
    Call("int64([3]) + y", y=1).on("bool", "int32").gives(np.int64([4])),
    Call("float16([3]) + y", y=1).on("bool", INDICES, WIDE).gives(np.float16([4])).differs(HALF),
    Call("float32([3]) + y", y=1).on("bool", INDICES, "float16").gives(np.float32([4])),
    Call("float64([3]) + y", y=1).on("bool", INDICES, "float16", "float32").gives(np.float64([4])),
    Call("complex64([3]) + y", y=1).on("bool", INDICES, BUILT_IN).differs(COMPLEX),
    # Two 0-D tensors.
    Call("bool_(1) + y", y=2).on(INDICES, BUILT_IN).gives(3).differs(TOO, HALF),
    Call("int32(3) + y", y=2).on("int64", BUILT_IN).gives(5).differs(SCALAR, HALF),
    Call("int64(3) + y", y=2).on(BUILT_IN).gives(5).differs(SCALAR, HALF),
    Call("float16(3) + y", y=2).on(WIDE).gives(5),
    Call("float32(3) + y", y=2).on("float64").gives(5),
    *plus_complex(1, 2),
    either_order("float16([3])", "bfloat16([3])", "float32", TWO_FLOATS),
    either_order("float16([3])", "float32([3])", "float32", TWO_FLOATS),
    either_order("bfloat16([3])", "float64([3])", "float64", TWO_FLOATS),
    either_order("float32([3])", "complex64([3])", "complex64", OTHERS),
    either_order("float64([3])", "complex64([3])", "complex128", OTHERS),
    either_order("int64([3])", "complex64([3])", "complex64", OTHERS),
    either_order("float32([3])", "float64(3)", "float32", TWO_FLOATS),
    either_order("int32([3])", "int64(3)", "int32", OTHERS),
    either_order("int32([3])", "float64(3)", "float64", OTHERS),
    either_order("float32(3)", "float64(3)", "float64", TWO_FLOATS),
    either_order("int32(3)", "int64(3)", "int64", OTHERS),
    either_order("uint8(3)", "int8(3)", "int16", SMALL),
    *(Call(f"paddle.{f}(float32([3]), float64([2]))").differs(TWO_FLOATS) for f in BINARY.split()),
    Call("grad(paddle.multiply(float32([3]), float64([2])))").differs(TWO_FLOATS),
    Call("paddle.maximum(float32([1, -1]), float64([0.1, 0.1]))")
    .gives(np.float64([1, 0.1]))
    .and_gradient(np.float32([1, 0]), np.float64([0, 2]), differs=TWO_FLOATS)
    .differs(TWO_FLOATS),
    Call("paddle.add(data([2], 'int32'), data([2]))").raises(TypeError, "no common dtype"),
    Call("data([2], 'int32').maximum(data([2], 'int64'))").raises(TypeError, "no common dtype"),
    Call("paddle._C_ops.add(data([2]), data([2], 'float64'))").raises(TypeError, "have one dtype"),
)

BOOL_IS_INT, UNFIT = "Arithmetic on a bool tensor", "A number that does not fit"
FROM_BOOL_UP = ("bool", *INDICES, "float32", "complex64")

TestTensorAndNumber = api_cases(
    *(Call(f"x * {n}", x=[3]).on(FROM_BOOL_UP).differs(BOOL_IS_INT) for n in (True, 2)),
    Call("x * 2.5", x=[3]).on(FROM_BOOL_UP),
    Call("x * 2j", x=[3]).on(FROM_BOOL_UP).differs("A Python complex"),
    Call("x * 1j", x=[1 + 2j]).on("complex64").gives([-2 + 1j]).differs("A Python complex"),
    *(
        Call(f"bool_([1, 0]) + {n}").on("int64").gives([2, 1]).differs(BOOL_IS_INT)
        for n in (1, True)
    ),
    Call("2 - x", x=[7]).on("int32").gives([-5]),
    Call("x // 2", x=[-7]).on("int32").gives([-4]),
    Call("x % -2", x=[7]).on("int32").gives([-1]),
    Call("2 ** x", x=[62]).on("int64").gives([2**62]),
    Call("x - 2", x=[1]).on("uint8").gives([255]),
    Call("x + 0.5", x=[7]).on("float16").gives([7.5]),
    Call("int32([7]) * 0.5").gives([3.5]),
    Call("int32([7]) / 2").gives([3.5]),
    Call("7 / x", x=[2]).on(INDICES).gives(np.float32([3.5])),
    Call("int64([2, 3]) < 2.5").gives([True, False]),
    *(
        Call(source, x=[3]).on("int32")
        for source in ("x / x", "x // 1.5", "x % 2.5", "x ** 2.0", "x < 3.5", "x == 3.5", "0.5 - x")
    ),
    Call("np.float64(2) * x", x=[7]).gives([14]),
    Call("x * np.float32(0.5)", x=[1.5, 2.25, 7]),
    Call("x + 2", x=[2**53 + 1]).on("int64").gives([2**53 + 3]),
    Call("x * 3 + 1", x=[2**53 + 1]).on("int64").gives([3 * 2**53 + 4]),
    Call("x + 16777217", x=[0]).on("int64").gives([16777217]).differs("A number in `+`"),
    Call("uint8([1]) + 300").raises(ValueError).differs(UNFIT),
    Call("int32([3]) + 2**40").raises(ValueError).differs(UNFIT),
    Call("data([2], 'int8') + 300").raises(ValueError, "300 does not fit in int8"),
)
