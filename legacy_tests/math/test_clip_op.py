import numpy as np

import minigraph as paddle
from legacy_tests.samples import FLOATS, inf, nan
from minigraph.testing import Call, Case, op_cases

X = [[-2, -0.75, -0.25], [0.5, 1, 3]]
EDGES = [0.1, 0.7, 0.7, nan, -inf, inf]  # as float32s, both of these bounds would lie further in
LARGE, WHOLE, HUGE = 2**53 + 1, np.array([-(2**63), 1, 2**63 - 1]), np.array([-1e300, 2])
FLOAT_BOUND, OPEN_BOUND = "A float bound makes `clip`", "A missing bound leaves"
LOWERS = "lowers the largest integers"


def confined(X, min, max, Min=None, Max=None):
    low, high = (min if Min is None else Min.item()), (max if Max is None else Max.item())
    return np.where(low > X, low, np.where(high < X, high, X))


def integers(label, dtype, x, low, high, out):
    """`paddle.clip` would make floats of them."""
    return Case(label, X=x, min=low, max=high).gives(out).on(dtype).via(paddle._C_ops.clip)


TestClip = op_cases(
    "clip",
    paddle.clip,
    Case(X=X, min=-0.3, max=0.7).on(FLOATS).onnx(),
    *(Case(X=x, min=-0.3, max=0.7) for x in (0.5, (2, 0))),
    Case("Min overrides min", X=X, Min=[-0.5], min=9.0, max=0.75).onnx(False),
    Case("Max overrides max", X=X, Max=np.float32(0.75), min=-0.5, max=-9.0),
    Case("both override", X=X, Min=-0.5, Max=[0.75], min=0.0, max=0.0),
    Case("closed", X=EDGES, min=0.1, max=0.7).gradients([3] * 6, X=[3, 3, 3, 0, 0, 0]),
    Case("one point", X=EDGES, min=0.7, max=0.7).gradients([3] * 6, X=[0] * 6),
    Case("one point that a float32 holds", X=[1], min=1.0, max=1.0).gradients([3], X=[0]),
    Case("open below", X=EDGES, min=-inf, max=0.1).gradients([3] * 6, X=[3, 0, 0, 0, 3, 0]),
    *(Case(X=[0], min=low, max=low + 1).gradients([3], X=[3]) for low in (0.0, -1.0)),
    integers("exact", "int64", [-(2**60), 5, 2**60], -LARGE, LARGE, [-LARGE, 5, LARGE]),
    integers("truncated", "int32", [-4, 0, 4], -1.5, 2.5, [-1, 0, 2]),
    integers("out of range", "int32", [-(2**31), 2**31 - 1], -inf, 3e38, [-(2**31), 2**31 - 1]),
    *(
        Call(f"paddle.clip(x, {bounds})", x=[-2, 0.25, 3, nan]).and_gradient()
        for bounds in ("-1, 0.5", "min=0", "max=1", "paddle.full([1], -1.0), paddle.full([], 0.5)")
    ),
    Call("x.clip(0, 1)", x=[0, 1]).and_gradient(differs="`clip` has a gradient at its bounds"),
    Call("x.clip(0)", x=[inf]),
    Call("x.clip(1)", x=[0, 3e38]).gives([1, 3e38]).open_sizes(),
    Call("float64([1e300]).clip(0)").differs(OPEN_BOUND),
    Call("x.clip(max=1)", x=HUGE).gives(HUGE.clip(max=1)).open_sizes().differs(OPEN_BOUND),
    Call("x.clip(0.1)", x=[0]).gives([0.1]).on("float64").differs("`clip`'s bounds"),
    Call("int32([-4, 0, 4]).clip(-1, 2)"),
    Call("int32([-4, 0, 4]).clip(-1.5, 1.5)").differs(FLOAT_BOUND),
    Call("x.clip(0)", x=[2**31 - 1]).gives([2**31 - 1]).on("int32").differs(LOWERS),
    Call("x.clip()", x=WHOLE).gives(WHOLE).open_sizes().differs(LOWERS),
    Call("x.clip(0, 1.5)", x=WHOLE).gives([0, 1, 1.5]).open_sizes().differs(FLOAT_BOUND),
    Call("x.clip(y, 2)", x=WHOLE, y=[0.5]).gives([0.5, 1, 2]).open_sizes().differs(FLOAT_BOUND),
    Call("x.clip(1, 0)", x=X).raises(ValueError),
    Call("x.clip(float64(2), float64(1))", x=X).raises(ValueError, "at most max").open_sizes(),
    Call("data([2]).clip(2, 1)").raises(ValueError, "min must be at most max"),
    Call("data([2]).clip(nan)").raises(ValueError, "min must be at most max"),
    Call("data([2]).clip(1j)").raises(TypeError, "min must be a real number"),
    Call("data([2]).clip(0, data([2]))").raises(ValueError, "for max must have one element"),
    reference=confined,
)
