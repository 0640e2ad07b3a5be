import itertools
import math
from functools import partial

import numpy as np

import minigraph as paddle
from legacy_tests.samples import HALVES, inf
from minigraph.testing import Call, Case, op_cases

ints, floats = partial(np.array, dtype="int32"), partial(np.array, dtype="float32")
ALMOST_2 = [2 - 1e-10, 1.0]
TWO_SIZES = {"SizeTensor": [ints([4]), ints([3])], "OutSize": ints([2, 2])}


def cubic(d):
    return 1.25 * d**3 - 2.25 * d**2 + 1 if d <= 1 else -0.75 * d**3 + 3.75 * d**2 - 6 * d + 3


def sources(k, old, new, scale, interp_method, align_corners, align_mode):
    """The input positions that output position `k` is made of, with their weights."""
    ratio = 1 / scale if scale else old / new
    if new == 1 and (align_corners or interp_method not in ("linear", "trilinear")):
        ratio = 0
    elif align_corners:
        ratio = (old - 1) / (new - 1)
    if interp_method == "bicubic":
        at = k * ratio if align_corners else (k + 0.5) * ratio - 0.5
        around = range(math.floor(at) - 1, math.floor(at) + 3)
        return [(min(max(n, 0), old - 1), cubic(abs(at - n))) for n in around]
    if interp_method != "nearest" and align_mode == 0 and not align_corners:
        at = max((k + 0.5) * ratio - 0.5, 0)
    else:
        at = k * ratio
    if interp_method == "nearest":
        return [(min(math.floor(at + 0.5 * align_corners), old - 1), 1)]
    return [(min(math.floor(at), old - 1), 1 - at % 1), (min(math.floor(at) + 1, old - 1), at % 1)]


def resized(X, interp_method, align_corners, align_mode, size, spacing=(0, 0, 0), **others):
    """`size` is the result's, and `spacing` the scale if that is what spaces its pixels."""
    channels = -1 if others.get("data_layout") == "NHWC" else 1
    x, how = np.moveaxis(X, channels, 1), (interp_method, align_corners, align_mode)
    out = np.zeros((*x.shape[:2], *size))
    for pixel in np.ndindex(*size):
        axes = zip(pixel, x.shape[2:], size, spacing, strict=False)
        for corner in itertools.product(*(sources(*axis, *how) for axis in axes)):
            position, weights = zip(*corner, strict=True)
            out[(..., *pixel)] += math.prod(weights) * x[(..., *position)]
    return np.moveaxis(out, 1, channels).astype(X.dtype)


def case(method, label, size, spacing=(0, 0, 0), X=(1, 1, 3, 5), **arguments):
    """The attributes ask for `size`, unless a scale or a tensor is to give it."""
    usual = {"interp_method": method, "align_corners": False, "align_mode": 0}
    if not any(name == "scale" or name[0].isupper() for name in arguments):
        usual |= zip(("out_d", "out_h", "out_w")[-len(size) :], size, strict=True)
    return Case(label, X=X, **usual | arguments).means(size=size, spacing=spacing)


nearest, bilinear = partial(case, "nearest"), partial(case, "bilinear")


def common(method):
    to, other = partial(case, method), "bilinear" if method == "nearest" else "nearest"
    yield to("ratios that float32 holds", (8, 4), X=(1, 2, 3, 5))
    yield to("first pixels aligned", (7, 4), align_mode=1).onnx()
    yield to("corners aligned", (5, 4), align_corners=True).onnx(method == "bilinear")
    yield to("channels last", (5, 3), X=(2, 3, 4, 2), data_layout="NHWC").onnx()
    yield to("to one column", (9, 1)).onnx()
    yield to("list of a 0-D int64", (4, 3), SizeTensor=[ints([4]), np.int64(3)]).onnx()
    yield to("empty batch", (2, 5), X=(0, 2, 3, 4))
    yield to("no channels", (2, 3), X=(1, 0, 1, 1), OutSize=ints([2, 3]))
    for mode in (0, 1):
        yield case(other, f"the attribute chooses {other} {mode}", (4, 7), align_mode=mode)


