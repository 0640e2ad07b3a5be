import numpy as np

import minigraph as paddle
from minigraph.testing import Call, Case, op_cases


def gathered(X, Index, axis=0):
    before = (slice(None),) * (axis % X.ndim)
    if Index.ndim == 0:
        return X[*before, int(Index)]
    return np.concatenate([X[*before, :0], *(X[*before, i, None] for i in Index.ravel())], axis)


def pick(label, shape, index, axis=0):
    return Case(label, X=shape, Index=np.int64(index), axis=axis, overwrite=False)


def outside(index, match):
    return Call(f"x.gather(int64({index}))", x=(3, 4)).open_sizes().raises(ValueError, match)


TestGather = op_cases(
    "gather",
    paddle.gather,
    pick("repeats of many lengths", (5, 2), [3, 0, 3, 1, 3, 0, 3, 1, 3, 0, 4]),
    Case("middle axis", X=(2, 3, 4), Index=np.int32([2, 0, 2, -1]), axis=1).onnx(),
    pick("negative axis and index", (2, 3, 4), [-1, 3, -4], axis=-1),
    pick("column", (3, 2), [[2], [0]]).onnx(),
    pick("0-D index", (2, 3), 1, axis=1),
    pick("0-D index, middle axis", (1, 2, 2), 1, axis=1),
    pick("negative axis", (2, 3), [1], axis=-1),
    pick("no indices, later axis", (2, 3), [], axis=1),
    pick("0-D result", (3,), 2),
    pick("no indices", (3, 2), []),
    pick("zero size", (0, 2), []),
    pick("zero size, with an index", (0, 2), [1], axis=1),
    Case(X=(3, 3), Index=np.int32([2, 1]), Axis=np.int32([1])).means(axis=1),
    pick("gradient adds in float32", (1,), [0] * 4)
    .on("float16")
    .gradients([4096, 1, -4096, 1], X=[2]),
    Call("paddle.gather(x, int32([2, 0, 2, 2]))", x=(3, 4)).and_gradient(),
    Call("paddle.gather(x, int32(2))", x=(3, 4)).and_gradient(),
    Call("paddle.gather(x, int32([[2], [0]]))", x=(3, 4)).and_gradient(),
    Call("paddle.gather(x, int64([2, 0, 2]), 1)", x=(2, 3)),
    Call("grad(paddle.gather(x, int64([1]), 1))", x=(2, 2)).differs("axis after the first"),
    Call("paddle.gather(x, int64([-1]))", x=(3,)).differs("counts a negative index"),
    Call("paddle.gather(x, int64([3]))", x=(3,)).raises(ValueError).differs("Any other mistake"),
    Call("data([-1, 8, -1, 6]).gather(int64([0, 0]), 2)").infers([-1, 8, 2, 6]),
    Call("data([3, 4]).gather(data([2, 2], 'int64'))").raises(ValueError, "one column"),
    Call("data([]).gather(int64([0, 0]))").raises(ValueError, "0-D"),
    outside([0, 3], r"index 3 is out of range; it must be in \[-3, 2\]"),
    outside([-4], "index -4 is out of range"),
    reference=gathered,
)
