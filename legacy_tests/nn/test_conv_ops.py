"""A case gives the sizes of input, filter and output, and `meant` what SAME or VALID comes to."""

import itertools
from unittest import mock

import numpy as np

from legacy_tests.nn.window_samples import fixed, from_layout, margins, refused, to_layout
from legacy_tests.samples import cases, index_tensor, nan, sample
from minigraph import _C_ops
from minigraph.kernels.nn import convolution
from minigraph.testing import Call, Case, OpTest, op_cases

ACTIVATIONS = {
    "identity": lambda x: x,
    "relu": lambda x: np.where(x > 0, x, 0),
    "sigmoid": lambda x: (1 + np.tanh(x / 2)) / 2,
    "tanh": np.tanh,
    "swish": lambda x: x * (1 + np.tanh(x / 2)) / 2,
    "leaky_relu": lambda x: np.where(x > 0, x, 0.3 * x),
}
LAST, SAME = {"data_format": "NHWC"}, {"padding_algorithm": "SAME"}
EVERYTHING = {"strides": [2, 1], "paddings": [1, 2, 0, 1], "dilations": [1, 2], "groups": 2}
HALVED = SAME | LAST | {"strides": [2, 2]}
UNDILATED = SAME | LAST | {"strides": [2, 3], "paddings": [3, 3], "dilations": [2, 2]}
UNDILATED["meant"] = {"paddings": [0, 1, 1, 1], "dilations": [1, 1]}
VALID = {"padding_algorithm": "VALID", "paddings": [1, 1], "meant": {"paddings": [0, 0]}}
STRIDED = {"strides": [2, 3]}
OPEN_IMAGE = "data([-1, 3, 8, -1]), data([3, 3, 3, 3])"


def eighths(shape, dtype):
    """Numbers whose products add up without rounding in float32, but not in 16 bits."""
    return sample(shape) if dtype == "float64" else (np.rint(sample(shape) * 8) / 8).astype(dtype)


def products(image_size, filter_shape, response_size, attrs):
    """Each product of a convolution, as indices into the image, the filter and the response."""
    filters, channels, *window = filter_shape
    ones = [1] * len(window)
    strides, dilations = attrs.get("strides", ones), attrs.get("dilations", ones)
    befores = [before for before, _ in margins(attrs, len(window))]
    for stop, tap in itertools.product(np.ndindex(*response_size), np.ndindex(*window)):
        pixel = np.multiply(stop, strides) + np.multiply(tap, dilations) - befores
        if all(0 <= n < length for n, length in zip(pixel, image_size, strict=True)):
            for f, c in np.ndindex(filters, channels):
                group = f // (filters // attrs.get("groups", 1))
                yield (..., group * channels + c, *pixel), (f, c, *tap), (..., f, *stop)


def convolved(Input, Filter, size, **attrs):
    x, out = from_layout(Input, attrs), np.zeros((len(Input), len(Filter), *size))
    for pixel, tap, stop in products(x.shape[2:], Filter.shape, size, attrs):
        out[stop] += x[pixel] * Filter[tap]
    return to_layout(out, attrs)


def transposed(Input, Filter, size, **attrs):
    x = from_layout(Input, attrs)
    out = np.zeros((len(x), Filter.shape[1] * attrs.get("groups", 1), *size))
    for pixel, tap, stop in products(size, Filter.shape, x.shape[2:], attrs):
        out[pixel] += x[stop] * Filter[tap]
    return to_layout(out, attrs)


def fused(size, Bias=0, ResidualData=0, activation="relu", **others):
    bias = to_layout(np.reshape(Bias, (1, -1, 1, 1)), others)
    total = convolved(size=size, **others) + bias + ResidualData
    return {"Output": ACTIVATIONS[activation](total), "Outputs": ()}


def conv(label, x, filter, size, meant=None, onnx=None, **others):
    row = Case(label, Input=x, Filter=filter, **others).means(size=size, **meant or {})
    return row if onnx is None else row.onnx(onnx, "Filter Bias" if "Bias" in others else "Filter")


