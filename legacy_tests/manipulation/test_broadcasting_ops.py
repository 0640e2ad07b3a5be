import numpy as np

import minigraph as paddle
from minigraph.testing import Call, Case, op_cases

TestMeshgrid = op_cases(
    "meshgrid",
    paddle.meshgrid,
    Case(X=[(2,), (3,)]).onnx(),
    Case("three", X=[(3,), (1,), (2,)]),
    Case("a 0-D one", X=[(), (3,)]),
    Case("one", X=[(3,)]),
    Case("zero size", X=[(0,), (2,)]),
    Case(X=[(2, 2), (3,)]).raises(ValueError, "0-D or 1-D"),
    Call("paddle.meshgrid(x, y)[1]", x=(2,), y=(3,)).and_gradient(),
    Call("paddle.meshgrid([x, y], indexing='xy')[0]", x=(2,), y=(3,))
    .gives([[1, 2]] * 3)
    .differs("heeds `indexing`"),
    Call("paddle.meshgrid(data([-1]), data([3]))[0]").infers([-1, 3]),
    Call("paddle.meshgrid(float32([1]), int32([1]))").raises(TypeError, "one dtype"),
    Call("paddle.meshgrid(data([2]), indexing='ji')").raises(ValueError, "'ij' or 'xy'"),
    reference=lambda X: list(np.meshgrid(*X, indexing="ij")),
)


def tiled_alike(X):
    shape = sum(np.zeros(x.shape) for x in X).shape
    return [np.full(shape, x) for x in X]


TestBroadcastTensors = op_cases(
    "broadcast_tensors",
    paddle.broadcast_tensors,
    Case(X=[(2, 1), (1, 3)]).onnx(),
    Case("three ranks", X=[(3,), (2, 2, 1), (2, 1)]),
    Case("a 0-D one", X=[(), (2, 3)]),
    Case("eight, all 0-D", X=[()] * 8),
    Case("one", X=[(2, 3)]),
    Case("six axes", X=[(1, 1, 1, 1, 1, 2), (2, 1)]),
    Case("zero size", X=[(0, 1), (1, 2)]),
    Case(X=[(2,), (3,)]).raises(ValueError, "do not broadcast"),
    Call("paddle.broadcast_tensors([x, y])[0]", x=(2, 1), y=(3,)).and_gradient(),
    Call("paddle.broadcast_tensors([data([-1, 1]), data([-1, 3])])[0]").infers([-1, 3]),
    reference=tiled_alike,
)


TestExpandAsV2 = op_cases(
    "expand_as_v2",
    paddle._C_ops.expand_as,
    Case(X=(3, 1), Y=(2, 3, 4), target_shape=[-1, 3, 4]).gradients_of("X").onnx(),
    Case("nothing is open", X=(1, 2), Y=(3, 2), target_shape=[3, 2]).gradients_of("X"),
    Case("y of another dtype", X=(2,), Y=np.int32([[1, 2]] * 3), target_shape=[-1, 2]),
    Case("no y", X=(2, 1), target_shape=[2, 3]),
    Case("0-D", X=(), Y=np.int32(1), target_shape=[]),
    Case("y first", X=(1,), Y=np.int32([1, 2, 3]), target_shape=[2]),
    Case("zero size", X=(1, 2), Y=np.ones((0, 2), "int32"), target_shape=[-1, 2]),
    Case("y alone", X=(1,), Y=np.int32([1, 2]), target_shape=[]),
    Case("from nothing", X=(0, 1), Y=np.ones((0, 2), "int32"), target_shape=[0, 2]),
    Case(X=(2,), target_shape=[-1]).raises(ValueError, "without y"),
    Case(X=(2,), target_shape=[3]).raises(ValueError, "only a size of 1"),
    Call("x.expand_as(y.detach())", x=(2, 1), y=(2, 3)).open_sizes(),
    Call("paddle.expand_as(data([1, 3]), data([2, -1, 3]))").infers([2, -1, 3]),
    reference=lambda X, target_shape, Y=None: (
        X * np.ones(target_shape if Y is None else Y.shape, X.dtype)
    ),
)

TestExpand = op_cases(
    "expand",
    None,
    Case(X=(2, 3), expand_times=[3, 2]).onnx(),
    Case("tensor", X=(2, 1), ExpandTimes=np.int32([1, 3])).means(expand_times=[1, 3]),
    Case(
        "list", X=(2, 1), expand_times_tensor=[np.int32([2]), np.int32([3])], expand_times=[-1, -1]
    ).means(expand_times=[2, 3]),
    Case("int64", X=(2,), ExpandTimes=np.int64([2])).means(expand_times=[2]),
    Case("a decoy", X=(2,), ExpandTimes=np.int32([2]), expand_times=[0]).means(expand_times=[2]),
    Case("0-D", X=1.5, expand_times=[]).gives(1.5),
    Case("zero size", X=(0, 2), expand_times=[1, 2]),
    Case(X=(2, 3), expand_times=[2]).raises(ValueError, "a count for each of 2 axes"),
    reference=lambda X, expand_times: np.kron(np.ones(expand_times, X.dtype), X),
)
