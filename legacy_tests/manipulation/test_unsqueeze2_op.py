import numpy as np

import minigraph as paddle
from legacy_tests.samples import sample, view_call, view_outputs
from minigraph.testing import Call, Case, OpTest, op_cases

M, ONE, TWO = (3, 4), np.int32([1]), np.int64([2])


def unsqueezed(X, AxesTensor=None, AxesTensorList=(), axes=()):
    """The tensor overrides the list, which overrides the attribute."""
    chosen = (AxesTensorList or axes) if AxesTensor is None else AxesTensor
    out = X
    for axis in np.ravel(chosen):
        out = np.expand_dims(out, axis)
    return view_outputs(X, out.shape)


def mistake(axis, error, match):
    return Call(f"x.unsqueeze({axis})", x=(2, 3)).raises(error, match)


TestUnsqueeze2 = op_cases(
    "unsqueeze2",
    paddle.unsqueeze,
    Case(X=M, axes=[1]),
    *(Case(X=M, axes=axes) for axes in ([], [0], [2], [-1], [-3], [1, 2], [0, -2], [0, 3, 3])),
    Case("one axis after another", X=M, axes=[2, 0]),
    Case("unordered and repeated", X=(10, 2, 5), axes=[3, 1, 1]).onnx(),
    Case(X=(), axes=[-1]).onnx(),
    *(Case(X=(), axes=axes) for axes in ([], [0, 1])),
    Case("zero size", X=(2, 0), axes=[1, -1]),
    Case("nine axes", X=(2, 1, 1, 1, 1, 1, 3), axes=[1, 1]),
    # The axes as a tensor, or as a list of them.
    Case(X=(10, 2, 5), AxesTensor=np.int32([3, 1, 1])).onnx(False),
    Case(X=M, AxesTensor=np.int64([-1, 0])),
    Case(X=M, AxesTensor=np.int64(1)),
    Case(X=(), AxesTensor=np.int32([0])),
    Case(X=(2, 0), AxesTensor=np.int64([1])),
    Case(X=(10, 2, 5), AxesTensorList=[np.int32([3]), ONE, ONE]),
    Case(X=M, AxesTensorList=[np.int64([-1]), np.int64([0])]),
    Case(X=M, AxesTensorList=[np.int32(2), np.int32(0)]),
    Case(X=(), AxesTensorList=[np.int32([0])]),
    Case(X=(2, 0), AxesTensorList=[np.int64([1])]),
    Case("the list overrides the attribute", X=M, AxesTensorList=[ONE], axes=[0]),
    Case("the tensor overrides both", X=M, AxesTensor=TWO, AxesTensorList=[ONE], axes=[0]),
    # The API, which real Paddle runs too.
    view_call("paddle.unsqueeze(x, 1)", M, (3, 1, 4)),
    view_call("paddle.unsqueeze(x, np.int64(2))", M, (3, 4, 1), "a NumPy integer as its axis"),
    view_call("paddle.unsqueeze(x, -1)", M, (3, 4, 1)),
    view_call("paddle.unsqueeze(x, [2, 0])", M, (1, 3, 4, 1)),
    view_call("paddle.unsqueeze(x, [1, 1])", M, (3, 1, 1, 4)),
    view_call("paddle.unsqueeze(x, (-1, -3))", M, (3, 1, 4, 1)),
    view_call("paddle.unsqueeze(x, [])", M, M),
    view_call("paddle.unsqueeze(x, 0)", (), (1,)),
    view_call("paddle.unsqueeze(x, 1)", (0, 2), (0, 1, 2)),
    view_call("paddle.unsqueeze(x, int32([2, 0]))", M, (1, 3, 4, 1)),
    view_call("paddle.unsqueeze(x, int64(1))", M, (3, 1, 4)),
    view_call("paddle.unsqueeze(x, [int32([2]), 0])", M, (1, 3, 4, 1)),
    view_call("paddle.unsqueeze(x, [int32([2]), 1, int64(1)])", M, (3, 1, 1, 4, 1)),
    Call("data([3, 4]).unsqueeze([0, 3, -5])").infers([1, 1, 3, 4, 1]),
    Call("data([]).unsqueeze([-1, 1]), data([0, 3]).unsqueeze(1)").infers([1, 1], [0, 1, 3]),
    Call("data([-1, 3, 4]).unsqueeze(1)").infers([-1, 1, 3, 4]),
    Call("data([-1, 3, 4]).unsqueeze(paddle.full([1], 1, 'int32'))").infers([-1, 1, 3, 4]),
    Call("data([-1, 3, 4]).unsqueeze(data([1], 'int32'))").infers([-1, -1, -1, -1]),
    Call("paddle.unsqueeze(np.ones(2), 0)").raises(TypeError, "must be a tensor"),
    mistake("2.1", TypeError, "must be an int, a tensor, or a list"),
    mistake("None", TypeError, "must be an int, a tensor, or a list"),
    mistake("data([1])", TypeError, "float32"),
    mistake("3", ValueError, r"must be in \[-3, 2\]"),
    mistake("[0, -5]", ValueError, r"must be in \[-4, 3\]"),
    mistake("data([-1], 'int64')", ValueError, "1-D with a fixed length"),
    mistake("[data([2], 'int64')]", ValueError, "must have one element"),
    mistake("int64([5])", ValueError, "axis 5 is out of range"),
    reference=unsqueezed,
)


class TestUnsqueeze2InPaddleSForm(OpTest):
    op_type = "unsqueeze2"
    python_api = paddle.unsqueeze

    def test_xshape_may_go_unchecked(self):
        x = sample(M)
        self.inputs, self.attrs = {"X": x}, {"axes": [1]}
        self.outputs = {"Out": x[:, None], "XShape": x}
        self.check_output(no_check_set=["XShape"])
        self.check_grad(["X"], "Out")