def in_common(**more):
    """Rows for the three ops that share an ONNX rule."""
    x, w, pointwise = (2, 4, 4, 5), (6, 2, 3, 2), (6, 4, 1, 1)
    strided = HALVED | {"meant": {"paddings": [0, 1, 0, 1]}}
    return [
        conv("every setting", x, w, (3, 4), onnx=True, **EVERYTHING, **more),
        conv("valid overrides paddings", x, w, (2, 4), groups=2, onnx=True, **VALID, **more),
        conv("same pads more after", (1, 4, 5, 2), w, (2, 3), onnx=True, **strided, **more),
        conv("same with gaps", x, pointwise, (2, 2), onnx="static", **SAME, **STRIDED, **more),
    ]


def call(source, *filter):
    x = fixed(2, 4, 5, 4) if "NHWC" in source else fixed(2, 4, 4, 5)
    return Call(source, x=x, w=fixed(*filter, seed=1), b=fixed(4, seed=2)).and_gradient()


def padded(padding, expected):
    row = Call(f"F.conv2d(x, w, padding={padding!r})", x=(1, 1, 1, 4), w=[[[[1, 10]]]])
    return row.gives([[[expected]]])


def biased(options, expected):
    row = Call(f"F.conv2d(x, w, b, {options})", x=(1, 1, 1, 2), w=(2, 1, 1, 1), b=[10, 20])
    return row.gives([expected]).open_sizes()


def shaped(source, x, w):
    return Call(source, x=fixed(*x), w=fixed(*w, seed=1), b=fixed(2, seed=2)).and_gradient()


def mismatched(function):
    row = Call(f"F.{function}(x, w)", x=(1, 2, 2, 2), w=(1, 1, 1, 2))
    return row.raises(ValueError, "takes 1 channel").open_sizes()


def conv_refuses(options, message):
    return refused(f"F.conv2d({{x}}, {{w}}, {options})", message)


TestConv2D = op_cases(
    "conv2d",
    _C_ops.conv2d,
    *in_common(),
    conv("defaults", (1, 2, 4, 3), (3, 2, 3, 2), (2, 2)),
    conv("pointwise", (2, 3, 2, 2), (2, 3, 1, 1), (2, 2), data_format="AnyLayout"),
    conv("two paddings", (1, 1, 3, 4), (1, 1, 2, 2), (4, 3), paddings=[1, 2], strides=[1, 3]),
    conv("overhang", (1, 1, 3, 2), (1, 1, 1, 3), (3, 1), strides=[1, 2]),
    conv("same turns dilation off", (1, 4, 4, 2), (3, 2, 3, 3), (2, 2), **UNDILATED),
    conv("empty batch", (0, 2, 3, 3), (2, 2, 2, 2), (2, 2)),
    conv("no channels", (1, 0, 3, 3), (2, 0, 2, 2), (2, 2)),
    conv("no filters", (1, 2, 3, 3), (0, 2, 2, 2), (2, 2)),
    conv("open channels", (1, 2, 1, 1), (2, 1, 1, 1), (1, 1), groups=2).open_sizes(),
    conv("empty output", (1, 1, 3, 2), (1, 1, 2, 3), (2, 0)),
    call("F.conv2d(x, w, b, 2, 1)", 4, 4, 3, 2),
    call("F.conv2d(x, w) + b.sum()", 3, 4, 1, 1),
    call("F.conv2d(x, w, b, 1, [1, 2, 0, 1], (1, 2), 2)", 4, 2, 2, 2),
    call("F.conv2d(x, w, b, (2, 3), 'SAME')", 4, 4, 3, 3),
    call("F.conv2d(x, w, b, 1, 'SAME', 2)", 4, 4, 2, 2),
    call("F.conv2d(x, w, b, 1, 'VALID', data_format='NHWC')", 4, 4, 2, 3),
    Call("F.conv2d(x, w)", x=(0, 1, 1, 5), w=[[[[2]]]]).differs("take or give an empty tensor"),
    shaped("F.conv1d(x, w, b, 2, [2, 1], 2)", (2, 3, 7), (2, 3, 2)),
    shaped("F.conv1d(x, w, b, 1, 'SAME', groups=2, data_format='NLC')", (1, 5, 2), (2, 1, 2)),
    refused("F.conv1d({x}, {w})", "must have 3 dimensions"),
    refused("paddle._C_ops.conv2d({x}, {w}, data_format='NDHWC')", "must be 'NHWC' for channels"),
    padded("valid", [21, 32, 43]),
    padded("same", [21, 32, 43, 4]),
    padded((0, 1), [10, 21, 32, 43, 4]),
    padded([0, 0, 1, 0], [10, 21, 32, 43]),
    padded([[0, 0], [0, 0], [0, 0], [0, 2]], [21, 32, 43, 4, 0]),
    biased("1", [[[11, 12]], [[22, 24]]]),
    biased("1, [[0, 0], [0, 0], [1, 0], [0, 0]], 1, 2, 'NHWC'", [[[10, 20], [11, 24]]]),
    Call(f"F.conv2d({OPEN_IMAGE}, stride=2, padding='SAME')").infers([-1, 3, 4, -1]),
    mismatched("conv2d"),
    conv_refuses("stride=0", "strides must be 2 positive sizes"),
    conv_refuses("dilation=[1]", "dilation must be an int or 2 of them"),
    conv_refuses("padding=-1", "paddings must be 2 or 4 sizes of 0 or more"),
    conv_refuses("padding='full'", "padding must be sizes, 'SAME' or 'VALID'"),
    conv_refuses("padding=[[0, 0], [1, 1], [0, 0], [0, 0]]", "zeros for batch and channels"),
    conv_refuses("groups=0", "groups must be positive and divide"),
    conv_refuses("data_format='CHW'", "data_format must be 'NCHW' or 'NHWC', but is 'CHW'"),
    conv_refuses("bias=data([1])", r"bias must have the shape \[2\]"),
    refused("F.conv2d({x}, data([2, 3, 1, 1]))", r"takes 3 channel\(s\), but the NCHW input has 2"),
    refused("F.conv2d({x}, data([2, 2, 1]))", "filter must be 4-D"),
    refused("F.conv2d({x}, data([2, 2, 6, 1]))", "window of 6 does not fit in a padded size of 4"),
    refused("F.conv2d({x}, {w}.astype('float64'))", "one dtype", TypeError),
    refused("paddle._C_ops.conv2d({x}, {w}, padding_algorithm='FULL')", "padding_algorithm must"),
    refused("paddle.static.nn.conv2d({x}, 3, 1, groups=3)", "groups must divide the 2"),
    reference=convolved,
    sampler=eighths,
)

