import numpy as np

import minigraph as paddle
from minigraph.testing import DTYPE, Call, Case, op_cases

HUGE = 2**31 + 1


def eye(num_rows, num_columns=-1, dtype="float32"):
    columns = range(num_rows if num_columns == -1 else num_columns)
    ones = [[row == column for column in columns] for row in range(num_rows)]
    return np.reshape(ones, (num_rows, len(columns))).astype(dtype)


TestEye = op_cases(
    "eye",
    paddle.eye,
    Case(num_rows=2, num_columns=3, dtype=DTYPE),
    Case("tall", num_rows=3, num_columns=2, dtype=DTYPE).on("int64").onnx(),
    Case("square", num_rows=3),
    Case("a float, as Paddle 3 saves it", num_rows=2.0)
    .means(num_rows=2)
    .via(lambda rows: paddle._C_ops.eye(rows, rows)),
    Case("tensors", num_rows=np.int64([3]), num_columns=np.int32([2])).means(
        num_rows=3, num_columns=2
    ),
    Case("no columns", num_rows=HUGE, num_columns=0).gives(np.empty((HUGE, 0), "float32")),
    Case("no rows", num_rows=0, num_columns=HUGE).gives(np.empty((0, HUGE), "float32")),
    Case("zero size", num_rows=2, num_columns=0),
    Case(num_rows=np.int64([-2])).raises(ValueError, "negative size"),
    Call("paddle.eye(2, dtype='int32')").gives(np.int32([[1, 0], [0, 1]])),
    Call("paddle.eye(2, int32([3]))").infers([2, -1]),
    Call("paddle.eye(2, -1)").raises(TypeError, "an int from 0 up"),
    reference=eye,
)

TestEmpty = op_cases(
    "empty",
    paddle.empty,
    Case(shape=[2, 3], dtype=DTYPE),
    Case("0-D", shape=[]),
    Case("zero size", shape=[0, 2]),
    Case("tensor", ShapeTensor=np.int32([2, 3])).means(shape=[2, 3]),
    Case(shape=[3], dtype=DTYPE).on("int64").onnx(),
    Case("list", ShapeTensorList=[np.int32([2]), np.int32([3])], shape=[-1, -1]).means(
        shape=[2, 3]
    ),
    Call("paddle.empty_like(data([-1, 3]))").infers([-1, 3]),
    Call("paddle.empty_like(x, 'int32')", x=(0, 3)).gives(np.zeros((0, 3), "int32")),
    reference=lambda shape, dtype="float32": np.zeros(shape, dtype),
)
