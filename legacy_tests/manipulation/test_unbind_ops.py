import numpy as np

import minigraph as paddle
from legacy_tests.control.flow_cases import Composite
from legacy_tests.samples import sample
from minigraph.testing import Call, Case, OpTest, op_cases


def slices(X, axis=0):
    return [np.asarray(X.take(at, axis)) for at in range(X.shape[axis])]


TestUnbind = op_cases(
    "unbind",
    paddle.unbind,
    Case(X=(2, 3, 4), axis=1).fixed_sizes(),
    Case(X=(2, 3), axis=1).on("int64").fixed_sizes().onnx(),
    Case(X=(3, 2), axis=-1).fixed_sizes(),
    Case("into 0-D tensors", X=(8,)).fixed_sizes(),
    Case("one", X=(1, 2)).fixed_sizes(),
    Case("zero size", X=(2, 0)).fixed_sizes(),
    Case(X=(2, 3), axis=2).raises(ValueError, "out of range"),
    Call("x.unbind(1)[1]", x=(2, 3)).and_gradient(),
    Call("data([-1, 2]).unbind(1)[0]").infers([-1]),
    Call("data([-1, 2]).unbind()").raises(ValueError, "cannot be counted"),
    Call("data([]).unbind()").raises(ValueError, "has no axis"),
    reference=slices,
)

TestUnstack = op_cases(
    "unstack",
    paddle.unstack,
    Case(X=(2, 3, 4), axis=1, num=3).onnx(),
    Case(X=(3, 2), axis=-1, num=2),
    Case("into 0-D tensors", X=(8,), num=8),
    Case("one", X=(1, 2), num=1),
    Case("zero size", X=(2, 0), num=2),
    Case(X=(3, 2), num=2).raises(ValueError, "num is 2, but axis 0 has the size 3"),
    Call("paddle._C_ops.unstack(data([3, 2]))").raises(ValueError, "num must be 3"),
    Call("x.unstack(1)[1]", x=(2, 3)).and_gradient(),
    Call("paddle.unstack(x, 0, 3)", x=(2,)).open_sizes().raises(ValueError, "has the size 2"),
    reference=slices,
)


class TestUnstackAnOpenAxis(Composite, OpTest):
    op_type = "unstack"

    def test_num_counts_the_slices(self):
        x = sample((3, 2))
        inputs, outputs = {"X": x, "N": np.int64([2])}, {"A": x[0], "B": x[1]}
        self.check(lambda x, n: paddle.unstack(x[:n], num=2), inputs, outputs)
