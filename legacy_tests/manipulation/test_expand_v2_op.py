import numpy as np

import minigraph as paddle
from legacy_tests.samples import HALVES, swamped_ones
from minigraph.testing import Call, Case, op_cases


def overridden(label, **slots):
    return Case(label, X=(1, 2), shape=[-2, 2], **slots).means(repeats=(3, 1))


TestExpandV2 = op_cases(
    "expand_v2",
    paddle.expand,
    Case("added, kept and stretched", X=(3, 1), shape=[2, -1, 4]).means(repeats=(2, 1, 4)).onnx(),
    Case("unchanged", X=(2, 3), shape=[2, 3]).means(repeats=(1, 1)),
    Case("from 0-D", X=(), shape=[3]).means(repeats=(3,)),
    Case("0-D", X=(), shape=[]).means(repeats=()),
    Case("from nothing", X=(0, 1), shape=[-1, 2]).means(repeats=(1, 2)),
    Case("to nothing", X=(1, 2), shape=[0, 2]).means(repeats=(0, 1)),
    overridden("list", expand_shapes_tensor=[np.int32([3]), np.int64(-1)]),
    overridden(
        "tensor first", Shape=np.int32([3, -1]), expand_shapes_tensor=[np.int32([4]), np.int64(2)]
    ).onnx(),
    Case("gradient adds in float32", X=(1, 2), shape=[6, 2])
    .means(repeats=(6, 1))
    .on(HALVES)
    .gradients(lambda dtype: np.stack([swamped_ones(4, dtype)] * 2, 1), X=[[4, 4]]),
    Call("paddle.expand(x, [2, -1, 3])", x=(1, 2, 1)).and_gradient(),
    Call("paddle.expand(x, [3])", x=()).and_gradient(),
    Call("paddle.expand(x, [2, 3])", x=(2, 3)).and_gradient(),
    Call("paddle.expand(x, [int32([2]), 3, 4])", x=(3, 4)).and_gradient(),
    Call("paddle.expand(x, [0, 3])", x=(3,)).differs("`expand` takes a size of 0"),
    Call("data([-1, 8, -1, 6]).expand([2, 3, int32([8]), -1, 6])").infers([2, 3, 8, -1, 6]),
    Call("data([3, 4]).expand([6, 4])").raises(ValueError, "only a size of 1"),
    Call("data([3, 4]).expand([4])").raises(ValueError, "fewer dimensions"),
    Call("data([3, 4]).expand([-1, 3, 4])").raises(ValueError, "keeps a dimension"),
    reference=lambda X, repeats: np.tile(X, repeats),
)
