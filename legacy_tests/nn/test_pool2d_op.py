"""A case gives its output's size, and `meant` what SAME comes to."""

import itertools
import math

import numpy as np

from legacy_tests.nn.window_samples import fixed, from_layout, margins, refused, to_layout
from legacy_tests.samples import FLOATS, index_tensor, inf, nan
from minigraph import _C_ops
from minigraph.testing import Call, Case, op_cases

LAST, SAME = {"data_format": "NHWC"}, {"padding_algorithm": "SAME"}
PADDED, COUNTED = {"strides": [2, 1], "paddings": [1, 1]}, {"exclusive": False}
HALVING = {"strides": [2, 2]}
ROUNDED_UP = HALVING | LAST | {"ceil_mode": True, "X": (1, 5, 4, 2)}
ROW, OPEN_IMAGE = (1, 1, 1, 4), "data([-1, 3, 8, -1])"


def window(stop, axis, length, size, attrs):
    """Its pixels along an axis, and how many of them a mean divides by."""
    if attrs.get("adaptive") or attrs.get("global_pooling"):
        start, end = math.floor(stop * length / size), math.ceil((stop + 1) * length / size)
        return slice(start, end), end - start
    before, _ = margins(attrs, len(attrs["ksize"]))[axis]
    start = stop * attrs.get("strides", [1, 1, 1])[axis] - before
    covered = range(start, start + attrs["ksize"][axis])
    margin = 0 if attrs.get("exclusive", True) else before
    count = sum(-margin <= pixel < length + margin for pixel in covered)
    return slice(max(covered.start, 0), covered.stop), count


def windows(x, size, attrs):
    """Each output position, with its window's slices and what a mean divides by."""
    for stop in np.ndindex(*size):
        axes = enumerate(zip(stop, x.shape[2:], size, strict=True))
        parts, counts = zip(
            *(window(n, axis, *sizes, attrs) for axis, (n, *sizes) in axes), strict=True
        )
        yield stop, parts, math.prod(counts)


def pooled(X, size, pooling_type, **attrs):
    x, axes = from_layout(X, attrs), tuple(range(2, X.ndim))
    out = np.empty((*x.shape[:2], *size))
    for stop, parts, count in windows(x, size, attrs):
        pixels = x[..., *parts]
        out[..., *stop] = pixels.max(axes) if pooling_type == "max" else pixels.sum(axes) / count
    return to_layout(out, attrs)


def located(X, size, **attrs):
    out, mask = np.full((*X.shape[:2], *size), -inf), np.full((*X.shape[:2], *size), -1, "int32")
    numbers = np.arange(math.prod(X.shape[2:])).reshape(X.shape[2:])
    for plane, (stop, parts, _) in itertools.product(
        np.ndindex(X.shape[:2]), windows(X, size, attrs)
    ):
        for number, pixel in zip(numbers[parts].flat, X[plane][parts].flat, strict=True):
            if pixel > out[plane][stop]:
                out[plane][stop], mask[plane][stop] = pixel, number
    return out, mask


def pool(type, label, ksize, size, X=(1, 2, 5, 4), meant=None, **attrs):
    row = Case(f"{type} {label}", X=X, pooling_type=type, ksize=ksize, **attrs)
    return row.means(size=size, **meant or {})


def of_either(type):
    is_max, same = type == "max", SAME | {"meant": {"paddings": [1, 1, 0, 1]}}
    counted, uneven = PADDED | COUNTED, {"paddings": [0, 2, 1, 1], "strides": [2, 1]}
    whole = {"paddings": [1, 1], "global_pooling": True}
    return [
        pool(type, "padded", [3, 2], (3, 3), strides=[2, 1], paddings=[1, 0]).onnx(),
        pool(type, "padding counts", [3, 2], (3, 5), (1, 5, 4, 2), **counted, **LAST).onnx(),
        pool(type, "large", [4, 4], (2, 3), **counted).onnx(is_max or "static"),
        pool(type, "only padding before counts", [3, 2], (3, 5), **uneven, **COUNTED).onnx(is_max),
        pool(type, "same", [3, 3], (3, 2), **HALVING, **same).onnx(),
        pool(type, "rounded up", [2, 3], (3, 2), **ROUNDED_UP).onnx(),
        pool(type, "beyond the image", [6, 2], (1, 2), **HALVING, **COUNTED).onnx(),
        pool(type, "global", [2, 2] if is_max else [-1, -1], (1, 1), **whole).onnx(),
        pool(type, "adaptive to one", [1, 1], (1, 1), adaptive=True).onnx(),
        pool(type, "adaptive evenly", [5, 2], (5, 2), adaptive=True).onnx(),
        pool(type, "adaptive", [3, 2], (3, 2), adaptive=True, paddings=[1, 1]).onnx(),
        pool(type, "empty batch", [3, 2], (3, 5), (0, 2, 5, 4), **PADDED),
    ]


