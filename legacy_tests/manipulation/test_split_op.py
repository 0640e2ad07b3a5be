import numpy as np

import minigraph as paddle
from minigraph.testing import Call, Case, OpTest, op_cases

OPEN = "data([-1, 8, -1, 6])"
TENSORS = {"SectionsTensorList": [np.int32([-1]), np.int64(1)], "AxisTensor": np.int32([1])}

TestSplit = op_cases(
    "split",
    paddle.split,
    Case(X=(2, 6, 3), num=3, axis=1).means(cuts=[2, 4]).onnx("static"),
    Case(X=(2, 3), num=1, axis=0).means(cuts=[]),
    Case(X=(8,), num=8, axis=0).means(cuts=8),
    Case(X=(2, 6, 6), sections=[1, 3, 2], axis=1).means(cuts=[1, 4]).onnx(),
    Case(X=(2, 2, 6), sections=[1, -1, 2], axis=-1).means(cuts=[1, 4]).onnx("static"),
    Case(X=(3, 2), sections=[0, 3], axis=0).means(cuts=[0]),
    Case("no rest", X=(3,), sections=[1, -1, 2], axis=0).means(cuts=[1, 1]),
    Case(X=(2, 4), num=2, axis=-1).means(cuts=[2]),
    Case("num first", X=(2,), num=2, SectionsTensorList=[np.int32([2])], axis=0).means(cuts=[1]),
    Case("tensors override", X=(4, 4), sections=[2, 2], **TENSORS).means(cuts=[3], axis=1),
    Case(X=(2, 4), num=2, AxisTensor=np.int64(1)).means(cuts=[2], axis=1),
    Call("paddle.split(x, 3, 1)[1]", x=(2, 6)).and_gradient(),
    Call("paddle.split(x, [1, -1, 2], -1)[1]", x=(2, 6)).and_gradient(),
    Call("paddle.split(x, 1)[0]", x=(2, 3)).and_gradient(),
    Call("paddle.split(x, [int32([1]), -1], 1)[1]", x=(3, 4)).and_gradient(),
    Call("paddle.split(x, [0, -1])[0]", x=(3,)),
    Call("x.split(int64([3]))[0]", x=(3,)).gives([1, 2, 3]).differs("all the sections"),
    Call("x.split(paddle.shape(x))[0]", x=(3,)).gives([1, 2, 3]).differs("all the sections"),
    Call(f"{OPEN}.split([int32([1]), 2, -1], 1)[1]").infers([-1, 2, -1, 6]),
    Call(f"{OPEN}.split([1, -1])[0]").infers([1, 8, -1, 6]),
    Call(f"{OPEN}.split(2, int32([1]))[0]").infers([-1] * 4),
    Call("data([3, 4]).split(2)").raises(ValueError, "3 into 2 equal parts"),
    Call("data([0, 4]).split(2**40)").raises(ValueError, "there must be 1 to"),
    Call("data([3, 4]).split([1, 1])").raises(ValueError, "do not add up"),
    Call("data([3, 4]).split([-1, -1])").raises(ValueError, "only one may be negative"),
    Call("x.split([int64(1), 1])", x=(3, 4)).open_sizes().raises(ValueError, "do not add up"),
    reference=lambda X, cuts, axis: np.split(X, cuts, axis),
)

# Only the legacy op can have both.
TestSplitByNumAndSections = op_cases(
    "split",
    None,
    Case(X=(4,), num=2, sections=[2, 2]),
    Case(X=(4,), num=1, sections=[2, 2]).raises(ValueError, "not 1 equal parts"),
    Case(X=(4,), num=2, sections=[1, 3]).raises(ValueError, "not 2 equal parts"),
    reference=lambda X, num: np.split(X, num),
)


class TestUnusedPart(OpTest):
    op_type = "split"
    python_api = paddle.split

    def test_gradient(self):
        x = np.random.rand(2, 3)
        self.inputs, self.attrs = {"X": x}, {"sections": [1, 2], "axis": 1}
        self.outputs = {"Out": [("y0", x[:, :1]), ("y1", x[:, 1:])]}
        self.check_grad(["X"], "y1")
