import numpy as np

import minigraph as paddle
from minigraph.testing import Call, Case, op_cases

TestShape = op_cases(
    "shape",
    paddle._C_ops.shape,
    Case(Input=(2, 3, 4)).onnx(),
    *(Case(Input=shape) for shape in [(), (5,), (2, 0, 3)]),
    Case(Input=(1, 2)).on("complex64").onnx(False),
    *(
        Call("paddle.shape(x)", x=shape).gives(np.int64(shape)).open_sizes().differs("`shape` is")
        for shape in [(2, 3), (), (0, 3)]
    ),
    Call("paddle.zeros(paddle.shape(data([-1, 3])))").infers([-1, 3]),
    reference=lambda Input: np.int32(Input.shape),
)

TestSize = op_cases(
    "size",
    paddle.numel,
    Case(Input=(2, 3, 4)).onnx(),
    Case(Input=()),
    Case(Input=(2, 0)),
    Call("x.numel()", x=(2, 3)).gives(np.int64(6)).open_sizes(),
    Call("paddle.zeros([data([2, 3]).numel(), data([-1, 3]).numel()])").infers([6, -1]),
    reference=lambda Input: np.int64(len(Input.ravel())),
)