def negative(dtype):
    distinct = -1 - np.random.permutation(80).reshape(2, 2, 5, 4)
    return (distinct / (7 if dtype == "float64" else 8)).astype(dtype)


def winners(label, image, gradient):
    row = pool("max", label, [2, 2], (1, 2), [[image]])
    return row.gradients(X=[[gradient]], weights=[[[[1, 2]]]])


def call(source):
    x = fixed(2, 4, 5, 4) if "NHWC" in source else fixed(2, 4, 4, 5)
    return Call(source, x=x).and_gradient()


def shaped(source, *shape):
    return Call(source, x=fixed(*shape)).and_gradient()


def of_a_row(source, expected):
    return Call(source, x=ROW).gives([[[expected]]]).open_sizes()


def of_a_pair(values, expected):
    return Call("F.max_pool2d(x, (1, 2))", x=[[[values]]]).gives([[[[expected]]]])


TestPool2D = op_cases(
    "pool2d",
    _C_ops.pool2d,
    pool("avg", "padded all round", [3, 2], (3, 5), (2, 2, 5, 4), **PADDED),
    pool("max", "padding never wins", [3, 2], (3, 5), negative, **PADDED).on(FLOATS),
    *of_either("avg"),
    *of_either("max"),
    pool("avg", "defaults", [2, 3], (4, 2)),
    pool("avg", "overhang does not count", [2, 3], (3, 2), **ROUNDED_UP, **COUNTED),
    pool("avg", "beyond the image and exclusive", [6, 2], (1, 2), **HALVING),
    pool("avg", "adaptive upwards", index_tensor([1, 7]), (1, 7), adaptive=True),
    pool("avg", "adaptive and global", [1, 1], (5, 4), adaptive=True, global_pooling=True),
    pool("avg", "of a sum beyond float16", [2, 2], (1, 2), [[[[4e4] * 3] * 2]]).on("float16"),
    pool("max", "below float32", [1, 2], (1, 1), [[[[-inf, -inf]]]]).gradients_of(),
    pool("avg", "global of no size", [], (1, 1), global_pooling=True).raises(ValueError, "2 sizes"),
    winners("tie goes to the first", [[0, 2, 1], [2, 2, 2]], [[0, 3, 0], [0, 0, 0]]),
    winners("tie of all", [[2, 2, 2], [2, 2, 2]], [[1, 2, 0], [0, 0, 0]]),
    winners("zeros", [[0, 0, 0], [0, 0, 0]], [[1, 2, 0], [0, 0, 0]]),
    winners("nan spreads and has none", [[nan, 1, 2], [0, 0, 0]], [[0, 0, 2], [0, 0, 0]]),
    call("F.max_pool2d(x, 3, 2, 1)"),
    call("F.max_pool2d(x, 2, ceil_mode=True, data_format='NHWC')"),
    call("F.max_pool2d(x * 0, 2, 1)"),
    call("F.avg_pool2d(x, 2, 1, 1)"),
    call("F.avg_pool2d(x, 2, 2, (1, 0), True, False)"),
    call("F.avg_pool2d(x, 2, 1, 'SAME', exclusive=False)"),
    call("F.avg_pool2d(x, (5, 2))"),
    call("F.adaptive_avg_pool2d(x, (3, 4))"),
    call("F.adaptive_avg_pool2d(x, 1, 'NHWC')"),
    of_a_row("F.max_pool2d(x, (1, 2))", [2, 4]),
    of_a_row("F.max_pool2d(x, (1, 3), ceil_mode=True)", [3, 4]),
    of_a_row("F.avg_pool2d(x, (1, 2), 1, 'SAME')", [1.5, 2.5, 3.5, 4]),
    of_a_row("F.avg_pool2d(x, (1, 2), padding=(0, 1), exclusive=False)", [0.5, 2.5, 2]),
    of_a_row("F.adaptive_avg_pool2d(x, 1)", [2.5]),
    of_a_row("F.max_pool2d(x, (1, 2), 2, [0, 0, 2, 0])", [-inf, 2, 4]).differs("lowest float32"),
    of_a_row("F.avg_pool2d(x, (1, 2), padding=[0, 0, 2, 0])", [nan, 1.5, 3.5]),
    of_a_row("F.max_pool2d(x, 2**31 - 1)", [4]),  # which must cost no more than the image
    Call("F.adaptive_avg_pool2d(x, (None, 1), 'NHWC')", x=(1, 2, 2, 1)).gives([[[[1.5]], [[3.5]]]]),
    Call("F.max_pool2d(x, (1, 6), 1)", x=(1, 1, 1, 5)).differs("take or give an empty tensor"),
    Call("F.avg_pool2d(x, (1, 2), 2, (0, 1), True)", x=(1, 1, 1, 5)),
    of_a_pair([-inf, -inf], -inf).differs("lowest float32"),
    of_a_pair([nan, 1], nan).differs("Max pooling loses a nan"),
    Call(f"F.max_pool2d({OPEN_IMAGE}, 2)").infers([-1, 3, 4, -1]),
    Call(f"F.adaptive_avg_pool2d({OPEN_IMAGE}, 5)").infers([-1, 3, 5, 5]),
    Call(f"F.adaptive_avg_pool2d({OPEN_IMAGE}, data([2], 'int64'))").infers([-1, 3, -1, -1]),
    refused("F.max_pool2d({x}, 1, data_format='AnyLayout')", "but is 'AnyLayout'"),
    refused("F.max_pool2d(data([32]), 2)", "must have 4 dimensions"),
    refused("F.avg_pool2d({x}, 0)", "kernel_size must be 2 positive sizes"),
    refused("F.max_pool2d({x}, 2, 2, 'VALID', ceil_mode=True)", "cannot go with padding='VALID'"),
    refused("paddle._C_ops.pool2d({x}, [1, 1], pooling_type='min')", "pooling_type must be"),
    refused("F.adaptive_avg_pool2d(data([1, 1, -1, 2]), [None, 1])", "cannot keep an open size"),
    refused("F.avg_pool2d({x}, 2, divisor_override=0)", "divisor_override must be positive"),
    call("F.avg_pool2d(x, 2, divisor_override=8)"),
    shaped("F.max_pool1d(x, 3, 2, 1)", 2, 2, 6),
    shaped("F.avg_pool1d(x, 2, None, [1, 0], False, True)", 2, 2, 6),
    shaped("F.adaptive_avg_pool1d(x, 4)", 2, 2, 6),
    reference=pooled,
)