TestDepthwiseConv2D = op_cases(
    "depthwise_conv2d",
    _C_ops.depthwise_conv2d,
    conv("two filters for each channel", (2, 2, 4, 5), (4, 1, 3, 2), (3, 4), **EVERYTHING),
    *in_common(),
    conv("same turns dilation off", (1, 4, 4, 3), (3, 1, 3, 3), (2, 2), groups=3, **UNDILATED),
    conv("empty batch", (0, 2, 2, 2), (2, 1, 2, 2), (1, 1), groups=2),
    call("F.conv2d(x, w, b, (2, 1), 2, groups=4)", 4, 1, 3, 3),
    call("F.conv2d(x, w, groups=4) + b.sum()", 8, 1, 2, 2),
    reference=convolved,
    sampler=eighths,
)


def resized(label, size, **attrs):
    return conv(label, (1, 2, 2, 3), (2, 1, 2, 2), size, **attrs)


def to_five_by_five(option):
    row = Call(f"F.conv2d_transpose(x, x, stride=2, {option})", x=(1, 1, 2, 2))
    return row.gives(lambda x: np.pad(np.kron(x, x), [(0, 0), (0, 0), (0, 1), (0, 1)]))


def transpose_refuses(options, message):
    return refused(f"F.conv2d_transpose({{x}}, {{w}}, {options})", message)


AS_FOR_ITS_INPUT = {"paddings": [1, 1, 0, 1]}  # what SAME would pad to convolve it

