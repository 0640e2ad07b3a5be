import numpy as np

import minigraph as paddle
from legacy_tests.samples import sample
from minigraph.testing import Call, Case, OpTest, op_cases

M = (3, 4)


def stacks(shape, axis, *differs):
    """Each part's gradient is its slab of the weights, which count from 1."""
    weights = np.arange(1, 2 * np.prod(shape) + 1, dtype="float32")
    weights = weights.reshape(np.stack([np.empty(shape)] * 2, axis).shape)
    x, y = np.moveaxis(-weights, axis, 0)
    call = Call(f"paddle.stack((x, y), {axis})", x=x, y=y).gives(-weights).differs(*differs)
    return call.and_gradient(-x, -y, differs=differs)


TestStack = op_cases(
    "stack",
    paddle.stack,
    Case(X=[M, M], axis=1),
    Case("default axis", X=[M, M]).onnx(),
    Case(X=[M, M], axis=-1).onnx(),
    *(Case(X=[M, M], axis=axis) for axis in (2, -3)),
    Case("equal dimensions", X=[(3, 3)] * 3, axis=1),
    Case(X=[(3,)], axis=1),
    Case(X=[()] * 3, axis=-1),
    Case(X=[(3, 0)] * 2, axis=1),
    *(stacks(*row) for row in [((2, 3), 0), ((2, 3), -1), ((), 0), ((0, 2), 1, "Zero-size op")]),
    Call("paddle.stack([x, 2 * x], -1)", x=(2, 3)).and_gradient(),
    Call("paddle.stack([x, 2 * x])", x=()).and_gradient(),
    Call("paddle.stack([x, x.flatten()])", x=(2, 3)).raises(ValueError, "must be equal"),
    reference=lambda X, axis=0: np.stack(X, axis),
)


class TestStackWithNoGradSet(OpTest):
    op_type = "stack"
    python_api = paddle.stack

    def test_gradient_of_one_part(self):
        parts = {f"x{i}": sample((4,)) for i in range(3)}
        self.inputs, self.attrs = {"X": list(parts.items())}, {"axis": 1}
        self.outputs = {"Y": np.stack(list(parts.values()), 1)}
        self.check_grad(["x1"], "Y", no_grad_set={"x0", "x2"})