VOLUME, IN_DEPTH = (1, 2, 3, 4, 5), {"strides": [1, 2, 3], "paddings": [1, 0, 1]}
UNEVEN = {"strides": [2, 1, 2], "paddings": [0, 1, 1, 0, 1, 1], "data_format": "NDHWC"}
SAME_IN_DEPTH = SAME | {"strides": [2, 2, 2], "meant": {"paddings": [0, 1, 0, 1, 0, 0]}}

TestPool3D = op_cases(
    "pool3d",
    _C_ops.pool3d,
    pool("avg", "padded", [2, 2, 3], (4, 2, 2), VOLUME, **IN_DEPTH).onnx(),
    pool("avg", "padding counts", [2, 2, 3], (4, 2, 2), VOLUME, **IN_DEPTH, **COUNTED),
    pool("max", "defaults", [2, 3, 4], (2, 2, 2), VOLUME),
    pool("max", "channels last", [2, 2, 3], (2, 2, 2), (1, 3, 2, 4, 2), **UNEVEN),
    pool("max", "rounded up", [2, 3, 2], (2, 2, 3), VOLUME, strides=[2] * 3, ceil_mode=True).onnx(),
    pool("avg", "same", [2, 3, 1], (2, 2, 3), VOLUME, **SAME_IN_DEPTH),
    pool("avg", "global", [1, 1, 1], (1, 1, 1), VOLUME, global_pooling=True),
    pool("avg", "adaptive", [2, 2, 3], (2, 2, 3), VOLUME, adaptive=True).onnx(),
    pool("max", "empty batch", [2, 3, 4], (2, 2, 2), (0, *VOLUME[1:])),
    pool("max", "tie", [2, 1, 2], (1, 1, 1), [[[[[0, 2]], [[2, 2]]]]]).gradients(
        X=[[[[[0, 3]], [[0, 0]]]]], weights=[[[[[3]]]]]
    ),
    pool("max", "nan spreads and has none", [1, 1, 2], (1, 1, 1), [[[[[1, nan]]]]]).gradients(
        X=[[[[[0, 0]]]]]
    ),
    pool("avg", "of an empty batch", [2, 3, 4], (2, 2, 2), (0, *VOLUME[1:])),
    pool("avg", "of a sum beyond float16", [2, 1, 1], (1, 1, 1), [[[[[4e4]], [[5e4]]]]]).on(
        "float16"
    ),
    pool("max", "of an image", [1, 1], ()).raises(ValueError, "must have 5 dimensions"),
    shaped("F.max_pool3d(x, 2, 2, (1, 0, 0), ceil_mode=True)", 1, 2, 2, 3, 4),
    shaped("F.avg_pool3d(x, 2, 1, 1, exclusive=False, data_format='NDHWC')", 1, 2, 2, 1, 2),
    shaped("F.adaptive_avg_pool3d(x, (2, None, 1))", *VOLUME[:4], 4),
    Call("F.max_pool3d(data([-1, 3, 8, -1, 5]), 2)").infers([-1, 3, 4, -1, 2]),
    reference=pooled,
)