def current(method):
    def by(label, scale, size, **arguments):
        return case(method, label, size, scale, scale=scale, **arguments)

    to, tall = partial(case, method), (1, 1, 5, 2)
    yield from common(method)
    yield by("powers of two", [2.0, 4.0], (6, 8), X=(1, 1, 3, 2)).onnx()
    yield by("halved", [0.5, 0.25], (2, 1), X=(1, 1, 5, 7)).onnx()
    yield by("whole scale", [3.0, 1.0], (9, 5)).onnx()
    yield by("scale that gives whole sizes", [0.5, 1.5], (2, 3), X=(1, 1, 4, 2)).onnx("static")
    yield by("scale spaces the pixels", [1.7, 0.9], (5, 4), out_h=2, out_w=2).onnx(False)
    yield by("scale is a double", ALMOST_2, (9, 2), X=tall)
    yield by("size tensor leaves the spacing", [2.0, 2.0], (5, 3), OutSize=ints([5, 3]))
    yield by("size tensor beyond the scale", [2.0, 2.0], (3, 11), OutSize=ints([3, 11]))
    yield to("size tensor", (9, 4), OutSize=ints([9, 4])).onnx()
    yield to("scale tensor is a double", (9, 2), ALMOST_2, X=tall, Scale=np.array(ALMOST_2))
    yield to("scale tensor first", (5, 3), [1.75, 0.75], Scale=floats([1.75, 0.75]), scale=[2, 2])
    yield to("list of sizes first", (4, 3), **TWO_SIZES, Scale=floats([3]), scale=[2, 2]).onnx()
    yield to("list of sizes before attributes", (4, 3), **TWO_SIZES, out_w=-2)
    yield nearest("volume", (3, 2, 5), X=(1, 2, 2, 3, 2))

    # Positive, since a sum that cancels is many ulps from the same sum in another order.
    def call(arguments):
        return Call(f"F.interpolate(x, {arguments}, mode={method!r})", x=(1, 2, 3, 5))

    sizes = "[7, 3]", "[1, 1]", "int32([4, 7])", "[int32([4]), 3]", "[5, 3], data_format='NHWC'"
    for arguments in (*sizes, "scale_factor=[1.75, 0.75]", "scale_factor=1.125"):
        yield call(arguments).and_gradient()
    yield call("scale_factor=float32([1.5, 2.5])")


def retired(method):
    to = partial(case, method)
    yield from common(method)
    yield to("whole scale", (6, 10), scale=2.0, out_h=2, out_w=2)
    yield to("negative scale beyond int32", (4, 3), scale=2 - 2**32, out_h=4, out_w=3)
    yield to("scale only gives the size", (4, 7), scale=1.4)
    yield to("scale with channels last", (7, 7), X=(1, 5, 5, 2), scale=1.4, data_layout="NHWC")
    yield to("scale tensor first", (4, 7), Scale=floats([1.5]), scale=2.0)
    yield to("size tensor first", (4, 3), OutSize=ints([4, 3]), scale=2.0).onnx()
    yield to("list of sizes first", (4, 3), **TWO_SIZES).onnx()
    yield Case(X=(1, 1, 1, 1, 1), scale=2).raises(ValueError, "X must be 4-D")
    yield Case(X=(1, 1, 1, 1), Scale=(2,)).raises(ValueError, "Scale must have one element")


def doubled(source, size, *differences, is_open=True):
    """`size` is what is known before a run, if the width is fixed and the height open."""
    yield Call(source.format("data([-1, 2, -1, 3])")).infers([-1, 2, *size])
    row = Call(source.format("x"), x=(1, 2, 2, 3)).gives(lambda x: x.repeat(2, 2).repeat(2, 3))
    yield (row.open_sizes() if is_open else row).differs(*differences)


