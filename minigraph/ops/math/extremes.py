"""The largest and the least along axes: max, min, amax, amin, argmax and argmin."""

from collections.abc import Sequence
from functools import partial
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
from minigraph.ir.onnx_rules import ONNX_NUMBERS, OnnxBuilder, Wire, to_onnx
from minigraph.ir.pir import PirOp, pir_op
from minigraph.kernels.math import reduction
from minigraph.ops.arguments import DTypeLike, IntsLike
from minigraph.ops.manipulation.integers import integer
from minigraph.ops.math.reducing import AXES, NO_DTYPES, in_onnx, listed
from minigraph.tracing import Ints, Kernel, Symbol, by_value

Reduction = Kernel[[Symbol, Ints, bool], Symbol]
Search = Kernel[[Symbol, Ints, bool, DType], Symbol]


def _extreme(name: str, find: Reduction, onnx_type: str) -> PirOp[..., Symbol]:
    @legacy_op(f"reduce_{name}", **NO_DTYPES | {"dtypes": find.dtypes})
    def legacy(
        X: Symbol, *, dim: IntArray = (0,), keep_dim: bool = False, reduce_all: bool = False
    ) -> Symbol:
        return find(X, () if reduce_all else dim, keep_dim)

    @legacy.gradient_op("X")
    def _(
        X: Symbol, Out: Symbol, Out_GRAD: Symbol, *, dim: IntArray = (0,), reduce_all: bool = False
    ) -> Symbol:
        return reduction.extreme_grad(X, Out, Out_GRAD, () if reduce_all else dim)

    @pir_op(f"pd_op.{name}")
    def pir(x: Symbol, axis: IntArray = (), *, keepdim: bool = False) -> Symbol:
        return find(x, axis, keepdim)

    @pir.gradient_op("x")
    def _(x: Symbol, out: Symbol, out_grad: Symbol, axis: IntArray = ()) -> Symbol:
        return reduction.extreme_grad(x, out, out_grad, axis)

    correspond(legacy, pir, x="X", axis=AXES, keepdim="keep_dim")
    to_onnx(pir, ONNX_NUMBERS)(partial(in_onnx, onnx_type))
    return pir


def _over_constant_axes(name: str, find: Reduction, onnx_type: str) -> PirOp[..., Symbol]:
    @legacy_op(f"reduce_{name}", **NO_DTYPES | {"dtypes": find.dtypes})
    def legacy(
        X: Symbol, *, dim: WideInts = (0,), keep_dim: bool = False, reduce_all: bool = False
    ) -> Symbol:
        return find(X, () if reduce_all else dim, keep_dim)

    @legacy.gradient_op("X")
    def _(
        X: Symbol, Out: Symbol, Out_GRAD: Symbol, *, dim: Ints = (0,), reduce_all: bool = False
    ) -> Symbol:
        return reduction.extreme_grad(X, Out, Out_GRAD, () if reduce_all else dim)

    @pir_op(f"pd_op.{name}")
    def pir(x: Symbol, *, axis: WideInts = (), keepdim: bool = False) -> Symbol:
        return find(x, axis, keepdim)

    @pir.gradient_op("x")
    def _(x: Symbol, out: Symbol, out_grad: Symbol, *, axis: Ints = ()) -> Symbol:
        return reduction.extreme_grad(x, out, out_grad, axis)

    correspond(legacy, pir, x="X", axis=AXES, keepdim="keep_dim")
    to_onnx(pir, ONNX_NUMBERS)(partial(in_onnx, onnx_type))
    return pir


