"""Reductions over axes: mean, sum, prod, logsumexp, all and any."""

from collections.abc import Sequence
from functools import partial

from minigraph.core import dtypes, shapes
from minigraph.core.dtypes import DType
from minigraph.core.errors import require_default
from minigraph.ir.common.kinds import IntArray
from minigraph.ir.common.operand import Operand
from minigraph.ir.common.storage import WideInts
from minigraph.ir.context import emit
from minigraph.ir.correspondence import Link, correspond
from minigraph.ir.declaration import Spelled, op
from minigraph.ir.exports import export
from minigraph.ir.fields import Pir
from minigraph.ir.legacy import legacy_op
from minigraph.ir.onnx_rules import ONNX_DTYPES, OnnxBuilder, Wire, to_onnx
from minigraph.ir.pir import PirOp, pir_op
from minigraph.kernels.math import logic, reduction
from minigraph.ops.arguments import DTypeLike, IntsLike, require_tensor
from minigraph.ops.math.cast import cast_if_needed
from minigraph.ops.math.reducing import AXES, NO_DTYPES, constant_axes, in_onnx, legacy_form, listed
from minigraph.tracing import Ints, Kernel, Symbol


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


@legacy_op("reduce_mean", **NO_DTYPES | {"dtypes": dtypes.INEXACT})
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


correspond(legacy_reduce_mean, pir_mean, x="X", axis=AXES, keepdim="keep_dim")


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
    axis=AXES,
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


@op(
    "prod",
    legacy=legacy_form("reduce_prod"),
    dtypes=reduction.product.dtypes,
    axis=Spelled("dim", (0,)),
    keepdim="keep_dim",
)
def prod_op(
    x: Symbol, axis: IntArray = (), *, keepdim: bool = False, reduce_all: bool = False
) -> Symbol:
    return reduction.product(x, () if reduce_all else axis, keepdim)


@prod_op.grad("x")
def _(x: Symbol, out_grad: Symbol, axis: Ints, reduce_all: bool) -> Symbol:
    return reduction.product_grad(x, out_grad, () if reduce_all else axis)


@export("paddle", method=True)
def prod(
    x: Operand,
    axis: IntsLike | None = None,
    keepdim: bool = False,
    dtype: DTypeLike | None = None,
    out: None = None,
    name: str | None = None,
) -> Operand:
    """The product over `axis`, of `x` cast to `dtype`. Integers keep their dtype, and wrap."""
    require_default("out", out, None)
    if dtype is not None:
        x = cast_if_needed(require_tensor(x), dtypes.as_dtype(dtype))
    return emit(prod_op, x, listed(axis), keepdim, axis is None, name=name)


@op("logsumexp", dtypes=reduction.log_sum_exp.dtypes, axis=Spelled("axis", (0,)))
def logsumexp_op(
    x: Symbol, *, axis: Ints = (), keepdim: bool = False, reduce_all: bool = False
) -> Symbol:
    return reduction.log_sum_exp(x, () if reduce_all else axis, keepdim)


@logsumexp_op.grad("x")
def _(x: Symbol, out_grad: Symbol, axis: Ints, reduce_all: bool) -> Symbol:
    return reduction.log_sum_exp_grad(x, out_grad, () if reduce_all else axis)


@export("paddle", method=True)
def logsumexp(
    x: Operand,
    axis: int | Sequence[int] | None = None,
    keepdim: bool = False,
    name: str | None = None,
    *,
    out: None = None,
) -> Operand:
    """log(sum(exp(x))) over `axis`, without overflowing on the way."""
    require_default("out", out, None)
    axes = constant_axes(axis)
    return emit(logsumexp_op, x, axes, keepdim, not axes, name=name)


def _quantifier(
    name: str, forward: Kernel[[Symbol, Ints, bool], Symbol], onnx_type: str
) -> PirOp[..., Symbol]:
    @legacy_op(f"reduce_{name}", **NO_DTYPES | {"differentiable": False, "dtypes": forward.dtypes})
    def legacy(
        X: Symbol, *, dim: WideInts = (0,), keep_dim: bool = False, reduce_all: bool = False
    ) -> Symbol:
        return forward(X, () if reduce_all else dim, keep_dim)

    @pir_op(f"pd_op.{name}", differentiable=False)
    def pir(x: Symbol, *, axis: WideInts = (), keepdim: bool = False) -> Symbol:
        return forward(x, axis, keepdim)

    @to_onnx(pir, ONNX_DTYPES)
    def _(onnx: OnnxBuilder, op: Pir.all) -> Wire:
        flags = onnx.cast(op.x, dtypes.bool_)
        if not op.x.ndim:
            return onnx("Identity", flags)
        axes = shapes.reduction_axes(op.axis, op.x.ndim)
        extreme = onnx(onnx_type, onnx.cast(flags, dtypes.int32), axes, keepdims=op.keepdim)
        return onnx("Greater", extreme, onnx.constant(0, dtypes.int32))

    correspond(legacy, pir, x="X", axis=AXES, keepdim="keep_dim")
    return pir


pir_all = _quantifier("all", logic.all_over, "ReduceMin")
pir_any = _quantifier("any", logic.any_over, "ReduceMax")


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
    return emit(pir_all, x, listed(axis), keepdim, name=name)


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
    return emit(pir_any, x, listed(axis), keepdim, name=name)


@to_onnx(pir_mean_all)
def _(onnx: OnnxBuilder, op: Pir.mean_all) -> Wire:
    return onnx("ReduceMean", op.x, keepdims=0)


@to_onnx(pir_sum, ONNX_DTYPES)
def _(onnx: OnnxBuilder, op: Pir.sum) -> Wire:
    if op.x.dtype.is_inexact:
        return in_onnx("ReduceSum", onnx, op)
    onnx.require(op.dtype in (None, *dtypes.INDICES), "it also casts")
    x, axes = onnx.cast(op.x, dtypes.int64), onnx.fixed(op.axis, "axes")

    def total(part: Wire) -> Wire:
        along = shapes.reduction_axes(axes, op.x.ndim)
        return onnx("ReduceSum", part, along, keepdims=op.keepdim) if op.x.ndim else part

    if op.x.dtype is not dtypes.int64:
        return onnx.cast(total(x), op.dtype or dtypes.int64)
    # ONNX Runtime adds integers as doubles, which hold only each half exactly.
    base = onnx.constant(2**32, dtypes.int64)
    low = onnx("Mod", x, base)
    high = onnx("Mul", total(onnx("Div", onnx("Sub", x, low), base)), base)
    return onnx.cast(onnx("Add", high, total(low)), op.dtype or dtypes.int64)


to_onnx(pir_mean)(partial(in_onnx, "ReduceMean"))
to_onnx(prod_op)(partial(in_onnx, "ReduceProd"))
to_onnx(logsumexp_op)(partial(in_onnx, "ReduceLogSumExp"))