TestConv2DTranspose = op_cases(
    "conv2d_transpose",
    _C_ops.conv2d_transpose,
    conv("every setting", (2, 4, 3, 3), (4, 3, 3, 2), (4, 4), onnx=True, **EVERYTHING),
    resized("defaults", (3, 4)),
    resized("padded", (4, 9), paddings=[1, 0, 0, 1], output_padding=[1, 2], onnx=True, **STRIDED),
    resized("output padding below dilation", (5, 4), dilations=[2, 1], output_padding=[1, 0]),
    resized("size", (5, 9), output_size=[5, 9], onnx=True, **STRIDED),
    resized("size wins", (4, 10), output_size=[4, 10], output_padding=[1, 1], **STRIDED),
    resized("one output padding", (3, 4), output_size=[3, 4], output_padding=[1]).raises(
        ValueError, "output_padding must be 2 sizes"
    ),
    resized("size as a tensor", (4, 10), output_size=index_tensor([4, 10]), **STRIDED),
    conv("same", (1, 3, 4, 2), (2, 3, 3, 3), (5, 8), AS_FOR_ITS_INPUT, onnx=False, **HALVED),
    conv("padded with channels last", (1, 3, 1, 1), (1, 1, 3, 3), (3, 1), paddings=[1, 1], **LAST),
    conv("empty batch", (0, 2, 2, 2), (2, 1, 2, 2), (3, 3)),
    conv("no channels", (1, 0, 2, 2), (0, 1, 2, 2), (3, 3)),
    call("F.conv2d_transpose(x, w, b, 2)", 4, 4, 2, 2),
    call("F.conv2d_transpose(x, w, b, 2, [1, 2, 0, 1], 1, dilation=2, groups=2)", 4, 2, 3, 2),
    call("F.conv2d_transpose(x, w, b, 2, 'SAME')", 4, 4, 3, 3),
    call("F.conv2d_transpose(x, w, b, 2, output_size=[9, 10], data_format='NHWC')", 4, 4, 2, 2),
    shaped("F.conv1d_transpose(x, w, b, 2, [2, 1], 1, 1, 2)", (2, 3, 4), (3, 2, 3)),
    shaped(
        "F.conv1d_transpose(x, w, b, 2, output_size=7, data_format='NLC')", (1, 3, 1), (1, 2, 2)
    ),
    to_five_by_five("output_padding=1"),
    *(to_five_by_five(f"output_size={size}") for size in (5, "int32([5])", "[5, int32([5])]")),
    Call(f"F.conv2d_transpose({OPEN_IMAGE}, stride=2)").infers([-1, 3, 17, -1]),
    Call(f"F.conv2d_transpose({OPEN_IMAGE}, output_size=[10, 7])").infers([-1, 3, 10, 7]),
    Call(f"F.conv2d_transpose({OPEN_IMAGE}, output_size=int64([10, 7]))").infers([-1, 3, -1, -1]),
    mismatched("conv2d_transpose"),
    transpose_refuses("stride=2, output_size=9", r"output_size has 9, which must be in \[7, 8\]"),
    transpose_refuses("None, 2, 0, 2", r"output_padding has 2, which must be in \[0, 1\]"),
    transpose_refuses("output_size=4, output_padding=1", "but not both"),
    transpose_refuses("padding=3", "leave the output a size of -2"),
    refused(
        "paddle._C_ops.conv2d_transpose({x}, {x}, output_padding=[1])",
        "output_padding must be 2 sizes",
    ),
    reference=transposed,
    sampler=eighths,
)

TestDepthwiseConv2DTranspose = op_cases(
    "depthwise_conv2d_transpose",
    _C_ops.depthwise_conv2d_transpose,
    conv("every setting", (2, 2, 3, 3), (2, 1, 3, 2), (4, 4), onnx=True, **EVERYTHING),
    resized("defaults", (3, 4)),
    resized("open filters", (3, 4), groups=2).open_sizes(),
    resized("padded", (5, 10), output_padding=[1, 2], groups=2, **STRIDED),
    resized("size", (5, 9), output_size=[5, 9], groups=2, **STRIDED),
    resized("size as a tensor", (4, 10), output_size=index_tensor([4, 10]), groups=2, **STRIDED),
    conv("same", (1, 3, 4, 2), (2, 1, 3, 3), (5, 8), AS_FOR_ITS_INPUT, groups=2, **HALVED),
    conv("empty batch", (0, 2, 2, 2), (2, 1, 2, 2), (3, 3), groups=2),
    conv("no channels", (1, 0, 2, 2), (0, 1, 2, 2), (3, 3)),
    call("F.conv2d_transpose(x, w, b, 2, 1, groups=4)", 4, 1, 4, 4),
    reference=transposed,
    sampler=eighths,
)

