"""transpose, whose gradient is the transpose that undoes it."""

from typing import Any

from minigraph.kernels.manipulation import layout, rearranging
from minigraph.ops.toolkit import (
    ONNX_DTYPES,
    Build,
    Ints,
    OnnxBuilder,
    Operand,
    OpView,
    Symbol,
    api,
    correspond,
    emit,
    legacy_op,
    pir_op,
    to_onnx,
)


def _inverse(perm: Ints) -> list[int]:
    return sorted(range(len(perm)), key=lambda position: perm[position] % len(perm))


@legacy_op("transpose2", "Out XShape")
def legacy_transpose(X: Symbol, *, axis: Ints) -> Any:
    return rearranging.transpose(X, axis), layout.xshape(X)


@legacy_transpose.gradient
def _(build: Build, op: OpView) -> dict[str, Any]:
    return {"X": build(legacy_transpose, op.Out_GRAD, _inverse(op.axis))[0]}


@pir_op("pd_op.transpose")
def pir_transpose(x: Symbol, *, perm: Ints) -> Any:
    return rearranging.transpose(x, perm)


@pir_transpose.gradient
def _(build: Build, op: OpView) -> dict[str, Any]:
    return {"x": build(pir_transpose, op.out_grad, _inverse(op.perm))}


correspond(legacy_transpose, pir_transpose, x="X", perm="axis")
legacy_transpose.stored(ignored={"data_format": None})
pir_transpose.stored(ignored={"data_format": None})


@api
def transpose(x: Operand, perm: object, name: str | None = None) -> Any:
    """Axis i of the result is axis `perm[i]` of `x`."""
    return emit(pir_transpose, x, perm, name=name)


@to_onnx(pir_transpose, ONNX_DTYPES)
def _(onnx: OnnxBuilder, op: OpView) -> Any:
    return onnx("Transpose", op.x, perm=[n % op.x.ndim for n in op.perm]) if op.perm else op.x