def interpolate(arguments, x=(1, 2, 3, 4)):
    return Call(f"F.interpolate(x, {arguments})", x=x)


def shape_after(scale):
    source = f"paddle.shape(F.upsample(x, scale_factor={scale})).astype('int32')"
    return Call(source, x=(1, 1, 1, 5))


def mistakes():
    for arguments, error, message in [
        ("[1, 1], 2", ValueError, "either size or scale_factor"),
        ("[1, 1], mode='cubic'", ValueError, "mode must be one of"),
        ("[1, 1], align_corners=True", ValueError, "align_corners does not apply"),
        ("[1, 1], align_mode=2", ValueError, "align_mode must be 0 or 1"),
        ("[1, 1], data_format='NCDHW'", ValueError, "data_format must be 'NCHW' or"),
        ("[1, 1, 1]", ValueError, "size must have 2 entries"),
        ("[0, 1]", ValueError, r"2 positive ints, but is \[0, 1\]"),
        ("scale_factor=0.1", ValueError, r"2 positive ints, but is \[0, 0\]"),
        ("scale_factor=nan", ValueError, r"2 positive numbers, but is \[nan"),
        ("scale_factor=[2]", ValueError, r"2 positive numbers, but is \[2.0\]"),
        ("scale_factor=float32(counting(2, 3))", ValueError, "2 positive numbers"),
        ("scale_factor=1e300", ValueError, "is too large"),
        ("data([2])", TypeError, "a tensor for size"),
        ("scale_factor='2'", TypeError, "scale_factor must be a number"),
        ("[1, 1], mode='trilinear'", ValueError, "takes a 5-D tensor"),
        ("None, 2, mode='area'", ValueError, "needs a size"),
        ("[1, 1], antialias=True", NotImplementedError, "antialias"),
        ("None, 2, recompute_scale_factor=True", NotImplementedError, "recompute_scale_factor"),
    ]:
        yield interpolate(arguments).raises(error, message).open_sizes()


def stretched(how, *pixels):
    source = f"F.upsample(x, [1, 4], mode='bilinear', data_format='NHWC', {how})"
    return Call(source, x=[[[[0], [12]]]]).gives([[[[n] for n in pixels]]]).on("float64")


HUGE, SINGLES = [2**32 + 2] * 2, floats([0.7, 1.4])

TestNearestInterpV2 = op_cases(
    "nearest_interp_v2",
    paddle._C_ops.nearest_interp,
    *current("nearest"),
    # 41 * (2 / 82) is 1, but in float32 a little less.
    nearest("float32 rounding chooses the pixel", (1, 82), X=[[[[1, 2]]]]).gives(
        [[[[1] * 42 + [2] * 40]]]
    ),
    # 17 / 1.7 is 10, but with 1.7 as a float32 a little less.
    nearest("the double chooses the pixel", (1, 18), [1, 1.7], X=(1, 1, 1, 11), scale=[1.0, 1.7]),
    nearest("integer scale beyond int32", (4, 4), HUGE, OutSize=ints([4, 4]), scale=HUGE),
    nearest("gradient adds in float32", (1, 3), X=(1, 1, 1, 1))
    .gradients(X=[[[[1]]]], weights=[[[[4096, 1, -4096]]]])
    .on("bfloat16"),
    *doubled("F.interpolate({}, (4, 6))", (4, 6)),
    *doubled("F.interpolate({}, int64([4, 6]))", (-1, -1), is_open=False),
    *doubled("F.interpolate({}, [int64(4), 6])", (-1, 6), "Ops take more dtypes"),
    *doubled("F.interpolate({}, scale_factor=2)", (-1, 6)),
    *doubled("F.upsample({}, scale_factor=[2, 2.0], mode='NEAREST')", (-1, 6)),
    *doubled("F.interpolate({}, None, float64([2]))", (-1, -1), "`scale_factor` may be float64"),
    interpolate("[3, 2, 5], data_format='NCDHW'", x=(1, 1, 2, 3, 2)).and_gradient(),
    interpolate("[2, 2, 1], data_format='ndhwc'", x=(1, 1, 2, 1, 3))
    .gives(lambda x: x.repeat(2, 1))
    .on("float64"),
    Call("F.upsample(x, scale_factor=2)", x=(1, 2, 3, 5)).on("int32"),
    Call("F.upsample(x, [1, 82])", x=(1, 1, 1, 2)),
    Call("F.upsample(x, [1, 2])", x=(0, 2, 3, 5)).differs("Zero-size operands work"),
    # An inf stays at its pixel.
    Call("grad(F.upsample(x, None, s), [[[[inf, 1, 1, 1], [1] * 4]]])", x=(1, 1, 1, 2), s=[2, 2])
    .gives([[[[inf, 4]]]], None)
    .differs("None for `scale_factor`"),
    shape_after("[1, 2 - 1e-10]").differs("scale has a double's precision"),
    shape_after("float32([1, 1.4])").differs("scale has a double's precision"),
    shape_after("[1, float(np.float32(1.4))]")
    .gives(ints([1, 1, 1, 7]))
    .differs("A scale that is a float32"),
    *mistakes(),
    interpolate("[4]", x=(1, 2, 3)).raises(ValueError, "takes a 4-D or 5-D tensor"),
    reference=resized,
)