def _index_of(name: str, search: Search, onnx_type: str) -> PirOp[..., Symbol]:
    def lower(x: Symbol, axis: Scalar, keepdims: bool, flatten: bool, dtype: DType) -> Symbol:
        if not isinstance(axis, Symbol):  # Paddle checks it even if it flattens
            shapes.normalize_axis(kinds.accept("axis", kinds.integer, axis), x.ndim)
        return search(x, () if flatten else (by_value(axis),), keepdims, dtype)

    @legacy_op(f"arg_{name}", differentiable=False, dtypes=search.dtypes)
    def legacy(
        X: Symbol,
        *,
        axis: Annotated[Scalar, Wide(), Mark.INTEGERS],
        keepdims: bool = False,
        flatten: bool = False,
        dtype: DType | None = dtypes.int64,
    ) -> Symbol:
        return lower(X, axis, keepdims, flatten, dtype or dtypes.int64)

    @pir_op(f"pd_op.arg{name}", differentiable=False)
    def pir(
        x: Symbol,
        axis: Scalar,
        *,
        keepdims: bool = False,
        flatten: bool = False,
        dtype: DType = dtypes.int64,
    ) -> Symbol:
        return lower(x, axis, keepdims, flatten, dtype)

    dtype = Link(("dtype",), lambda op: op.dtype or dtypes.int64, lambda build, t: {"dtype": t})
    correspond(legacy, pir, x="X", axis="axis", keepdims="keepdims", flatten="flatten", dtype=dtype)

    @to_onnx(pir, ONNX_NUMBERS, ranks=range(1, 64))
    def _(onnx: OnnxBuilder, op: Pir.argmax) -> Wire:
        if op.flatten:
            place = onnx(onnx_type, onnx("Reshape", op.x, [-1]), axis=0, keepdims=0)
            index = onnx("Reshape", place, [1] * op.x.ndim) if op.keepdims else place
        else:
            index = onnx(onnx_type, op.x, axis=onnx.fixed(op.axis, "axis"), keepdims=op.keepdims)
        return onnx.cast(index, op.dtype)

    return pir


pir_max = _extreme("max", reduction.max_over, "ReduceMax")
pir_min = _extreme("min", reduction.min_over, "ReduceMin")
pir_amax = _over_constant_axes("amax", reduction.max_over, "ReduceMax")
pir_amin = _over_constant_axes("amin", reduction.min_over, "ReduceMin")
pir_argmax = _index_of("max", reduction.argmax, "ArgMax")
pir_argmin = _index_of("min", reduction.argmin, "ArgMin")


@export("paddle", method=True)
def max(
    x: Operand, axis: IntsLike | None = None, keepdim: bool = False, name: str | None = None
) -> Operand:
    """The largest element along `axis`, or nan. Ties share the gradient."""
    return emit(pir_max, x, listed(axis), keepdim, name=name)


@export("paddle", method=True)
def min(
    x: Operand, axis: IntsLike | None = None, keepdim: bool = False, name: str | None = None
) -> Operand:
    """The least element along `axis`, or nan. Ties share the gradient."""
    return emit(pir_min, x, listed(axis), keepdim, name=name)


@export("paddle", method=True)
def amax(
    x: Operand,
    axis: int | Sequence[int] | None = None,
    keepdim: bool = False,
    name: str | None = None,
    *,
    out: None = None,
) -> Operand:
    """`max`, over axes that are constants."""
    require_default("out", out, None)
    return emit(pir_amax, x, listed(axis), keepdim, name=name)


@export("paddle", method=True)
def amin(
    x: Operand,
    axis: int | Sequence[int] | None = None,
    keepdim: bool = False,
    name: str | None = None,
    *,
    out: None = None,
) -> Operand:
    """`min`, over axes that are constants."""
    require_default("out", out, None)
    return emit(pir_amin, x, listed(axis), keepdim, name=name)


def _single(axis: int | Operand | None) -> int | Operand:
    return 0 if axis is None else integer("axis", axis)


@export("paddle", method=True)
def argmax(
    x: Operand,
    axis: int | Operand | None = None,
    keepdim: bool = False,
    dtype: DTypeLike = "int64",
    name: str | None = None,
) -> Operand:
    """The index of the first largest element along `axis`, or in the flattened `x`. Skips nan."""
    return emit(pir_argmax, x, _single(axis), keepdim, axis is None, dtype, name=name)


@export("paddle", method=True)
def argmin(
    x: Operand,
    axis: int | Operand | None = None,
    keepdim: bool = False,
    dtype: DTypeLike = "int64",
    name: str | None = None,
) -> Operand:
    """The index of the first least element along `axis`, or in the flattened `x`. Skips nan."""
    return emit(pir_argmin, x, _single(axis), keepdim, axis is None, dtype, name=name)
