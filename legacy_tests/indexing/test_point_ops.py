import numpy as np

import minigraph as paddle
from minigraph.testing import Call, Case, op_cases

POINTS = np.int64([[1, 2], [0, 0], [1, 2], [1, 0], [1, 2]])
WHOLE, NONE = np.ones((2, 0), "int64"), np.ones((0, 1), "int64")


def gathered(X, Index):
    out = np.empty(Index.shape[:-1] + X.shape[Index.shape[-1] :], X.dtype)
    for at in np.ndindex(Index.shape[:-1]):
        out[at] = X[*Index[at]]
    return out


def pick(label, shape, index):
    return Case(label, X=shape, Index=index).fixed_sizes()


TestGatherNd = op_cases(
    "gather_nd",
    paddle.gather_nd,
    pick("rows, some repeated", (2, 3, 2), POINTS).onnx(),
    pick("elements, from the end", (2, 3), np.int32([[[-1, -3]], [[0, -1]], [[1, 0]]])).onnx(),
    pick("one position, from the end", (3, 2), np.int64([[-1], [0]])),
    pick("one point", (2, 3, 4), np.int64([1, 2, 1])),
    pick("points without positions", (2, 3), WHOLE),
    pick("no points", (2, 3), NONE),
    pick("empty rows", (2, 3, 0), POINTS),
    pick("gradient adds in float32", (1,), np.zeros((4, 1), "int64"))
    .on("float16")
    .gradients([4096, 1, -4096, 1], X=[2]),
    pick("beyond one axis", (2, 3), np.int64([[0, 3]])).raises(ValueError, "3 is out of range"),
    pick("too many positions", (2,), POINTS).raises(ValueError, "at most x's rank of 1"),
    pick("float index", (2,), np.float32([[1]])).raises(TypeError, "index is float32"),
    Call("x.gather_nd(int64([[1], [1]]))", x=(2, 2)).gives([[3, 4], [3, 4]]).and_gradient(),
    Call("data([-1, 4, -1]).gather_nd(data([-1, 5, 2], 'int32'))").infers([-1, 5, -1]),
    Call("data([3]).gather_nd(data([1, -1], 'int32'))").raises(ValueError, "must be fixed"),
    reference=gathered,
)


def added(X, Index, Updates):
    out = X.copy()
    for at in np.ndindex(Index.shape[:-1]):
        out[*Index[at]] += Updates[at]
    return out


def add(label, shape, index, updates):
    return Case(label, X=shape, Index=index, Updates=updates).fixed_sizes()


TestScatterNdAdd = op_cases(
    "scatter_nd_add",
    paddle.scatter_nd_add,
    add("rows, some repeated", (2, 3, 2), POINTS, (5, 2)).onnx(),
    add("elements, from the end", (2, 3), np.int32([[[-1, -3]], [[0, -1]], [[1, 0]]]), (3, 1)),
    add("one point", (2, 3), np.int64([1, 2]), ()),
    add("points without positions", (3,), WHOLE, (2, 3)),
    add("no points", (2, 3), NONE, (0, 3)),
    add("empty rows", (2, 3, 0), POINTS, (5, 0)),
    add("it adds in float32", [-4096], np.zeros((2, 1), "int64"), [4096, 1]).on("float16"),
    add("too few updates", (2, 3), POINTS, (4,)).raises(ValueError, r"the shape \[5\]"),
    Call("paddle.scatter_nd(int64([[2], [0], [2]]), x, [4])", x=(3,))
    .gives([2, 0, 4, 0])
    .and_gradient(),
    reference=added,
)
