"""transpose, whose gradient is the transpose that undoes it."""

from collections.abc import Sequence

from minigraph.ir.common.building import Build, Gradients
from minigraph.ir.common.operand import Operand
from minigraph.ir.context import emit
from minigraph.ir.declaration import LegacyForm, op
from minigraph.ir.exports import export
from minigraph.ir.fields import LegacyBackward, Pir, PirBackward
from minigraph.ir.onnx_rules import ONNX_DTYPES, OnnxBuilder, Wire, to_onnx
from minigraph.kernels.manipulation import rearranging
from minigraph.tracing import Ints, Symbol


def _inverse(perm: Ints) -> list[int]:
    return sorted(range(len(perm)), key=lambda position: perm[position] % len(perm))


_LAYOUT = {"data_format": None}


@op(
    "transpose",
    legacy=LegacyForm("transpose2", "Out XShape", ignores=_LAYOUT),
    ignores=_LAYOUT,
    perm="axis",
)
def transpose_op(x: Symbol, *, perm: Ints) -> Symbol:
    return rearranging.transpose(x, perm)


@transpose_op.legacy.gradient
def _(build: Build, op: LegacyBackward.transpose2) -> Gradients:
    return {"X": build(transpose_op.legacy, op.Out_GRAD, _inverse(op.axis))[0]}


@transpose_op.gradient
def _(build: Build, op: PirBackward.transpose) -> Gradients:
    return {"x": build(transpose_op, op.out_grad, _inverse(op.perm))}


@export("paddle", method=True)
def transpose(x: Operand, perm: Sequence[int], name: str | None = None) -> Operand:
    """Axis i of the result is axis `perm[i]` of `x`."""
    return emit(transpose_op, x, perm, name=name)


@to_onnx(transpose_op, ONNX_DTYPES)
def _(onnx: OnnxBuilder, op: Pir.transpose) -> Wire:
    return onnx("Transpose", op.x, perm=[n % op.x.ndim for n in op.perm]) if op.perm else op.x