TestBilinearInterpV2 = op_cases(
    "bilinear_interp_v2",
    paddle._C_ops.bilinear_interp,
    *current("bilinear"),
    bilinear("weights are rounded", (7, 3), X=(1, 2, 3, 4)).on(HALVES, "float32"),
    bilinear("to one pixel", (1, 1)),
    bilinear("from one pixel", (2, 3), X=(1, 1, 1, 1), align_corners=True),
    bilinear("same shape at any scale", (3, 4), X=(1, 1, 3, 4), scale=[1.2, 1.2]),
    bilinear("one scale for both axes", (4, 7), [1.5, 1.5], Scale=floats([1.5])),
    bilinear("float32 product", (7, 7), SINGLES.tolist(), X=(1, 1, 10, 5), scale=SINGLES.tolist()),
    bilinear("exact product", (6, 6), SINGLES.tolist(), X=(1, 1, 10, 5), Scale=SINGLES),
    Case("a mean is truncated", X=[[[[0, 255]]]], out_h=1, out_w=5)
    .gives([[[[0, 63, 127, 191, 255]]]])
    .on("uint8"),
    Case(X=(2, 2), interp_method="nearest").raises(ValueError, "takes a 4-D or 5-D"),
    Case(X=(1, 1, 1, 1, 1)).raises(ValueError, "takes a 4-D tensor"),
    Case(X=(1, 1, 0, 2), out_h=1, out_w=1).raises(ValueError, "has no pixels"),
    Case(X=(1, 1, 2, 2), out_h=1, out_w=1).raises(TypeError, "int32").on("int32"),
    Case(X=(1, 1, 2, 2), data_layout="AnyLayout").raises(ValueError, "the layout must be"),
    Case(X=(1, 1, 2, 2), interp_method="area").raises(NotImplementedError, "interp_method='area'"),
    *(
        interpolate(f"[5, 9], mode='bilinear', {how}", x=(1, 2, 3, 5)).and_gradient()
        for how in ("align_corners=True", "align_mode=1")
    ),
    bilinear(
        "halved with corners aligned", (2, 3), X=(1, 1, 5, 7), scale=[0.5, 0.5], align_corners=True
    ).onnx(),
    interpolate("[2, 2], mode='area'").and_gradient(),
    interpolate("2, mode='area', data_format='NCW'", x=(1, 2, 3)),
    interpolate("[1, 2, 1], mode='area', data_format='NCDHW'", x=(1, 1, 2, 3, 2)),
    interpolate("[1], mode='area', data_format='NWC'", x=(1, 2, 2))
    .gives([[[2, 3]]])
    .differs("by area"),
    stretched("", 0, 3, 9, 12),
    stretched("align_mode=1", 0, 6, 12, 12),
    stretched("align_corners=True", 0, 4, 8, 12).differs("has float64 weights"),
    Call("F.upsample(x, [1, 3], mode='bilinear', align_mode=1)", x=[[[[0, 3]]]])
    .gives([[[[0, 2, 3]]]])
    .within(4)
    .differs("has float64 weights")
    .and_gradient([[[[5 / 3, 13 / 3]]]], differs="has float64 weights")
    .on("float64"),
    reference=resized,
)