IN_DEPTH = {"strides": [2, 1, 3], "paddings": [1, 2, 0, 1, 2, 0], "dilations": [1, 2, 1]}
VOLUME, BLOCK, OPEN_VOLUME = (1, 2, 3, 2, 4), (2, 2, 2, 1, 3), "data([-1, 2, 4, -1, 5])"
SAME_IN_DEPTH = SAME | {"strides": [2, 1, 2], "meant": {"paddings": [0, 1, 0, 0, 0, 1]}}

TestConv3D = op_cases(
    "conv3d",
    _C_ops.conv3d,
    conv(
        "every setting",
        (2, 4, 3, 3, 4),
        (2, 2, 3, 2, 2),
        (2, 2, 2),
        onnx=True,
        groups=2,
        **IN_DEPTH,
    ),
    conv("defaults", VOLUME, BLOCK, (2, 2, 2)),
    conv("three paddings", VOLUME, BLOCK, (4, 2, 6), paddings=[1, 0, 2]),
    conv("depthwise", VOLUME, (2, 1, 2, 2, 2), (2, 1, 3), groups=2),
    conv(
        "same", (1, 3, 2, 4, 2), BLOCK, (2, 2, 2), onnx=True, data_format="NDHWC", **SAME_IN_DEPTH
    ),
    conv("empty batch", (0, 2, 3, 2, 4), BLOCK, (2, 2, 2)),
    conv("no filters", VOLUME, (0, 2, 2, 1, 3), (2, 2, 2)),
    conv("an image", (1, 1, 2, 2), (1, 1, 1, 1), ()).raises(ValueError, "must have 5 dimensions"),
    conv("an image's layout", VOLUME, BLOCK, (), **LAST).raises(ValueError, "must be 'NDHWC'"),
    shaped("F.conv3d(x, w, b, 2, 1, (2, 1, 1))", VOLUME, BLOCK),
    shaped(
        "F.conv3d(x, w, b, 1, [[0, 0], [1, 0], [0, 0], [2, 1], [0, 0]], data_format='NDHWC')",
        (1, 3, 2, 4, 2),
        BLOCK,
    ),
    Call(f"F.conv3d({OPEN_VOLUME}, data([3, 2, 2, 2, 2]), stride=2)").infers([-1, 3, 2, -1, 2]),
    refused("F.conv3d({x}, {w}, data_format='NCHW')", "must be 'NCDHW' or 'NDHWC'"),
    reference=convolved,
    sampler=eighths,
)


def deepened(label, size, **attrs):
    return conv(label, (1, 2, 2, 1, 2), BLOCK, size, strides=[2, 3, 1], **attrs)


TestConv3DTranspose = op_cases(
    "conv3d_transpose",
    _C_ops.conv3d_transpose,
    conv(
        "every setting",
        (2, 2, 3, 2, 2),
        (2, 2, 3, 2, 2),
        (4, 3, 3),
        onnx=True,
        groups=2,
        **IN_DEPTH,
    ),
    conv("defaults", VOLUME, BLOCK, (4, 2, 6)),
    deepened("padded", (5, 3, 2), paddings=[0, 0, 1], output_padding=[1, 2, 0]),
    deepened("size", (5, 2, 4), output_size=[5, 2, 4], onnx=True),
    deepened(
        "valid",
        (4, 1, 4),
        padding_algorithm="VALID",
        paddings=[1, 1, 1],
        meant={"paddings": [0] * 3},
    ),
    conv("channels last", (1, 2, 1, 3, 2), BLOCK, (3, 1, 5), **LAST),
    conv("empty batch", (0, 2, 1, 1, 1), BLOCK, (2, 1, 3)),
    conv("no channels", (1, 0, 1, 1, 1), (0, 2, 2, 1, 3), (2, 1, 3)),
    deepened("a volume's layout", (), data_format="NDHWC").raises(ValueError, "must be 'NHWC'"),
    shaped("F.conv3d_transpose(x, w, b, 2, [1, 0, 1], 1, 1, (2, 1, 1))", VOLUME, BLOCK),
    shaped(
        "F.conv3d_transpose(x, w, b, 2, output_size=[5, 2, 7], data_format='NDHWC')",
        (1, 2, 1, 3, 2),
        BLOCK,
    ),
    Call(f"F.conv3d_transpose({OPEN_VOLUME}, data([2, 3, 2, 2, 2]), stride=2)").infers(
        [-1, 3, 8, -1, 10]
    ),
    reference=transposed,
    sampler=eighths,
)

