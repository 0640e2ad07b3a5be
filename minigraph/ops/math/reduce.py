"""Reductions over axes: mean, sum, max, argmax, all and any."""

from functools import partial
from numbers import Integral
from typing import Annotated

from minigraph.core import dtypes, shapes
from minigraph.core.dtypes import DType
from minigraph.core.errors import require_default
from minigraph.ir.common import kinds
from minigraph.ir.common.kinds import IntArray, Scalar
from minigraph.ir.common.operand import Operand
from minigraph.ir.common.storage import Mark, Wide, WideInts
from minigraph.ir.context import emit
from minigraph.ir.correspondence import Link, correspond
from minigraph.ir.exports import export
from minigraph.ir.fields import Pir
from minigraph.ir.legacy import legacy_op
from minigraph.ir.legacy.definition import LegacyOptions
from minigraph.ir.onnx_rules import OnnxBuilder, Wire, to_onnx
from minigraph.ir.pir import PirOp, pir_op
from minigraph.kernels.math import logic, reduction
from minigraph.ops.arguments import DTypeLike, IntsLike, require_tensor
from minigraph.ops.math.cast import cast_if_needed
from minigraph.tracing import Ints, Kernel, Symbol, by_value

# PIR says "all axes" with an empty list; a legacy op has a flag that overrides its list.
_AXES = Link(
    ("dim", "reduce_all"),
    read=lambda op: () if op.reduce_all else op.dim,
    write=lambda build, axis: {"dim": axis, "reduce_all": isinstance(axis, tuple) and not axis},
)
# Every legacy reduction carries both dtypes, though only reduce_sum has a use for them.
_NO_DTYPES = LegacyOptions(ignores={"in_dtype": -1}, fixes={"out_dtype": -1})


@legacy_op("mean", dtypes=dtypes.INEXACT)
def legacy_mean(X: Symbol) -> Symbol:
    return reduction.mean(X, (), False)


@legacy_mean.gradient_op("X")
def _(X: Symbol, Out_GRAD: Symbol) -> Symbol:
    return reduction.mean_grad(X, Out_GRAD, ())


@pir_op("pd_op.mean_all")
def pir_mean_all(x: Symbol) -> Symbol:
    return reduction.mean(x, (), False)


@pir_mean_all.gradient_op("x")
def _(x: Symbol, out_grad: Symbol) -> Symbol:
    return reduction.mean_grad(x, out_grad, ())


correspond(legacy_mean, pir_mean_all, x="X")


@legacy_op("reduce_mean", **_NO_DTYPES | {"dtypes": dtypes.INEXACT})
def legacy_reduce_mean(
    X: Symbol, *, dim: IntArray = (0,), keep_dim: bool = False, reduce_all: bool = False
) -> Symbol:
    return reduction.mean(X, () if reduce_all else dim, keep_dim)


@legacy_reduce_mean.gradient_op("X")
def _(X: Symbol, Out_GRAD: Symbol, *, dim: IntArray = (0,), reduce_all: bool = False) -> Symbol:
    return reduction.mean_grad(X, Out_GRAD, () if reduce_all else dim)


@pir_op("pd_op.mean")
def pir_mean(x: Symbol, axis: IntArray = (), *, keepdim: bool = False) -> Symbol:
    return reduction.mean(x, axis, keepdim)


@pir_mean.gradient_op("x")
def _(x: Symbol, out_grad: Symbol, axis: IntArray = ()) -> Symbol:
    return reduction.mean_grad(x, out_grad, axis)


correspond(legacy_reduce_mean, pir_mean, x="X", axis=_AXES, keepdim="keep_dim")


@export("paddle", method=True)
def mean(
    x: Operand,
    axis: IntsLike | None = None,
    keepdim: bool = False,
    name: str | None = None,
    *,
    dtype: DTypeLike | None = None,
) -> Operand:
    """The mean over `axis`, or over everything if that is None or empty. Of nothing, it is nan."""
    if dtype is not None:
        x = cast_if_needed(require_tensor(x), dtypes.as_dtype(dtype))
    return emit(pir_mean, x, () if axis is None else axis, keepdim, name=name)


