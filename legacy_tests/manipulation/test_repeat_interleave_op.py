import numpy as np

import minigraph as paddle
from legacy_tests.control.flow_cases import Composite
from legacy_tests.samples import HALVES, sample, swamped_ones
from minigraph.testing import Call, Case, OpTest, op_cases


def repeated(X, Repeats=0, RepeatsTensor=None, dim=0):
    counts = [Repeats] * X.shape[dim] if RepeatsTensor is None else RepeatsTensor
    return X.take(np.int64([at for at, count in enumerate(counts) for _ in range(count)]), dim)


def swamped(label, **repeats):
    case = Case(f"{label} adds in float32", X=(1,), **repeats).on(HALVES)
    return case.gradients(lambda dtype: swamped_ones(4, dtype), X=[4])


TestRepeatInterleave = op_cases(
    "repeat_interleave",
    lambda x, repeats, axis=0: paddle.repeat_interleave(x, repeats, axis),
    Case(X=(2, 3, 2), Repeats=2, dim=1).onnx(),
    Case(X=(2, 3), Repeats=3, dim=-1),
    Case("once", X=(2, 3), Repeats=1),
    Case("a count each", X=(2, 3, 2), RepeatsTensor=np.int32([3, 0, 2]), dim=-2).onnx(),
    Case("tensor first", X=(2, 3), RepeatsTensor=np.int64([1, 2]), Repeats=3),
    Case("none of any", X=(2, 3), RepeatsTensor=np.int64([0, 0])),
    Case("zero size", X=(0, 2), Repeats=2),
    Case("zero size, a count each", X=(2, 0), RepeatsTensor=np.int64([1, 2])),
    swamped("a number", Repeats=6),
    Case(X=(2,), Repeats=0).raises(ValueError, "must be positive"),
    Case(X=(), Repeats=2).raises(ValueError, "has no axis"),
    Case(X=(2,), RepeatsTensor=np.int32([2])).raises(ValueError, r"must have the shape \[2\]"),
    Case(X=(2,), RepeatsTensor=np.int32([2, -1])).raises(ValueError, "one is -1"),
    Call("x.repeat_interleave(2)", x=(2, 2)).and_gradient(),
    Call("x.repeat_interleave(int32([2, 1]), 1)", x=(2, 2)).and_gradient(),
    Call("x.repeat_interleave(int64(2), 0)", x=(1, 2)),
    Call("x.repeat_interleave(int64([2, 1]), output_size=3)", x=(2,))
    .gives([1, 1, 2])
    .differs("takes `output_size`"),
    Call("data([-1]).repeat_interleave(2, output_size=4)").infers([4]),
    Call("data([2]).repeat_interleave(float32([1, 1]))").raises(TypeError, "repeats is float32"),
    reference=repeated,
)


class TestOutputSize(Composite, OpTest):
    op_type = "repeat_interleave"

    def test_it_fixes_an_open_size(self):
        def function(x, counts):
            first = x[: counts[1]].repeat_interleave(2, output_size=2)
            each = x.repeat_interleave(counts, output_size=3)
            assert (list(first.shape), list(each.shape)) == ([2], [3])
            return first, each

        x = sample(2)
        inputs = {"X": x, "RepeatsTensor": np.int64([2, 1])}
        self.check(function, inputs, {"A": x[[0, 0]], "B": x[[0, 0, 1]]}, "X")
