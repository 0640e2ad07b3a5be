import numpy as np

from legacy_tests.nn.window_samples import fixed, refused
from legacy_tests.samples import index_tensor
from minigraph import _C_ops
from minigraph.testing import Call, Case, op_cases


def unpooled(X, Indices, output_size, **window):
    out = np.zeros((*X.shape[:2], *output_size), X.dtype)
    for at in np.ndindex(X.shape):
        out[*at[:2], *np.unravel_index(Indices[at], output_size)] = X[at]
    return out


def unpool(label, indices, output_size, dtype="int32", **attrs):
    indices = np.array(indices, dtype)
    window = {"ksize": [2] * (indices.ndim - 2), "output_size": output_size}
    return Case(label, X=indices.shape, Indices=indices, **window | attrs)


def undone(count, pooling, unpooling, *shape):
    source = (
        f"F.max_unpool{count}d(*F.max_pool{count}d(x, {pooling}, return_mask=True), {unpooling})"
    )
    return Call(source, x=fixed(*shape))


FOUR = [[[[5, 2]], [[0, 7]]], [[[4, 9]], [[1, 3]]]]
MASK = "data([1, 2, 4, 4], 'int32')"

TestUnpool = op_cases(
    "unpool",
    _C_ops.unpool,
    unpool("each channel counts from 0", FOUR, [2, 5]).onnx(),
    unpool("the window is not read", FOUR, [5, 2], "int64", strides=[3, 1], paddings=[1, 0]),
    unpool("size as a tensor", FOUR, index_tensor([3, 4])),
    unpool("the last wins", [[[[1, 0, 1]]]], [1, 2]),
    unpool("empty batch", np.zeros((0, 2, 1, 1)), [2, 2]),
    unpool("beyond the end", FOUR, [3, 3]).raises(ValueError, "index 9 is out of range"),
    unpool("negative", [[[[-1]]]], [2, 2]).raises(ValueError, "index -1 is out of range"),
    unpool("no window", FOUR, [2, 5], ksize=[]).raises(ValueError, "ksize must be 2 sizes"),
    unpool("no size", FOUR, [0, 0]).raises(ValueError, "output_size must be 2 positive sizes"),
    unpool("channels last", FOUR, [2, 5], data_format="NHWC").raises(ValueError, "channels first"),
    undone(2, "2", "2", 2, 2, 4, 6).and_gradient(),
    undone(2, "2, 2, 1", "2, 2, 1, output_size=[1, 2, 3, 5]", 1, 2, 3, 5).and_gradient(),
    undone(2, "2", "2, output_size=[int32([4]), 5]", 1, 2, 4, 5),
    undone(1, "2", "2", 2, 2, 6).and_gradient(),
    undone(1, "2, 3", "2, 3, output_size=[1, 2, 6]", 1, 2, 6).differs("a shape of three"),
    Call(
        "F.max_unpool2d(*F.max_pool2d(x, 2, return_mask=True), 2, output_size=paddle.shape(x))",
        x=(1, 1, 2, 3),
    )
    .gives([[[[0, 0, 0], [0, 5, 0]]]])
    .open_sizes()
    .differs("a whole shape in one tensor"),
    refused(f"F.max_unpool2d({{x}}, {MASK}, 2, output_size=[8, 10])", "within 1 of 8"),
    refused(f"F.max_unpool2d(data([1, 2, -1, 4]), {MASK}, 2)", "must be given for the open sizes"),
    refused(f"F.max_unpool2d(data([1, 2, 4, 3]), {MASK}, 2)", "indices must have the shape"),
    refused("F.max_unpool2d({x}, {x}, 2)", "the indices", TypeError),
    reference=unpooled,
)

TestUnpool3D = op_cases(
    "unpool3d",
    _C_ops.unpool3d,
    unpool("each channel counts from 0", np.expand_dims(FOUR, 2), [2, 3, 2]).onnx(),
    unpool("the last wins", [[[[[1, 0, 1]]]]], [1, 1, 2], strides=[3, 1, 2], paddings=[1, 0, 0]),
    unpool("empty batch", np.zeros((0, 2, 1, 1, 1)), [2, 2, 2]),
    unpool("an image", FOUR, [2, 5]).raises(ValueError, "must have 5 dimensions"),
    unpool("channels last", [[[[[0]]]]], [1] * 3, data_format="NDHWC").raises(
        ValueError, "channels first"
    ),
    undone(3, "2", "2", 1, 2, 2, 4, 2).and_gradient(),
    reference=unpooled,
)
