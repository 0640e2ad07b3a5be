import numpy as np

import minigraph as paddle
from minigraph.testing import Call, Case, op_cases

ROWS, COLUMNS = np.int64([1, 0, 1, -1]), np.int32([2, -1, 0, 2])
MASK = np.array([[True, False, False], [False, True, True]])


def with_value(x, indices, value, accumulate=False):
    out, numbers = x.copy().reshape(-1), np.arange(x.size).reshape(x.shape)[*indices]
    for number, each in np.broadcast(numbers, value):
        out[number] = out[number] + each if accumulate else each
    return out.reshape(x.shape)


def put(label, shape, indices, value, **more):
    return Case(label, x=shape, indices=indices, value=value, **more)


TestIndexPut = op_cases(
    "index_put",
    paddle.index_put,
    put("rows", (3, 2), [np.int64([2, 0])], (2, 2)),
    put("the last stays", (2, 3, 2), [ROWS, COLUMNS], (4, 2)).onnx(),
    put("they add up", (2, 3, 2), [ROWS, COLUMNS], (4, 1), accumulate=True).onnx(),
    put("the indices broadcast", (2, 3), [ROWS[:2, None], COLUMNS[2:]], (2,)),
    put("a matrix of rows", (4, 2), [np.int64([[3, 0], [1, 2]])], (2, 1, 2)),
    put("a mask, and one value", (2, 3, 2), [MASK], (1, 1, 1)).onnx(),
    put("a mask and an index", (2, 3, 2), [MASK, ROWS[:3]], (3,)),
    put("a mask of nothing", [[1, 2, 3]], [np.bool_([0]), COLUMNS], (4,)).gives([[1, 2, 3]]),
    put("no indices", (0, 3), [ROWS[:0]], (3,)),
    put("a 0-D value", (3,), [np.int64([2, 0])], ()),
    put("it adds in float32", [-4096], [np.int64([0, 0])], [4096, 1], accumulate=True).on(
        "float16"
    ),
    put("beyond one axis", (2, 2), [ROWS, COLUMNS], ()).raises(ValueError, "2 is out of range"),
    put("too many", (2,), [MASK], ()).raises(ValueError, "indices for 2 axes"),
    put("0-D index", (2,), [np.int64(0)], ()).raises(ValueError, "one is 0-D"),
    put("too few values", (2, 3), [MASK], (2,)).raises(ValueError, r"broadcast to \[3\]"),
    Call("x.index_put((x > 2,), y)", x=(2, 2), y=[7, 8]).gives([[1, 2], [7, 8]]).and_gradient(),
    reference=with_value,
)
