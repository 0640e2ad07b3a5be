import numpy as np

import minigraph as paddle
from minigraph.testing import Call, Case, op_cases

OPEN = "data([-1, 8, -1, 6])"

TestConcat = op_cases(
    "concat",
    paddle.concat,
    Case("middle axis", X=[(2, 1, 3), (2, 3, 3), (2, 2, 3)], axis=1),
    Case("negative axis", X=[(2, 2, 1), (2, 2, 2)], axis=-1).onnx(),
    Case("one part", X=[(2, 3)], axis=0),
    Case("eight parts", X=[(1,)] * 8, axis=0),
    Case("zero size", X=[(0, 2), (0, 1)], axis=1),
    Case("an empty part", X=[(0,), (3,)], axis=0),
    Case(X=[(2, 1), (2, 3)], AxisTensor=np.int32([-1]), axis=0).means(axis=1).onnx(False),
    Call("paddle.concat([x, 2 * x])", x=(2, 3)).and_gradient(),
    Call("paddle.concat([x[:, 1:], x], -1)", x=(2, 3)).and_gradient(),
    Call("paddle.concat([x], 1)", x=(2, 3)).and_gradient(),
    Call("paddle.concat([x, 2 * x], int32([1]))", x=(3, 4)).and_gradient(),
    Call(f"paddle.concat([{OPEN}, data([2, 1, -1, 6])], 1)").infers([2, 9, -1, 6]),
    Call(f"paddle.concat([{OPEN}] * 2)").infers([-1, 8, -1, 6]),
    Call("paddle.concat([data([3, 4]), data([2, 4])], 1)").raises(ValueError, r"3, 4\], \[2, 4"),
    Call("paddle.concat([data([])])").raises(ValueError, "0-D"),
    Call("paddle.concat([data([3, 4])], data([]))").raises(TypeError, "for axis is float32"),
    Call("paddle.stack(data([3, 4]))").raises(TypeError, "list of tensors or a tensor array"),
    Call("paddle.concat([x, x[int64(1):]], 1)", x=(3, 4))
    .open_sizes()
    .raises(ValueError, "may differ only along the axis"),
    reference=lambda X, axis: np.concatenate(X, axis),
)
