"""add_n, which the legacy IR calls `sum`. Both backward passes accumulate gradients with it."""

from collections.abc import Sequence

import numpy as np

from minigraph.core.dtypes import bfloat16, float16
from minigraph.ir.common.building import Build, Gradients, OpView
from minigraph.ir.common.history import CaseView, Changed, Symptom
from minigraph.ir.common.kinds import Symbols
from minigraph.ir.common.operand import Operand
from minigraph.ir.context import emit
from minigraph.ir.declaration import op
from minigraph.ir.exports import export
from minigraph.ir.fields import LegacyBackward, Pir
from minigraph.ir.onnx_rules import OnnxBuilder, Wire, to_onnx
from minigraph.kernels.math import reduction
from minigraph.ops.creation.assign import assign_op
from minigraph.tracing import Symbol


@op("add_n", legacy="sum", dtypes=reduction.add_n.dtypes, inputs="X")
def add_n_op(inputs: Symbols) -> Symbol:
    return reduction.add_n(inputs)


@add_n_op.legacy.gradient
def _(build: Build, op: LegacyBackward.sum) -> Gradients:
    return {"X": [build(assign_op.legacy, op.Out_GRAD) for _ in op.X]}


@add_n_op.gradient
def _(build: Build, op: OpView) -> Gradients:
    return {"inputs": [build(assign_op, op.out_grad) for _ in op.inputs.symbol]}


@export("paddle")
def add_n(inputs: Operand | Sequence[Operand], name: str | None = None) -> Operand:
    """The sum of tensors of one shape and dtype, from left to right."""
    return emit(add_n_op, inputs, name=name)


@to_onnx(add_n_op)
def _(onnx: OnnxBuilder, op: Pir.add_n) -> Wire:
    return onnx("Sum", *op.inputs)


def _loses_digits(op: CaseView) -> bool:
    """Whether a running total in 16 bits ends further off than one rounding would take it."""
    if not (epsilon := {float16: 2**-10, bfloat16: 2**-7}.get(op.data_type)):
        return False
    with np.errstate(all="ignore"):
        running, wide = sum(op.X[1:], op.X[0]), sum(x.astype(float) for x in op.X)
        return not np.allclose(running.astype(float), wide, epsilon, 0, equal_nan=True)


ADDS_IN_FLOAT32 = Changed(
    (3, 1),
    "`add_n` accumulates 16-bit floats in float32",
    "paddle.add_n([float16([4096]), float16([1]), float16([-4096])])",
    before="float16 [0]",
    after="float16 [1]",
    shows=(Symptom("differs", _loses_digits, kind="forward"),),
)
add_n_op.record(
    Changed(
        (3, 0),
        "`add_n` keeps a zero-size shape",
        "paddle.add_n([float32(counting(0, 3)), float32(counting(0, 3))])",
        before="float32 0",
        after="float32 0x3 []",
    ),
    Changed(
        (3, 0),
        "`add_n` gives every term its gradient when one is repeated",
        "grad(paddle.add_n([x := float32([1]), x, float32([10])]))",
        before="float32 [2]; None",
        after="float32 [2]; float32 [1]",
    ),
    ADDS_IN_FLOAT32,
)
