"""The lerp op."""

import minigraph as paddle
from minigraph.testing import Call, Case, op_cases

TestLerp = op_cases(
    "lerp",
    paddle.lerp,
    Case(X=(2, 3), Y=(2, 3), Weight=(2, 3)).gradients_of("X", "Y"),
    Case("all broadcast", X=(2, 1), Y=(3,), Weight=(2, 1, 1)).gradients_of("X", "Y").onnx(),
    Case("the weight's gradient", X=(2, 1), Y=(3,), Weight=(1, 3)),
    Case("0-D", X=(), Y=(), Weight=()).gradients_of("X", "Y"),
    Case("one weight", X=(2,), Y=(2,), Weight=()),
    Case("empty", X=(0, 3), Y=(0, 1), Weight=(0, 3)),
    Case(X=(2,), Y=(3,), Weight=()).raises(ValueError, "broadcast"),
    Call("x.lerp(y, 0.25)", x=[1, 2], y=[5, 0])
    .gives([2, 1.5])
    .and_gradient([0.75, 1.5], [0.25, 0.5]),
    Call("paddle.lerp(x, x, float64([1]))", x=[1]).raises(TypeError, "one dtype"),
    reference=lambda X, Y, Weight: (1 - Weight) * X + Weight * Y,
)
