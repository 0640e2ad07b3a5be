import numpy as np

import minigraph as paddle
from legacy_tests.samples import COMPLEXES, FLOATS, INTEGERS, view_call, view_outputs
from minigraph.testing import Call, Case, op_cases

EMPTY = "Zero-size operands work"
SIZES = [np.int32([4]), np.int64(-1)]
CHAIN = Call("x.unsqueeze([0, 2]).squeeze(0).flatten(1).reshape([3, -1])", x=(2, 3))
CHAIN = CHAIN.gives(lambda x: x.reshape(3, 2))


def overridden(label, result, **slots):
    return Case(label, X=(2, 6), shape=[12], **slots).means(shape=result)


TestReshape2 = op_cases(
    "reshape2",
    paddle.reshape,
    Case(X=(2, 6), shape=[4, 3]),
    Case(X=(2, 6), shape=[3, -1, 2]),
    Case("0 copies a size", X=(2, 3, 4), shape=[4, 0, 2]).means(shape=(4, 3, 2)),
    Case(X=(2, 3, 4), shape=[-1, 0]).means(shape=(8, 3)).onnx(),
    Case(X=(), shape=[1, -1]),
    Case(X=(1, 1), shape=[]),
    Case(X=(), shape=[]),
    Case("0 is a size if x is empty", X=(0, 3), shape=[3, 0]),
    Case(X=(0, 3), shape=[-1, 3]),
    Case("inferred beside a 0", X=(2, 0, 3), shape=[-1, 0]).means(shape=(6, 0)),
    Case("more zeros than x has copy", X=(2, 0, 3), shape=[0, 0, -1]).means(shape=(2, 0, 3)),
    Case("open sizes", X=(2,), shape=[-1, 1]).open_sizes(),
    Case("the attribute need not fit", X=(2,), Shape=np.int32([2, 1]), shape=[1]).means(
        shape=(2, 1)
    ),
    overridden("tensor", (3, 4), Shape=np.int32([3, 4])).onnx(),
    overridden("tensor that copies and infers", (2, 3, 2), Shape=np.int64([0, -1, 2])),
    overridden("list", (4, 3), ShapeTensor=SIZES).onnx(),
    overridden("list before tensor", (4, 3), ShapeTensor=SIZES, Shape=np.int32([3, 4])),
    view_call("paddle.reshape(x, [3, 2])", (2, 3), (3, 2)),
    view_call("paddle.reshape(x, [-1, 2])", (2, 3), (3, 2)),
    view_call("paddle.reshape(x, [0, -1])", (2, 3, 2), (2, 6)),
    view_call("paddle.reshape(x, [])", (1,), ()),
    view_call("paddle.reshape(x, [-1])", (), (1,)),
    view_call("paddle.reshape(x, [3, 0])", (0, 3), (3, 0), EMPTY),
    view_call("paddle.reshape(x, [0, 5])", (2, 0), (0, 5), EMPTY),
    view_call("paddle.reshape(x, [0, -1])", (0, 2, 3), (0, 6), EMPTY),
    view_call("paddle.reshape(x, [0, 2, -1])", (0, 6), (0, 2, 3), EMPTY),
    view_call("paddle.reshape(x, paddle.shape(x))", (2, 3), (2, 3)),
    view_call("paddle.reshape(x, paddle.shape(int32(counting(3, 2))))", (6,), (3, 2)),
    view_call("paddle.reshape(x, int32([6, 2]))", (3, 4), (6, 2)),
    view_call("paddle.reshape(x, [int32([2]), -1])", (3, 4), (2, 6)),
    view_call("x.unsqueeze(0).squeeze(0).reshape([3, 2]).flatten()", (2, 3), (6,)),
    CHAIN.on("bool", INTEGERS, FLOATS).differs("Ops take more dtypes", "CPU computes in float16"),
    CHAIN.on(COMPLEXES).differs("`flatten` takes complex numbers"),
    Call("data([-1, 3, 4]).reshape([0, -1])").infers([-1, 12]),
    Call("data([-1, 3, 4]).reshape([2, -1])").infers([2, -1]),
    Call("data([2, 3]).reshape([4, 2])").raises(ValueError, "cannot reshape"),
    Call("data([2, 3]).reshape([4, -1])").raises(ValueError, "cannot reshape"),
    Call("data([2, 3]).reshape([-1, -1])").raises(ValueError, "only one size"),
    Call("data([2, 3]).reshape([-2, 3])").raises(ValueError, "it must be -1"),
    Call("data([2, 3]).reshape([2, 3, 0])").raises(ValueError, "no dimension to copy"),
    Call("x.reshape(int64([4, 2]))", x=(2, 3)).raises(ValueError, r"reshape \[2, 3\] to \[4, 2\]"),
    reference=view_outputs,
)