BIAS, RESIDUAL = {"Bias": (4,)}, {"ResidualData": (2, 4, 3, 3)}
KEPT = SAME | LAST | {"meant": {"paddings": [0, 1, 1, 1]}}
WITH_NAN = np.array([nan, *sample(23)]).reshape(1, 4, 2, 3)


def added(label, x=(2, 4, 4, 5), filter=(4, 4, 2, 3), size=(3, 3), **others):
    return conv(label, x, filter, size, **others)


def activated(name):
    how = {"activation": name, "fuse_alpha": 0.3}
    yield added(name, onnx=True, **BIAS, **RESIDUAL, **how)
    yield added(f"{name} of no filters", filter=(0, 4, 2, 3), activation=name)
    yield added(f"{name} of nan", WITH_NAN, size=(1, 1), ResidualData=(1, 4, 1, 1), **BIAS, **how)


TestFusedConv2DAddAct = op_cases(
    "fused_conv2d_add_act",
    _C_ops.fused_conv2d_add_act,
    added("both addends", activation="tanh", **BIAS, **RESIDUAL),
    added("no addend"),
    added("only a residual", **RESIDUAL),
    *in_common(Bias=(6,)),
    *(row for name in ACTIVATIONS for row in activated(name)),
    added("channels last", (2, 4, 5, 4), size=(4, 5), ResidualData=(2, 4, 5, 4), **BIAS, **KEPT),
    added("empty batch", (0, 4, 4, 5), ResidualData=(0, 4, 3, 3), **BIAS),
    reference=fused,
)


class Tiled(OpTest):
    """The kernels take a large image a piece at a time."""

    def check(self, tile, outputs, **slots):
        self.inputs = {"Input": sample((3, 4, 4, 5)), "Filter": sample((2, 2, 3, 2)), **slots}
        self.attrs, self.outputs = EVERYTHING, outputs(size=(3, 4), **self.inputs, **EVERYTHING)
        self.enterContext(mock.patch.object(convolution, "TILE", tile))
        self.check_output()


class TestConv2DInTiles(Tiled):
    op_type, python_api = "conv2d", _C_ops.conv2d

    @cases(by_rows=(100,), by_groups=(150,), by_images=(600,))
    def test(self, tile):
        self.check(tile, lambda **given: {"Output": convolved(**given)})
        self.check_grad(["Input", "Filter"], "Output")

    @cases(by_groups=(1, 400), by_images=(1, 1200), strided=(2, 120))
    def test_from_strips_with_a_smaller_last_tile(self, stride, tile):
        self.inputs = {"Input": sample((3, 3, 4, 5)), "Filter": sample((3, 1, 3, 3))}
        self.attrs = {"strides": [stride, stride], "paddings": [1, 1], "groups": 3}
        size = (4, 5) if stride == 1 else (2, 3)
        self.outputs = {"Output": convolved(size=size, **self.inputs, **self.attrs)}
        self.enterContext(mock.patch.object(convolution, "TILE", tile))
        self.check_output()
        self.check_grad(["Input", "Filter"], "Output")


class TestConv3DInTiles(OpTest):
    op_type, python_api = "conv3d", _C_ops.conv3d

    def test_by_planes(self):
        self.inputs, self.attrs = {"Input": sample(VOLUME), "Filter": sample(BLOCK)}, IN_DEPTH
        self.outputs = {"Output": convolved(size=(3, 3, 2), **self.inputs, **IN_DEPTH)}
        self.enterContext(mock.patch.object(convolution, "TILE", 1))
        self.check_output()
        self.check_grad(["Input", "Filter"], "Output")


class TestFusedInTiles(Tiled):
    op_type, python_api = "fused_conv2d_add_act", _C_ops.fused_conv2d_add_act

    def test_by_rows(self):
        addends = {"Bias": sample(2), "ResidualData": sample((3, 2, 3, 4))}
        self.check(1, lambda **given: fused(**given) | {"Outputs": []}, **addends)