@legacy_op(
    "reduce_sum",
    api_order="X dim out_dtype keep_dim",
    api_order_if={"reduce_all": "X dim keep_dim reduce_all out_dtype"},
)
def legacy_reduce_sum(
    X: Symbol,
    *,
    dim: IntArray = (0,),
    keep_dim: bool = False,
    reduce_all: bool = False,
    in_dtype: DType | None = None,
    out_dtype: DType | None = None,
) -> Symbol:
    """As in Paddle, `in_dtype` changes nothing, even if it is not that of X."""
    return reduction.sum_over(X, () if reduce_all else dim, keep_dim, out_dtype)


@legacy_reduce_sum.gradient_op("X")
def _(X: Symbol, Out_GRAD: Symbol, *, dim: IntArray = (0,), reduce_all: bool = False) -> Symbol:
    return reduction.sum_grad(X, Out_GRAD, () if reduce_all else dim)


@pir_op("pd_op.sum")
def pir_sum(
    x: Symbol, axis: IntArray = (), *, dtype: DType | None = None, keepdim: bool = False
) -> Symbol:
    return reduction.sum_over(x, axis, keepdim, dtype)


@pir_sum.gradient_op("x")
def _(x: Symbol, out_grad: Symbol, axis: IntArray = ()) -> Symbol:
    return reduction.sum_grad(x, out_grad, axis)


correspond(
    legacy_reduce_sum,
    pir_sum,
    x="X",
    axis=_AXES,
    keepdim="keep_dim",
    # in_dtype only repeats the input's.
    dtype=Link(
        ("out_dtype", "in_dtype"), lambda op: op.out_dtype, lambda build, t: {"out_dtype": t}
    ),
)


@export("paddle", method=True)
def sum(
    x: Operand,
    axis: IntsLike | None = None,
    dtype: DTypeLike | None = None,
    keepdim: bool = False,
    name: str | None = None,
) -> Operand:
    """The sum over `axis`, of `x` cast to `dtype`. By default bool and int32 sum as int64."""
    return emit(pir_sum, x, () if axis is None else axis, dtype, keepdim, name=name)


@legacy_op("reduce_max", **_NO_DTYPES | {"dtypes": reduction.max_over.dtypes})
def legacy_reduce_max(
    X: Symbol, *, dim: IntArray = (0,), keep_dim: bool = False, reduce_all: bool = False
) -> Symbol:
    return reduction.max_over(X, () if reduce_all else dim, keep_dim)


@legacy_reduce_max.gradient_op("X")
def _(
    X: Symbol, Out: Symbol, Out_GRAD: Symbol, *, dim: IntArray = (0,), reduce_all: bool = False
) -> Symbol:
    return reduction.max_grad(X, Out, Out_GRAD, () if reduce_all else dim)


@pir_op("pd_op.max")
def pir_max(x: Symbol, axis: IntArray = (), *, keepdim: bool = False) -> Symbol:
    return reduction.max_over(x, axis, keepdim)


@pir_max.gradient_op("x")
def _(x: Symbol, out: Symbol, out_grad: Symbol, axis: IntArray = ()) -> Symbol:
    return reduction.max_grad(x, out, out_grad, axis)


correspond(legacy_reduce_max, pir_max, x="X", axis=_AXES, keepdim="keep_dim")


@export("paddle", method=True)
def max(
    x: Operand, axis: IntsLike | None = None, keepdim: bool = False, name: str | None = None
) -> Operand:
    """The largest element along `axis`, or nan. Ties share the gradient."""
    return emit(pir_max, x, () if axis is None else axis, keepdim, name=name)


def _argmax(x: Symbol, axis: Scalar, keepdims: bool, flatten: bool, dtype: DType) -> Symbol:
    if not isinstance(axis, Symbol):  # Paddle checks it even if it flattens
        shapes.normalize_axis(kinds.accept("axis", kinds.integer, axis), x.ndim)
    return reduction.argmax(x, () if flatten else (by_value(axis),), keepdims, dtype)


@legacy_op("arg_max", differentiable=False, dtypes=reduction.argmax.dtypes)
def legacy_arg_max(
    X: Symbol,
    *,
    axis: Annotated[Scalar, Wide(), Mark.INTEGERS],
    keepdims: bool = False,
    flatten: bool = False,
    dtype: DType | None = dtypes.int64,
) -> Symbol:
    return _argmax(X, axis, keepdims, flatten, dtype or dtypes.int64)


