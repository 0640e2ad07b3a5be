"""gather."""

from typing import Any

from minigraph.core.errors import require_default
from minigraph.kernels.manipulation import lookup
from minigraph.ops.manipulation.integers import integer
from minigraph.ops.toolkit import (
    ONNX_DTYPES,
    Build,
    Change,
    NewInput,
    OnnxBuilder,
    Operand,
    OpView,
    Scalar,
    Symbol,
    api,
    correspond,
    emit,
    legacy_op,
    pir_op,
    to_onnx,
)


@legacy_op("gather", api_order="X Index Axis|axis")
def legacy_gather(X: Symbol, Index: Symbol, Axis: Symbol | None = None, *, axis: int = 0) -> Any:
    return lookup.gather(X, Index, integer("axis", Axis or axis))


@legacy_gather.gradient_op("X")
def _(
    X: Symbol, Index: Symbol, Out_GRAD: Symbol, Axis: Symbol | None = None, *, axis: int = 0
) -> Any:
    return lookup.gather_grad(X, Index, Out_GRAD, Axis or axis)


@pir_op("pd_op.gather")
def pir_gather(x: Symbol, index: Symbol, axis: Scalar = 0) -> Any:
    return lookup.gather(x, index, integer("axis", axis))


@pir_gather.gradient_op("x")
def _(x: Symbol, index: Symbol, out_grad: Symbol, axis: Scalar = 0) -> Any:
    return lookup.gather_grad(x, index, out_grad, axis)


correspond(legacy_gather, pir_gather, x="X", index="Index", axis="Axis|axis")
legacy_gather.stored(ignored={"overwrite": None})
legacy_gather.checkpoint("the axis may be a tensor", NewInput("Axis"))
pir_gather.stored(
    ignored={"overwrite": None},
    changes=[Change((3, 0), "a negative index counts from the end, and is no error")],
)


@legacy_gather.saved_as
def _(build: Build, op: OpView) -> Any:
    """Paddle 2 cannot count the axis from the end."""
    return build(legacy_gather, op.X, op.Index, op.Axis, op.axis % op.X.ndim)


@api
def gather(
    x: Operand, index: Operand, axis: object = None, name: str | None = None, out: None = None
) -> Any:
    """The slices of `x` along `axis`, by default the first, that `index` names."""
    require_default("out", out, None)
    return emit(pir_gather, x, index, 0 if axis is None else integer("axis", axis), name=name)


@to_onnx(pir_gather, ONNX_DTYPES, ranks=range(1, 64))
def _(onnx: OnnxBuilder, op: OpView) -> Any:
    index = onnx("Reshape", op.index, [-1]) if op.index.ndim > 1 else op.index
    return onnx("Gather", op.x, index, axis=onnx.fixed(op.axis, "axis"))
