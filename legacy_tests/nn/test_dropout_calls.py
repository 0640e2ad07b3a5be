"""F.dropout, and the functions that drop whole channels."""

import numpy as np

from legacy_tests.nn.test_dropout_op import DOWNGRADE, DOWNSCALE, SPECIALS, philox_mask
from legacy_tests.samples import FLOATS, inf, nan
from minigraph.peers.expressions import counting
from minigraph.testing import Call, api_cases

X, SHAPES = (4, 5, 6), [(2, 3), (), (2, 0, 3)]
DOWN, INFER = f"mode='{DOWNSCALE}'", f"training=False, mode='{DOWNSCALE}'"
AXES = {"1": (1, 5, 1), "[0, 2]": (4, 1, 6), "(2, 1)": (1, 5, 6), "[0, 1, 2]": X}
OTHER_MASK, AT_P_1 = "A seed gives other numbers", "zeroes inf and nan"


def kept(shape, p):
    """A Call's seed is 1."""
    return philox_mask(shape, p, key=(1, 0)).astype("float64")


def scales(source, factors, shape=X, *differs, gradient_differs=()):
    """A call that multiplies `x` by `factors`, and the gradient's weights too."""
    call = Call(source, x=lambda dtype: (-counting(*shape)).astype(dtype)).differs(*differs)
    return call.gives(lambda x: (x * factors).astype(x.dtype)).and_gradient(
        lambda x: (-x * factors).astype(x.dtype), differs=gradient_differs or differs
    )


def drops(source, factors, shape=X):
    assert factors.any() and not factors.all()
    return scales(source, factors, shape, OTHER_MASK)


def with_specials(how, *differs):
    x = SPECIALS.reshape(8, 5)
    yield Call(f"F.dropout(x, 0, {how})", x=x).gives(x)
    yield Call(f"F.dropout(x, 1, {how})", x=x).gives(np.zeros((8, 5))).differs(*differs)
    gradient = Call(f"grad(F.dropout(x, 1, {how}), [[inf, nan]])", x=[[nan, inf]])
    yield gradient.gives([[0, 0]]).differs(AT_P_1)


def with_a_tensor(p):
    """It is 0.75, and has no gradient."""
    x, call = counting(*X), f"F.dropout(x, {p}"
    whole, along = np.float32(4 * x * kept(X, 0.75)), np.float32(4 * x * kept(6, 0.75))
    row = Call(f"{call})", x=x).gives(whole).differs(OTHER_MASK)
    yield row.and_gradient(whole, None, differs=OTHER_MASK)
    yield Call(f"{call}, axis=2)", x=x).gives(along).differs(OTHER_MASK)
    yield Call(f"{call}, {INFER})", x=x).gives(x / 4)


def channels(name, layout, shape):
    mask = kept([n if letter in "NC" else 1 for n, letter in zip(shape, layout, strict=True)], 0.5)
    yield drops(f"F.{name}(x, 0.5, True, '{layout}')", 2 * mask, shape)
    yield Call(f"F.{name}(x, 0.5, False, '{layout}')", x=shape).gives(lambda x: x)
    yield Call(f"F.{name}(x)", x=shape[1:]).raises(ValueError, "-D, but is")
    yield Call(f"F.{name}(x, data_format='CN')", x=shape).raises(ValueError, "data_format must be")


def mistake(arguments, error, match, dtype="float32"):
    return Call(f"F.dropout({dtype}(counting(2, 3)), {arguments})").raises(error, match)


