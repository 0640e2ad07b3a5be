"""var, std and median, which are built of other ops. So are Paddle 3's ops of those names."""

from collections.abc import Sequence
from functools import partial
from typing import cast

from minigraph.core import dtypes, shapes
from minigraph.core.errors import require_default, unsupported
from minigraph.ir.common import kinds
from minigraph.ir.common.building import Build
from minigraph.ir.common.operand import Operand
from minigraph.ir.common.substitutes import Slot, substitute
from minigraph.ir.context import emit, named
from minigraph.ir.exports import export
from minigraph.ir.pir import PirOp
from minigraph.ops.arguments import require_tensor
from minigraph.ops.math.reducing import constant_axes
from minigraph.tracing import Ints


def _by_name(op: str, /, *args: object, **attrs: object) -> object:
    return emit(PirOp.named(op), *args, **attrs)


_emit = cast(Build, _by_name)
"""For an API function, what a builder is for a rule."""


def _cast(build: Build, x: Operand, dtype: dtypes.DType) -> Operand:
    return x if x.dtype is dtype else build("pd_op.cast", x, dtype)


def _variance(
    build: Build, x: Operand, axis: Ints, keepdim: bool, correction: float, root: bool
) -> Operand:
    dtypes.require(x.dtype, dtypes.FLOATS)
    wide = _cast(build, x, dtypes.promote(x.dtype, dtypes.float32))
    deviations = build("pd_op.subtract", wide, build("pd_op.mean", wide, axis, True))
    squares = build("pd_op.multiply", deviations, deviations)
    total = build("pd_op.sum", squares, axis, None, keepdim)
    terms, sums = (_cast(build, build("pd_op.numel", t), dtypes.float64) for t in (x, total))
    spare = build("pd_op.scale", build("pd_op.divide", terms, sums), 1.0, -correction)
    result = build("pd_op.divide", total, _cast(build, build("pd_op.relu", spare), wide.dtype))
    return _cast(build, build("pd_op.sqrt", result) if root else result, x.dtype)


def _saved_variance(
    root: bool,
    build: Build,
    x: Slot,
    *,
    axis: Ints = (),
    keepdim: bool = False,
    unbiased: bool = True,
    correction: float = 1.0,
) -> Operand:
    """A build for GPUs exports these. `unbiased` only repeats what `correction` says."""
    return _variance(build, x, axis, keepdim, correction, root)


substitute("pd_op.var")(partial(_saved_variance, False))
substitute("pd_op.std")(partial(_saved_variance, True))


@export("paddle", method=True)
def var(
    x: Operand,
    axis: int | Sequence[int] | None = None,
    unbiased: bool | None = None,
    keepdim: bool = False,
    name: str | None = None,
    *,
    correction: float = 1,
    out: None = None,
) -> Operand:
    """The sum of squared deviations, over their count less `correction`, or less `unbiased`."""
    require_default("out", out, None)
    if unbiased is not None and correction != 1:
        raise ValueError("give unbiased or correction, but not both")
    lost = float(correction if unbiased is None else unbiased)
    return named(
        _variance(_emit, require_tensor(x), constant_axes(axis), keepdim, lost, False), name
    )


@export("paddle", method=True)
def std(
    x: Operand,
    axis: int | Sequence[int] | None = None,
    unbiased: bool = True,
    keepdim: bool = False,
    name: str | None = None,
) -> Operand:
    """The square root of `var`."""
    axes = constant_axes(axis)
    return named(_variance(_emit, require_tensor(x), axes, keepdim, float(unbiased), True), name)


def _median(
    build: Build, x: Operand, axis: Ints, keepdim: bool, mode: str
) -> tuple[Operand, Operand]:
    """Also the index of the lower of the middle two, or of a nan, which sorts last and wins."""
    if mode not in ("avg", "min"):
        raise ValueError(f"mode must be 'avg' or 'min', but is {mode!r}")
    if len(axis) > 1:
        raise unsupported("a median over several axes", "flatten them first")
    shape = shapes.reduced(x.type.shape, axis, keepdim)
    if not (axis and x.ndim):
        median, index = _median(build, build("pd_op.reshape", x, [-1]), (0,), False, mode)
        return build("pd_op.reshape", median, shape), build("pd_op.reshape", index, shape)

    along = shapes.normalize_axis(axis[0], x.ndim)
    values, indices = build("pd_op.argsort", x, along)
    last = build("pd_op.scale", _size(build, x, along), 1.0, -1.0)
    lower = build("pd_op.floor_divide", last, build("pd_op.full", (1,), 2, dtypes.int64))

    def at(ordered: Operand, place: Operand) -> Operand:
        picked = build("pd_op.gather", ordered, place, along)
        return picked if keepdim else build("pd_op.squeeze", picked, [along])

    median, index = at(values, lower), at(indices, lower)
    if mode == "avg":
        both = build("pd_op.add", median, at(values, build("pd_op.subtract", last, lower)))
        median = build("pd_op.scale", both, 0.5)
    if not x.dtype.is_inexact:
        return median, index
    has_nan = build("pd_op.isnan", largest := at(values, last))
    median = build("pd_op.where", has_nan, largest, median)
    return median, build("pd_op.where", has_nan, at(indices, last), index)


def _size(build: Build, x: Operand, axis: int) -> Operand:
    return build("pd_op.slice", build("pd_op.shape64", x), [axis], [axis + 1], axes=[0])


@substitute("pd_op.median", results="out medians")
def _(
    build: Build, x: Slot, *, axis: Ints = (), keepdim: bool = True, mode: str = "avg"
) -> tuple[Operand, Operand]:
    """Paddle's function hands on the second result only in the form that is refused."""
    if mode == "min" and axis:
        raise unsupported("the index of a median", "Paddle settles its ties in an order of its own")
    return _median(build, x, axis, keepdim, mode)


@export("paddle", method=True)
def median(
    x: Operand,
    axis: int | None = None,
    keepdim: bool = False,
    mode: str = "avg",
    name: str | None = None,
    *,
    out: None = None,
) -> Operand | tuple[Operand, Operand]:
    """The mean of the middle two, or nan. "min" takes the lower, with its index along an `axis`."""
    require_default("out", out, None)
    x = require_tensor(x)
    if mode == "avg" and x.dtype is not dtypes.float64:
        x = _cast(_emit, x, dtypes.float32)
    axes = () if axis is None else (kinds.accept("axis", kinds.integer, axis),)
    values, indices = _median(_emit, x, axes, keepdim, mode)
    return (named(values, name), indices) if mode == "min" and axes else named(values, name)
