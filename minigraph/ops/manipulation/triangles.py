"""tril and triu, which are one legacy op."""

from functools import partial

from minigraph.core import dtypes
from minigraph.core.errors import require_default
from minigraph.ir.common.building import Build, Gradients
from minigraph.ir.common.operand import Operand
from minigraph.ir.context import emit
from minigraph.ir.exports import export
from minigraph.ir.fields import Legacy, LegacyBackward, Pir, PirBackward
from minigraph.ir.legacy import legacy_op
from minigraph.ir.onnx_rules import ONNX_NUMBERS, OnnxBuilder, Wire, to_onnx
from minigraph.ir.pir import pir_op
from minigraph.ir.rules import to_legacy, to_pir
from minigraph.kernels.manipulation import diagonals
from minigraph.tracing import Symbol


@legacy_op("tril_triu", api_order="X diagonal")
def legacy_tril_triu(X: Symbol, *, diagonal: int = 0, lower: bool = False) -> Symbol:
    return diagonals.triangle(X, diagonal, lower)


@legacy_tril_triu.gradient
def _(build: Build, op: LegacyBackward.tril_triu) -> Gradients:
    return {"X": build(legacy_tril_triu, op.Out_GRAD, op.diagonal, op.lower)}


@pir_op("pd_op.tril")
def pir_tril(x: Symbol, *, diagonal: int = 0) -> Symbol:
    return diagonals.triangle(x, diagonal, True)


@pir_tril.gradient
def _(build: Build, op: PirBackward.tril) -> Gradients:
    return {"x": build(pir_tril, op.out_grad, op.diagonal)}


@pir_op("pd_op.triu")
def pir_triu(x: Symbol, *, diagonal: int = 0) -> Symbol:
    return diagonals.triangle(x, diagonal, False)


@pir_triu.gradient
def _(build: Build, op: PirBackward.triu) -> Gradients:
    return {"x": build(pir_triu, op.out_grad, op.diagonal)}


@to_pir(legacy_tril_triu, pir_tril, pir_triu)
def _(build: Build, op: Legacy.tril_triu) -> Operand:
    return build(pir_tril if op.lower else pir_triu, op.X, op.diagonal)


def _in_legacy(is_lower: bool, build: Build, op: Pir.tril | Pir.triu) -> Operand:
    return build(legacy_tril_triu, op.x, op.diagonal, is_lower)


def _in_onnx(is_lower: bool, onnx: OnnxBuilder, op: Pir.tril | Pir.triu) -> Wire:
    return onnx("Trilu", op.x, onnx.constant(op.diagonal, dtypes.int64), upper=int(not is_lower))


for _op in (pir_tril, pir_triu):
    to_legacy(_op)(partial(_in_legacy, _op is pir_tril))
    to_onnx(_op, (dtypes.bool_, *ONNX_NUMBERS))(partial(_in_onnx, _op is pir_tril))


@export("paddle", method=True)
def tril(x: Operand, diagonal: int = 0, name: str | None = None, *, out: None = None) -> Operand:
    """Each matrix with zeros above a diagonal. A positive one lies above the main diagonal."""
    require_default("out", out, None)
    return emit(pir_tril, x, diagonal, name=name)


@export("paddle", method=True)
def triu(x: Operand, diagonal: int = 0, name: str | None = None, *, out: None = None) -> Operand:
    """Each matrix with zeros below a diagonal. A positive one lies above the main diagonal."""
    require_default("out", out, None)
    return emit(pir_triu, x, diagonal, name=name)