def blended(method, old, new, scale):
    """From the size `old` to `new`, which is also what `scale` makes of it."""
    to, x = partial(case, method, X=(1, 2, *old)), (1, 1, *old)
    first, last = {1: ("NCW", "NWC"), 2: ("NCHW", "NHWC"), 3: ("NCDHW", "NDHWC")}[len(old)]
    lone = (*new[:-1], 1)
    halves, halved = [2.0] * (len(old) - 1) + [0.25], (*(2 * n for n in old[:-1]), 1)
    yield to("edges aligned", new).onnx()
    yield to("first pixels aligned", new, align_mode=1)
    yield to("corners aligned", new, align_corners=True).onnx()
    yield to("channels last", new, X=(2, *old, 2), data_layout="NHWC")
    yield to("to a lone pixel", lone)
    yield to("to a lone corner", lone, align_corners=True)
    yield to("to a lone pixel by a scale", halved, halves, scale=halves).onnx()
    yield to("to a lone pixel by a tensor", lone, OutSize=ints(lone))
    yield to("scale spaces the pixels", new, scale, scale=scale)
    yield to("scale tensor first", new, scale, Scale=floats(scale), scale=[3.0] * len(old))
    listed = [*(ints([n]) for n in new[:-1]), np.int64(new[-1])]
    yield to("list of sizes first", new, SizeTensor=listed, OutSize=ints(old), scale=halves)
    nearly, short = [2 - 1e-10] * len(old), tuple(2 * n - 1 for n in old)
    yield to("scale is a double", short, nearly, scale=nearly)
    yield to("scale tensor is a double", short, nearly, Scale=np.array(nearly))
    yield to("empty batch", new, X=(0, 2, *old))
    yield Case(X=(1, 1, *[1] * (len(old) % 3 + 1)), interp_method=method).raises(
        ValueError, f"takes a {len(x)}-D"
    )
    doubled = [2 * n for n in old]
    yield interpolate(f"{doubled}, mode={method!r}, data_format={first!r}", x).and_gradient()
    yield interpolate(f"None, 2, {method!r}, data_format={last!r}", (1, *old, 2))


TestLinearInterpV2 = op_cases(
    "linear_interp_v2",
    paddle._C_ops.linear_interp,
    *blended("linear", (5,), (8,), [1.75]),
    nearest("the attribute chooses a volume", (3, 2, 5), X=(1, 1, 2, 3, 2)),
    nearest("the attribute chooses an image", (4, 3), **TWO_SIZES),
    reference=resized,
)
TestBicubicInterpV2 = op_cases(
    "bicubic_interp_v2",
    paddle._C_ops.bicubic_interp,
    *blended("bicubic", (3, 5), (5, 4), [1.75, 0.875]),
    nearest("the attribute chooses a volume", (3, 2, 5), X=(1, 1, 2, 3, 2)),
    *(bilinear(f"the attribute chooses bilinear {n}", (4, 7), align_mode=n) for n in (0, 1)),
    reference=resized,
)
TestTrilinearInterpV2 = op_cases(
    "trilinear_interp_v2",
    paddle._C_ops.trilinear_interp,
    *blended("trilinear", (2, 3, 5), (3, 5, 4), [1.5, 1.75, 0.875]),
    reference=resized,
)

TestNearestInterp = op_cases("nearest_interp", None, *retired("nearest"), reference=resized)
TestBilinearInterp = op_cases("bilinear_interp", None, *retired("bilinear"), reference=resized)
