import numpy as np

import minigraph as paddle
from legacy_tests.math.elementwise_cases import bases, unary_calls
from legacy_tests.samples import HALVES, INDICES, INEXACT, inf, nan
from minigraph.testing import Call, Case, op_cases


def pow_by_tensor(x, factor):
    """The legacy op neither broadcasts its factor nor rounds it to 16 bits."""
    wide = "float32" if x.dtype.name in HALVES else x.dtype
    return paddle.pow(x.astype(wide), factor.astype(wide).reshape([])).astype(x.dtype)


def by_tensor(x, factor):
    case = Case(X=x, FactorTensor=factor, factor=5.0)
    return case.means(factor=factor.item()).via(pow_by_tensor)


TestPow = op_cases(
    "pow",
    paddle.pow,
    Case(X=(3, 4), factor=2.3).on(INEXACT).onnx(),
    *(Case(X=[-1.7, -0.6, 0.8, 1.9], factor=whole) for whole in (3.0, -2.0, 1.0, 0.0)),
    *(Case(X=shape, factor=-0.7) for shape in [(), (0, 3)]),
    Case(X=[-9, -2, 1, 7], factor=3).on(INDICES).onnx(False),
    Case("truncates", X=[-2, -1, 1, 2], factor=-3).gives([0, -1, 1, 0]).on("int64"),
    Case("exact", X=[3], factor=39).gives([3**39]).on("int64"),
    Case(X=[-1, 3], factor=2**53 + 1).gives([-1, pow(3, 2**53 + 1, 2**64)]).on("int64"),
    Case("nan is no infinity", X=[nan], factor=-1.0).gives([nan]).gradients(X=[nan]),
    Case(X=[0, -4], factor=0.0).gives([1, 1]).gradients(X=[0, 0]),
    Case(X=[0, -4], factor=1.0).gives([0, -4]).gradients(X=[1, 1]),
    Case(X=[0, -4], factor=2.0).gives([0, 16]).gradients(X=[0, -8]),
    Case(X=[0, -4], factor=0.5).gives([0, nan]).gradients(X=[inf, nan]),
    Case("default factor", X=(3, 4)).on("complex128").via(paddle._C_ops.pow),
    Case(X=(3, 4), factor=1.3 - 0.7j).on("complex128").via(paddle._C_ops.pow),
    by_tensor((3, 4), np.float32([2.3])).on(INEXACT),
    *(by_tensor(shape, np.array([2.3])) for shape in [(), (0, 3)]),
    by_tensor([-9, -2, 1, 7], np.int32(3)).on("int64"),
    Case(X=(2,), factor=1j)
    .via(paddle._C_ops.pow)
    .on("float32")
    .raises(TypeError, "complex number cannot be applied to a float32"),
    *unary_calls("paddle.pow(x, 2)"),
    Call("paddle.pow(x, 0)", x=[0, 2]).and_gradient(differs="where the power is constant"),
    Call("paddle.pow(x, 3)", x=[-2, 0.5]).and_gradient(),
    Call("paddle.pow(x, 0.5)", x=[-4, 4]),
    Call("paddle.pow(int32([4, 9]), 0.5)").gives([2, 3]).within(ulps=4).differs("`pow` truncates"),
    # Paddle hangs on any negative power of an integer, as one case above is enough to show.
    Call("paddle.pow(x, -3)", x=[2, 1, -1]).on("int32").gives([0, 1, -1]).ours_alone(),
    Call("paddle.pow(x, -2)", x=[-2, -1, 1, 2]).on("int64").gives([0, 1, 1, 0]).ours_alone(),
    Call("paddle.pow(x, 0.1)", x=[168])
    .gives([168**0.1])
    .on("float64")
    .within(ulps=4)
    .differs("A number in `+`"),
    reference=lambda X, factor=1: X**factor,
    sampler=bases,
)
