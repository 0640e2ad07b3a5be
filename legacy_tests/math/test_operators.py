"""Python's operators, and a tensor's methods."""

import numpy as np

from legacy_tests.math.elementwise_cases import ZERO_SIZE, unary_calls
from legacy_tests.samples import nan
from minigraph.testing import Call, api_cases

NARROWED, KEPT = "A number in `+`", "keep a float64 number"
LEFT, MOD_GRADIENT = "may stand left of", "`remainder` has a gradient"
ARRAY = "with a NumPy array crashes"

X, Y = np.array([[7.0, -7.0, 2.0], [-0.5, 3.0, 4.0]]), np.array([2.0, -4.0, 2.0])
A, B, WIDE = [1.5, 2.25, 7], [0.5, 2, 4], np.float64([168])
OPERATORS = [
    ("+", "add", "add"),
    ("-", "sub", "subtract"),
    ("*", "mul", "multiply"),
    ("/", "truediv", "divide"),
    ("//", "floordiv", "floor_divide"),
    ("%", "mod", "remainder"),
    ("==", "eq", "equal"),
    ("!=", "ne", "not_equal"),
    ("<", "lt", "less_than"),
    ("<=", "le", "less_equal"),
    (">", "gt", "greater_than"),
    (">=", "ge", "greater_equal"),
    ("@", "matmul", "matmul"),
]


def as_numpy(source, **inputs):
    """It gives exactly what NumPy gives for the same text."""
    out = eval(source, {"np": np, **inputs})
    return Call(source, **inputs).gives(*out if isinstance(out, tuple) else [out])


def every_form(op, dunder, name):
    out = eval(f"X {op} Y")
    forms = f"x {op} y, x.__{dunder}__(y), x.{name}(y), paddle.{name}(x, y)"
    yield Call(forms, x=X, y=Y).gives(*[out] * 4)
    yield as_numpy(
        f"x {op} np.array({Y.tolist()}), np.array({X.tolist()}) {op} y", x=X, y=Y
    ).differs(ARRAY)


def with_a_number(op, *known):
    """On either side of a matrix, a 0-D tensor and an empty one, it keeps a double's precision."""
    source = ", ".join(f"{name} {op} 0.3, 0.3 {op} {name}" for name in "xyz")
    return as_numpy(source, x=X, y=np.array(0.3), z=np.ones((0, 2))).differs(*known)


def at_2(source, gradient, *known):
    call = as_numpy(source, x=np.array(2.0)).within(ulps=4).differs(*known)
    return call.and_gradient(np.float64(gradient), differs=known)


TestOperators = api_cases(
    *(call for operator in OPERATORS for call in every_form(*operator)),
    *(with_a_number(op, NARROWED) for op in "+-*/"),
    *(with_a_number(op, ZERO_SIZE) for op in ("//", "%", "==", "!=", "<", "<=", ">", ">=")),
    *(Call(f"x {op} y", x=A, y=B).and_gradient() for op in ("+", "-", "*", "/", "**")),
    *(Call(f"x {op} 2", x=A).and_gradient() for op in ("+", "-", "*", "/", "**")),
    *(Call(f"2 {op} x", x=A).and_gradient() for op in ("+", "-", "*", "/", "**")),
    Call("x % y", x=A, y=B).and_gradient(differs=MOD_GRADIENT),
    Call("x % 2", x=A).and_gradient(differs=MOD_GRADIENT),
    Call("2 % x", x=A).differs(LEFT).and_gradient(differs=LEFT),
    Call("x // y, x // 2", x=A, y=B),
    Call("2 // x", x=A).differs(LEFT),
    Call("-x", x=A).and_gradient(),
    Call("x * x + x / y - x", x=A, y=B).and_gradient(),
    *(as_numpy(f"x {op} 0.1", x=WIDE).differs(NARROWED) for op in "+-*"),
    *(as_numpy(f"0.1 {op} x", x=WIDE).differs(NARROWED) for op in "+-*"),
    *(as_numpy(f"x {op} 0.1", x=WIDE) for op in ("/", "//")),
    *(as_numpy(f"0.1 {op} x", x=WIDE).differs(LEFT) for op in ("//", "%")),
    *(as_numpy(source, x=WIDE).differs(KEPT) for source in ("0.1 / x", "x % 0.1")),
    *(as_numpy(source, x=WIDE).within(ulps=4).differs(KEPT) for source in ("x**0.1", "0.1**x")),
    Call("grad(x * 0.1)", x=WIDE).gives(np.float64([0.1])).differs(NARROWED),
    Call("grad(x**0.1)", x=WIDE).gives(0.1 * WIDE**-0.9).within(ulps=4).differs(KEPT),
    # Dividing by a number is not multiplying by its reciprocal.
    Call("x / 7, y / 49", x=168, y=49).on("float64").gives(24, 1).differs(NARROWED),
    # A GPU's pow may round its last bit differently.
    Call("x**y, x.pow(y), x.__pow__(y)", x=[1, 2, 3], y=[0.1, -2, 3])
    .gives(*[lambda x, y: x**y] * 3)
    .on("float64")
    .within(ulps=4),
    as_numpy("np.array([1.0, 2, 3])**x", x=np.array([0.1, -2, 3])).within(ulps=4).differs(ARRAY),
    at_2("-x", -1),
    at_2("3 + x", 1),
    at_2("x - 3", 1),
    at_2("3 - x", -1),
    at_2("0.1 * x", 0.1, NARROWED),
    at_2("x / 4", 0.25),
    at_2("3 / x", -0.75),
    at_2("x**3", 12),
    at_2("3**x", 9 * np.log(3)),
    at_2("7 % x", -3, LEFT),
    as_numpy("x == x, x != x, x < x, x <= x, x > x, x >= x", x=np.array(nan)),
    *(
        Call(f"x + np.{dtype}([1, 2])", x=[1, 2]).on(dtype).gives([2, 4]).differs(ARRAY)
        for dtype in ("float32", "int32")
    ),
)


def method(source, out):
    return Call(source, x=X, y=Y).gives(out)


TestMethods = api_cases(
    method("x.maximum(y)", np.maximum(X, Y)),
    method("x.minimum(y)", np.minimum(X, Y)),
    method("x.mod(y)", X % Y),
    method("x.floor_mod(y)", X % Y),
    method("x.mean(0, keepdim=True)", X.mean(0, keepdims=True)),
    method("x.sum(axis=1)", X.sum(1)),
    method("x.scale(2, 1)", 2 * X + 1),
    method("x.astype('int32')", X.astype("int32")),
    method("x.cast(paddle.float16)", X.astype("float16")),
    method("x.detach()", X),
    *unary_calls("paddle.assign(x)"),
    Call("x.clone()", x=X).gives(X).and_gradient(),
    Call("x.detach() * x", x=X).and_gradient(),
    *(Call("x.item()", x=x).gives(x) for x in (2.5, [2.5])),
    Call("data([1, 1, 1]).item()").raises(TypeError, "must be 0-D or 1-D"),
)