TestDropoutFunctions = api_cases(
    drops("F.dropout(x)", 2 * kept(X, 0.5)),
    drops("F.dropout(x)", 2 * kept(40, 0.5), (40,)),
    drops("F.dropout(x, 0.75)", 4 * kept(X, 0.75)).on(FLOATS),
    drops(f"F.dropout(x, 0.75, {DOWN})", kept(X, 0.75)).on(FLOATS),
    scales("F.dropout(x)", 2 * kept((), 0.5), (), gradient_differs=OTHER_MASK),
    scales("F.dropout(x)", 0, (0, 2)),
    *(scales("F.dropout(x, 0.0)", 1, shape, gradient_differs="with p = 0") for shape in SHAPES),
    *(scales("F.dropout(x, 1.0)", 0, shape) for shape in SHAPES),
    scales(f"F.dropout(x, 0.0, {DOWN})", 1, gradient_differs="with p = 0"),
    scales(f"F.dropout(x, 1.0, {DOWN})", 0),
    *with_specials("None"),
    *with_specials(DOWN),
    *with_specials("axis=1", AT_P_1),
    *with_specials(f"axis=1, {DOWN}", AT_P_1),
    *with_a_tensor("float32([0.75])"),
    *with_a_tensor("float64(0.75)"),
    Call("F.dropout(x, paddle.full([1], 1.0))", x=(2, 3)).gives(lambda x: 0 * x),
    # At inference.
    *(scales("F.dropout(x, 0.25, training=False)", 1, shape) for shape in [*SHAPES, (1,)]),
    *(scales(f"F.dropout(x, 0.25, {INFER})", 0.75, shape) for shape in [(2, 3), (2, 0)]),
    *(scales(f"F.dropout(x, 0.25, {INFER})", 0.75, shape, "below rank 2") for shape in [(), (7,)]),
    scales(f"F.dropout(x, 0.35, {INFER})", 1 - 0.35, X, "p is narrowed").on("float64"),
    scales(f"F.dropout(x, 0.25, 0, {INFER})", 0.75),
    # Whole slices.
    *(drops(f"F.dropout(x, axis={axis})", 2 * kept(along, 0.5)) for axis, along in AXES.items()),
    *(drops(f"F.dropout(x, axis={a}, {DOWN})", kept(s, 0.5)).open_sizes() for a, s in AXES.items()),
    *(
        Call(f"F.dropout(x, axis={axis})", x=(0, 3))
        .gives(lambda x: x)
        .open_sizes()
        .differs("Zero-size operands work")
        for axis in (0, 1)
    ),
    Call("F.dropout(x, 1.0, 0)", x=[1, 2]).gives([0, 0]).differs("takes p = 1"),
    Call("F.dropout(x, 0.999999, 0)", x=[inf]).gives([nan]),
    *channels("dropout2d", "NCHW", (4, 5, 2, 3)),
    *channels("dropout2d", "NHWC", (4, 2, 3, 5)),
    *channels("dropout3d", "NCDHW", (4, 5, 2, 1, 3)),
    *channels("dropout3d", "NDHWC", (4, 2, 1, 3, 5)),
    # Mistakes.
    mistake("float64([1.5])", ValueError, r"between 0 and 1, but is 1\.5"),
    mistake("float64([1.5]), training=False", ValueError, r"between 0 and 1, but is 1\.5"),
    mistake("data([2])", ValueError, "must have one element"),
    mistake("'0.5'", TypeError, "must be a number or a tensor"),
    mistake("0.5j", TypeError, "p must be a real number"),
    *(mistake(p, ValueError, "between 0 and 1") for p in ("1.2", "-0.1, training=False", "nan")),
    *(mistake(f"axis={a}", TypeError, "axis must be a list of ints") for a in (1.2, [0, 1.0])),
    *(mistake(f"axis={a}", ValueError, r"each in \[0, 1\]") for a in (2, [0, -1])),
    *(mistake(f"axis={a}", ValueError, "1 to 2 axes") for a in ([], [0, 1, 1])),
    mistake("mode='abc'", ValueError, "mode must be one of"),
    mistake(f"mode='{DOWNGRADE}'", ValueError, DOWNSCALE),
    mistake("inplace=True", ValueError, "not supported"),
    mistake("", TypeError, "is bool, but must be one of float16", "bool_"),
    mistake("", TypeError, "is int32, but must be one of float16", "int32"),
    mistake("", TypeError, "is complex64, but must be one of float16", "complex64"),
    Call("F.dropout(np.ones(2))").raises(TypeError, "x must be a tensor"),
    Call(f"paddle._C_ops.dropout(data([2]), None, 0.5, False, '{DOWNSCALE}', 0, False)").raises(
        ValueError, DOWNGRADE
    ),
)