def masked(label, ksize, size, X=(2, 2, 5, 4), **attrs):
    return Case(label, X=X, ksize=ksize, **attrs).means(size=size)


TIES = [[[[0, 2, 1], [2, 2, 2]]]]

TestMaxPool2DWithIndex = op_cases(
    "max_pool2d_with_index",
    _C_ops.max_pool2d_with_index,
    masked("padding never wins", [3, 2], (3, 5), negative, **PADDED).onnx(),
    masked("defaults", [2, 3], (4, 2)),
    masked("rounded up", [2, 3], (3, 2), ceil_mode=True, **HALVING).onnx(),
    masked("rounded up along one axis", [3, 3], (3, 3), ceil_mode=True, paddings=[1, 1], **HALVING),
    masked("global", [2, 2], (1, 1), global_pooling=True, paddings=[1, 1]),
    masked("adaptive", [3, 2], (3, 2), adaptive=True).onnx(),
    masked("adaptive evenly", [5, 2], (5, 2), adaptive=True),
    masked("empty batch", [2, 3], (4, 2), (0, 2, 5, 4)),
    masked("tie goes to the first", [2, 2], (1, 2), TIES).gradients(
        X=[[[[0, 3, 0], [0, 0, 0]]]], weights=[[[[1, 2]]]]
    ),
    masked("nothing above -inf", [1, 2], (1, 1), [[[[1, 2]], [[-inf, -inf]]]]).gradients(
        X=[[[[0, 3]], [[0, 0]]]], weights=[[[[3]], [[5]]]]
    ),
    masked("the first nan", [1, 3], (1, 1), [[[[1, nan, nan]]]])
    .gives([[[[nan]]]], np.array([[[[1]]]], "int32"))
    .gradients_of(),
    masked("no strides", [2, 2], (), adaptive=True, strides=[]).raises(ValueError, "strides must"),
    masked("four paddings", [2, 2], (), paddings=[1] * 4).raises(ValueError, "must be 2 sizes"),
    call("F.max_pool2d(x, 3, 2, 1, True)"),
    call("F.adaptive_max_pool2d(x, (3, None), True)"),
    call("F.adaptive_max_pool2d(x, 2)"),
    shaped("F.max_pool1d(x, 3, 2, 1, True)", 2, 2, 6),
    shaped("F.adaptive_max_pool1d(x, 4, True)", 2, 2, 6),
    Call(f"F.max_pool2d({OPEN_IMAGE}, 2, return_mask=True)").infers([-1, 3, 4, -1], [-1, 3, 4, -1]),
    refused("F.max_pool2d({x}, 2, 2, 'SAME', True)", "needs sizes for padding"),
    refused("F.max_pool2d({x}, 2, 2, [1, 0, 1, 1], True)", "the same on both sides"),
    refused("F.max_pool2d({x}, 2, return_mask=True, data_format='NHWC')", "channels first"),
    reference=located,
)

TestMaxPool3DWithIndex = op_cases(
    "max_pool3d_with_index",
    _C_ops.max_pool3d_with_index,
    masked("padded", [2, 2, 3], (4, 2, 2), VOLUME, **IN_DEPTH).onnx(),
    masked("defaults", [2, 3, 4], (2, 2, 2), VOLUME),
    masked("rounded up", [2, 3, 2], (2, 2, 3), VOLUME, strides=[2] * 3, ceil_mode=True),
    masked("global", [1, 1, 1], (1, 1, 1), VOLUME, global_pooling=True),
    masked("adaptive", [2, 2, 3], (2, 2, 3), VOLUME, adaptive=True).onnx(),
    masked("empty batch", [2, 3, 4], (2, 2, 2), (0, *VOLUME[1:])),
    masked("tie goes to the first", [2, 1, 2], (1, 1, 1), [[[[[0, 2]], [[2, 2]]]]]).gradients_of(),
    masked("a nan", [2, 1, 1], (1, 1, 1), [[[[[1]], [[nan]]]]])
    .gives([[[[[nan]]]]], np.array([[[[[1]]]]], "int32"))
    .gradients_of(),
    shaped("F.max_pool3d(x, 2, 1, (1, 0, 0), True)", 1, 2, 2, 3, 4),
    shaped("F.adaptive_max_pool3d(x, (2, None, 3), True)", *VOLUME),
    reference=located,
)
