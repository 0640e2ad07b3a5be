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
