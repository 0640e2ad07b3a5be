import numpy as np

import minigraph as paddle
from legacy_tests.samples import view_call, view_outputs
from minigraph.testing import Call, Case, op_cases

X = (1, 3, 1, 4, 1)

TestSqueeze2 = op_cases(
    "squeeze2",
    paddle.squeeze,
    Case(X=(1, 3, 1, 4), axes=[2]).means(shape=(1, 3, 4)),
    Case("every axis of size 1 by default", X=X).means(shape=(3, 4)).fixed_sizes(),
    Case(X=X, axes=[]).means(shape=(3, 4)).fixed_sizes().onnx("static"),
    Case(X=X, axes=[-1]).means(shape=(1, 3, 1, 4)).onnx(),
    Case("unordered", X=X, axes=[4, 0]).means(shape=(3, 1, 4)),
    Case("repeated", X=X, axes=[2, -3]).means(shape=(1, 3, 4, 1)),
    Case("a longer axis stays", X=X, axes=[0, 1]).means(shape=(3, 1, 4, 1)).fixed_sizes(),
    Case(X=X, axes=np.int32([-1, 0])).means(shape=(3, 1, 4)),
    Case(X=X, axes=np.array(2)).means(shape=(1, 3, 4, 1)),
    Case(X=X, axes=[np.int32([2]), 0]).means(shape=(3, 4, 1)),
    *(Case(X=(), axes=axes).means(shape=()) for axes in ([], [-1])),
    Case(X=(1, 1), axes=[]).means(shape=()).fixed_sizes(),
    Case("zero size", X=(1, 0, 1), axes=[0, 1]).means(shape=(0, 1)).fixed_sizes(),
    view_call("paddle.squeeze(x)", (1, 3, 1), (3,)),
    view_call("paddle.squeeze(x, -1)", (1, 3, 1), (1, 3)),
    view_call("paddle.squeeze(x, [0, 1])", (1, 3, 1), (3, 1)),
    view_call("paddle.squeeze(x, [0, 0])", (1, 1, 3), (1, 3)),
    view_call("paddle.squeeze(x)", (1, 1), ()),
    view_call("paddle.squeeze(x, 0)", (), ()),
    view_call("paddle.squeeze(x)", (1, 0), (0,)),
    view_call("paddle.squeeze(x, int32([2]))", (3, 4, 1), (3, 4)),
    view_call("paddle.squeeze(x, [0, int64([3])])", (1, 1, 3, 1), (1, 3)),
    Call("data([-1, 3, 4]).squeeze(0)").infers([3, 4]),
    Call("data([2, 3]).squeeze(2)").raises(ValueError, "out of range"),
    reference=view_outputs,
)
