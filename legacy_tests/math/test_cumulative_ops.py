"""cumsum and cumprod."""

import numpy as np

import minigraph as paddle
from legacy_tests.samples import HALVES, inf, nan, swamped_ones
from minigraph.testing import Call, Case, op_cases

CUBE = (2, 3, 4)


def running(function, x, axis, exclusive, reverse):
    lanes = np.moveaxis(np.atleast_1d(x), axis, 0)
    out = np.empty_like(lanes)
    for n in range(len(lanes)):
        out[n] = function(lanes[n + exclusive :] if reverse else lanes[: n + 1 - exclusive], 0)
    return np.moveaxis(out, 0, axis).reshape(x.shape)


def sums(X, axis=-1, flatten=False, exclusive=False, reverse=False):
    return running(np.sum, X.ravel() if flatten else X, np.ravel(axis)[0], exclusive, reverse)


TestCumsum = op_cases(
    "cumsum",
    paddle._C_ops.cumsum,
    Case(X=(2, 3)).onnx(),
    Case(X=CUBE, axis=0, exclusive=True),
    Case(X=CUBE, axis=-2, reverse=True),
    Case(X=(3, 2), flatten=True, exclusive=True, reverse=True).onnx(),
    Case(X=(3, 3), axis=np.array([0])),
    Case("0-D", X=(), axis=0),
    Case("0-D", X=(), flatten=True),
    Case("one element", X=(1,), exclusive=True),
    Case(X=(2, 0)),
    Case("an infinity is not taken off again", X=[1, inf, 2, nan], exclusive=True).gradients_of(),
    Case("stays exact", X=[2**53, 1]).on("int64"),
    Case("accumulates in float32", X=lambda dtype: swamped_ones(3, dtype)).on(HALVES),
    Case(X=(2, 3), axis=1, flatten=True).raises(ValueError, "axis 1 is out of range"),
    Call("paddle.cumsum(x)", x=(2, 2)).gives([1, 3, 6, 10]).and_gradient().open_sizes(),
    Call("x.cumsum(0, 'float64')", x=(2, 2)).gives(np.float64([[1, 2], [4, 6]])),
    Call("paddle.cumsum(int32([3, 4]))").gives(np.int64([3, 7])).differs("makes int64 of narrower"),
    Call("data([-1, 3]).cumsum(), data([-1, 3]).cumsum(1)").infers([-1], [-1, 3]),
    reference=sums,
)

TestCumprod = op_cases(
    "cumprod",
    paddle._C_ops.cumprod,
    Case(X=(2, 5), dim=1),
    Case(X=CUBE, dim=0),
    Case(X=(2, 4, 2), dim=-2, exclusive=True),
    Case(X=(3, 2), dim=0, reverse=True),
    Case(X=(6,), dim=0, exclusive=True, reverse=True),
    Case("zeros", X=[[2, 0, 3, 4], [0, 2, 0, 3]], dim=-1),
    Case("0-D", X=(), dim=0),
    Case(X=(2, 0), dim=1),
    Case("stays exact", X=[2**53 + 1, 3], dim=0).on("int64"),
    Case(X=(2,), dim=1).raises(ValueError, "axis 1 is out of range"),
    Call("paddle.cumprod(x, 0, dtype='float64')", x=(3,)).gives(np.float64([1, 2, 6])),
    Call("x.cumprod()", x=(2, 2)).gives([1, 2, 6, 24]).open_sizes().ours_alone(),
    reference=lambda X, dim, exclusive=False, reverse=False: running(
        np.prod, X, dim, exclusive, reverse
    ),
)
