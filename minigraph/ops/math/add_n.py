"""add_n, which the legacy IR calls `sum`. Both backward passes accumulate gradients with it."""

from typing import Any

from minigraph.kernels.math import reduction
from minigraph.ops.creation.assign import legacy_assign, pir_assign
from minigraph.ops.toolkit import (
    Build,
    OpView,
    Symbols,
    api,
    correspond,
    emit,
    legacy_op,
    pir_op,
    to_onnx,
)


@legacy_op("sum")
def legacy_sum(X: Symbols) -> Any:
    return reduction.add_n(X)


@legacy_sum.gradient
def _(build: Build, op: OpView) -> dict[str, Any]:
    return {"X": [build(legacy_assign, op.Out_GRAD) for _ in op.X]}


@pir_op("pd_op.add_n")
def pir_add_n(inputs: Symbols) -> Any:
    return reduction.add_n(inputs)


@pir_add_n.gradient
def _(build: Build, op: OpView) -> dict[str, Any]:
    return {"inputs": [build(pir_assign, op.out_grad) for _ in op.inputs.symbol]}


correspond(legacy_sum, pir_add_n, inputs="X")


@api
def add_n(inputs: object, name: str | None = None) -> Any:
    """The sum of tensors of one shape and dtype, from left to right."""
    return emit(pir_add_n, inputs, name=name)


to_onnx(pir_add_n)(lambda onnx, op: onnx("Sum", *op.inputs))