@pir_op("pd_op.argmax", differentiable=False)
def pir_argmax(
    x: Symbol,
    axis: Scalar,
    *,
    keepdims: bool = False,
    flatten: bool = False,
    dtype: DType = dtypes.int64,
) -> Symbol:
    return _argmax(x, axis, keepdims, flatten, dtype)


correspond(
    legacy_arg_max,
    pir_argmax,
    x="X",
    axis="axis",
    keepdims="keepdims",
    flatten="flatten",
    dtype=Link(("dtype",), lambda op: op.dtype or dtypes.int64, lambda build, t: {"dtype": t}),
)


@export("paddle", method=True)
def argmax(
    x: Operand,
    axis: int | Operand | None = None,
    keepdim: bool = False,
    dtype: DTypeLike = "int64",
    name: str | None = None,
) -> Operand:
    """The index of the first largest element along `axis`, or in the flattened `x`. Skips nan."""
    if axis is not None and not isinstance(axis, Operand):
        axis = kinds.accept("axis", kinds.integer, axis)
    return emit(pir_argmax, x, 0 if axis is None else axis, keepdim, axis is None, dtype, name=name)


def _quantifier(name: str, forward: Kernel[[Symbol, Ints, bool], Symbol]) -> PirOp[..., Symbol]:
    @legacy_op(f"reduce_{name}", **_NO_DTYPES | {"differentiable": False, "dtypes": forward.dtypes})
    def legacy(
        X: Symbol, *, dim: WideInts = (0,), keep_dim: bool = False, reduce_all: bool = False
    ) -> Symbol:
        return forward(X, () if reduce_all else dim, keep_dim)

    @pir_op(f"pd_op.{name}", differentiable=False)
    def pir(x: Symbol, *, axis: WideInts = (), keepdim: bool = False) -> Symbol:
        return forward(x, axis, keepdim)

    correspond(legacy, pir, x="X", axis=_AXES, keepdim="keep_dim")
    return pir


pir_all = _quantifier("all", logic.all_over)
pir_any = _quantifier("any", logic.any_over)


def _listed(axis: object) -> object:
    return () if axis is None else [axis] if isinstance(axis, Integral) else axis


@export("paddle", method=True)
def all(
    x: Operand,
    axis: IntsLike | None = None,
    keepdim: bool = False,
    name: str | None = None,
    *,
    out: None = None,
) -> Operand:
    """Whether no element along `axis` is 0. Of nothing, it is true."""
    require_default("out", out, None)
    return emit(pir_all, x, _listed(axis), keepdim, name=name)


@export("paddle", method=True)
def any(
    x: Operand,
    axis: IntsLike | None = None,
    keepdim: bool = False,
    name: str | None = None,
    *,
    out: None = None,
) -> Operand:
    """Whether some element along `axis` is not 0. Of nothing, it is false."""
    require_default("out", out, None)
    return emit(pir_any, x, _listed(axis), keepdim, name=name)


def _in_onnx(type: str, onnx: OnnxBuilder, op: Pir.mean | Pir.sum | Pir.max) -> Wire:
    onnx.require(getattr(op, "dtype", None) in (None, op.x.dtype), "it also casts")
    axes = shapes.reduction_axes(onnx.fixed(op.axis, "axes"), op.x.ndim)
    return onnx(type, op.x, axes, keepdims=op.keepdim) if axes else op.x


@to_onnx(pir_mean_all)
def _(onnx: OnnxBuilder, op: Pir.mean_all) -> Wire:
    return onnx("ReduceMean", op.x, keepdims=0)


to_onnx(pir_mean)(partial(_in_onnx, "ReduceMean"))
to_onnx(pir_sum)(partial(_in_onnx, "ReduceSum"))
to_onnx(pir_max)(partial(_in_onnx, "ReduceMax"))


@to_onnx(pir_argmax, ranks=range(1, 64))
def _(onnx: OnnxBuilder, op: Pir.argmax) -> Wire:
    onnx.require(not op.flatten, "it flattens first")
    index = onnx("ArgMax", op.x, axis=onnx.fixed(op.axis, "axis"), keepdims=op.keepdims)
    return onnx.cast(index, op.dtype)
