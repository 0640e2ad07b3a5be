"""The bitwise ops, on bools and integers."""

from functools import partial

from minigraph.core.dtypes import INTEGERS, bool_
from minigraph.core.errors import require_default
from minigraph.ir.common.building import Build, OpView
from minigraph.ir.common.definition import Definition
from minigraph.ir.common.history import Departure
from minigraph.ir.common.operand import Operand
from minigraph.ir.context import emit
from minigraph.ir.declaration import RegularOp, op
from minigraph.ir.exports import export
from minigraph.ir.onnx_rules import OnnxBuilder, Wire, to_onnx
from minigraph.kernels.math import logic as k
from minigraph.ops.arguments import TensorLike
from minigraph.ops.creation.full import full
from minigraph.ops.math import logic
from minigraph.ops.math.promotion import promoted
from minigraph.tracing import BinaryKernel, Symbol


def _connective(name: str, on_bits: BinaryKernel, on_bools: BinaryKernel) -> RegularOp[..., Symbol]:
    @op(name, differentiable=False, dtypes=on_bits.dtypes)
    def connective(x: Symbol, y: Symbol) -> Symbol:
        return (on_bools if x.dtype is bool_ else on_bits)(x, y)

    return connective


# On bools they run the logical ops' kernels, by which `diff` proves the two the same.
bitwise_and_op = _connective("bitwise_and", k.bitwise_and, k.logical_and)
bitwise_or_op = _connective("bitwise_or", k.bitwise_or, k.logical_or)
bitwise_xor_op = _connective("bitwise_xor", k.bitwise_xor, k.logical_xor)


@op("bitwise_not", differentiable=False, dtypes=k.bitwise_not.dtypes)
def bitwise_not_op(x: Symbol) -> Symbol:
    return k.logical_not(x) if x.dtype is bool_ else k.bitwise_not(x)


def _combined(
    definition: RegularOp[..., Symbol], x: TensorLike, y: TensorLike, out: None, name: str | None
) -> Operand:
    require_default("out", out, None)
    # Arithmetic takes a Python bool for an integer, which would make integers of a mask.
    x, y = (full((), v, bool_) if isinstance(v, bool) else v for v in (x, y))
    return emit(definition, *promoted(x, y), name=name)


@export("paddle", method=True)
def bitwise_and(x: TensorLike, y: TensorLike, out: None = None, name: str | None = None) -> Operand:
    """x & y, of bools or integers."""
    return _combined(bitwise_and_op, x, y, out, name)


@export("paddle", method=True)
def bitwise_or(x: TensorLike, y: TensorLike, out: None = None, name: str | None = None) -> Operand:
    """x | y, of bools or integers."""
    return _combined(bitwise_or_op, x, y, out, name)


@export("paddle", method=True)
def bitwise_xor(x: TensorLike, y: TensorLike, out: None = None, name: str | None = None) -> Operand:
    """x ^ y, of bools or integers."""
    return _combined(bitwise_xor_op, x, y, out, name)


@export("paddle", method=True, also=("bitwise_invert",))
def bitwise_not(x: Operand, out: None = None, name: str | None = None) -> Operand:
    """~x, of bools or integers."""
    require_default("out", out, None)
    return emit(bitwise_not_op, x, name=name)


def _as_logical(logical: Definition[..., Symbol], build: Build, op: OpView) -> Operand | None:
    """More of the programs that deploy a model know the logical ops."""
    operands = list(vars(op).values())
    return build(logical, *operands) if operands[0].dtype is bool_ else None


def _in_onnx(type: str, onnx: OnnxBuilder, op: OpView) -> Wire:
    return onnx(type if op.x.dtype is bool_ else f"Bitwise{type}", *vars(op).values())


for _op, _logical, _type in (
    (bitwise_and_op, logic.logical_and_op, "And"),
    (bitwise_or_op, logic.logical_or_op, "Or"),
    (bitwise_xor_op, logic.logical_xor_op, "Xor"),
    (bitwise_not_op, logic.logical_not_op, "Not"),
):
    _op.saved_as(partial(_as_logical, _logical))
    _op.legacy.saved_as(partial(_as_logical, _logical.legacy))
    to_onnx(_op, (bool_, *INTEGERS))(partial(_in_onnx, _type))

bitwise_and_op.record(
    Departure(
        "A number may stand on either side of `&`, `|` and `^`",
        "int32([6]) & 3",
        paddle2="TypeError",
        paddle3="TypeError",
        minigraph="int32 [2]",
    )
)
