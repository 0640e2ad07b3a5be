import numpy as np

import minigraph as paddle
from minigraph.testing import Call, Case, op_cases

TWO, THREE = np.int32([2]), np.int64(3)

TestTile = op_cases(
    "tile",
    paddle.tile,
    Case(X=(2, 3), repeat_times=[3, 2]).onnx(),
    Case("more counts than axes", X=(3,), repeat_times=[2, 1, 2]).onnx(),
    Case("fewer counts than axes", X=(2, 3), repeat_times=[2]).onnx(),
    Case(X=(), repeat_times=[]),
    Case(X=(2, 0), repeat_times=[2, 2]),
    Case(X=(2, 3), repeat_times=[0, 2]),
    Case(X=(2, 3), RepeatTimes=np.int32([1, 2]), repeat_times_tensor=[THREE], repeat_times=[-1])
    .means(repeat_times=[1, 2])
    .onnx(False),
    Case(X=(2, 3), repeat_times_tensor=[TWO, THREE], repeat_times=[-1, -1]).means(
        repeat_times=[2, 3]
    ),
    Case(X=(2,), repeat_times=[-1]).raises(ValueError, "cannot be negative"),
    Call("x.tile([2, 1, 2])", x=(2, 3)).and_gradient(),
    Call("paddle.tile(x, [n, 1])", x=(2,), n=TWO).gives([[1, 2], [1, 2]]).and_gradient([4, 6]),
    Call("data([-1, 3, 2]).tile([data([], 'int32'), 2])").infers([-1, -1, 4]),
    reference=lambda X, repeat_times: np.tile(X, repeat_times),
)
