"""bmm, mv, dot and addmm."""

import numpy as np

import minigraph as paddle
from legacy_tests.samples import nan
from minigraph.testing import Call, Case, op_cases

TestBmm = op_cases(
    "bmm",
    paddle.bmm,
    Case(X=(2, 3, 4), Y=(2, 4, 5)).onnx(),
    Case(X=(2, 2, 2), Y=(2, 2, 2)),
    Case(X=(0, 2, 3), Y=(0, 3, 2)),
    Call("api(x, y)", x=(1, 1, 0), y=(1, 0, 1)).gives([[[0]]]),  # Paddle leaves it uninitialised
    Case(X=(1, 2, 2), Y=(2, 2, 2)).raises(ValueError, "batches differ in size: 1 and 2"),
    Case(X=(2, 2), Y=(2, 2, 2)).raises(ValueError, "must be 3-D and 3-D"),
    Call("x.bmm(y)", x=(2, 1, 2), y=(2, 2, 1)).gives([[[5]], [[25]]]).and_gradient(),
    Call("x.bmm(y)", x=(1, 1, 2), y=(2, 2, 1)).raises(ValueError, "batches differ").open_sizes(),
    Call("data([-1, 3, -1]).bmm(data([2, 4, -1]))").infers([2, 3, -1]),
    reference=lambda X, Y: np.einsum("bij,bjk->bik", X, Y),
)

TestMv = op_cases(
    "mv",
    paddle.mv,
    Case(X=(2, 3), Vec=(3,)).onnx(),
    Case(X=(2, 2), Vec=(2,)),
    Case(X=(2, 3), Vec=(2,)).raises(ValueError, "inner sizes differ"),
    Case(X=(2, 3), Vec=(3, 1)).raises(ValueError, "must be 2-D and 1-D"),
    Call("x.mv(y)", x=(2, 2), y=(2,)).gives([5, 11]).and_gradient(),
    reference=lambda X, Vec: (X * Vec).sum(1),
)

TestDot = op_cases(
    "dot",
    paddle.dot,
    Case(X=(3, 3), Y=(3, 3)).onnx(),
    Case(X=(4,), Y=(4,)),
    Case("of nothing", X=(2, 0), Y=(2, 0)),
    Case("stays exact", X=[2**53, 1], Y=[1, 1]).on("int64"),
    Case(X=(2, 3), Y=(1, 3)).raises(ValueError, "shapes must be equal"),
    Case(X=(1, 1, 1), Y=(1, 1, 1)).raises(ValueError, "must be 1-D or 2-D"),
    Call("x.dot(y)", x=(3,), y=(3,)).gives(14).and_gradient(),
    Call("x.dot(y)", x=(3,), y=(1,)).raises(ValueError, "shapes must be equal").open_sizes(),
    reference=lambda X, Y: np.einsum("...i,...i", X, Y),
)

FACTORS = {"X": (2, 3), "Y": (3, 4)}

TestAddmm = op_cases(
    "addmm",
    paddle.addmm,
    Case(Input=(2, 4), **FACTORS, Beta=0.5, Alpha=-2.0).onnx(),
    Case(Input=(4,), **FACTORS).onnx(),
    *(Case(Input=shape, **FACTORS, Beta=3.0) for shape in ((2, 1), (1, 4), (1, 1))),
    Case(Input=(2, 2), X=(2, 2), Y=(2, 2), Alpha=0.1, Beta=0.3),
    Case(Input=(4,), X=(0, 3), Y=(3, 4)),
    Case("beyond its range on the way", Input=[0], X=[[256]], Y=[[512]], Alpha=2.0**-10)
    .gradients([[512]], Input=[512], X=[[256]], Y=[[128]])
    .on("float16"),
    Case("an unread input", Input=[nan], X=[[2]], Y=[[3]], Beta=0.0).gives([[6]]).gradients_of(),
    Case(Input=(2, 4), X=(1, 3), Y=(3, 4)).raises(ValueError, "broadcast to the product's shape"),
    Case(Input=(), **FACTORS).raises(ValueError, "must be 1-D or 2-D"),
    Call("paddle.addmm(x, x, x, 2.0, 0.5)", x=(2, 2)).gives([[5.5, 9], [13.5, 19]]).and_gradient(),
    reference=lambda Input, X, Y, Beta=1, Alpha=1: Beta * Input + Alpha * np.einsum("ij,jk", X, Y),
)
