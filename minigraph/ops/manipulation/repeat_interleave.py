"""repeat_interleave. PIR has one op for a number of repeats, and another for a tensor of them."""

from typing import Annotated

import numpy as np

from minigraph.core import shapes
from minigraph.core.dtypes import bfloat16, int64
from minigraph.core.types import OPEN
from minigraph.ir.common.building import Build
from minigraph.ir.common.history import Changed, Departure, Fault, Symptom
from minigraph.ir.common.operand import Operand
from minigraph.ir.common.storage import Wide
from minigraph.ir.context import emit
from minigraph.ir.exports import export
from minigraph.ir.fields import Legacy, Pir
from minigraph.ir.legacy import legacy_op
from minigraph.ir.onnx_rules import ONNX_DTYPES, OnnxBuilder, Wire, to_onnx
from minigraph.ir.pir import pir_op
from minigraph.ir.rules import to_legacy, to_pir
from minigraph.kernels.manipulation import repeating
from minigraph.ops.arguments import require_tensor
from minigraph.ops.manipulation.concat import legacy_split
from minigraph.ops.manipulation.views import flatten
from minigraph.tracing import Symbol

_Size = Annotated[int, Wide()]


def _from_the_front(axis: int, x: Symbol | Operand) -> int:
    return shapes.normalize_axis(axis, x.ndim)


# Paddle 2.6 has no `output_size`, but 3.3 cannot translate a file that lacks it.
@legacy_op(
    "repeat_interleave",
    api_order="X RepeatsTensor|Repeats dim",
    fixes={"output_size": np.int64(OPEN)},
)
def legacy_repeat(
    X: Symbol, RepeatsTensor: Symbol | None = None, *, Repeats: int = 0, dim: int = 0
) -> Symbol:
    if RepeatsTensor is None:
        return repeating.repeat(X, Repeats, _from_the_front(dim, X), OPEN)
    return repeating.repeat_each(X, RepeatsTensor, _from_the_front(dim, X), OPEN)


@legacy_repeat.gradient_op("X")
def legacy_grad(
    X: Symbol,
    Out_GRAD: Symbol,
    RepeatsTensor: Symbol | None = None,
    *,
    Repeats: int = 0,
    dim: int = 0,
) -> Symbol:
    if RepeatsTensor is None:
        return repeating.repeat_grad(X, Out_GRAD, Repeats, dim)
    return repeating.repeat_each_grad(X, RepeatsTensor, Out_GRAD, dim)


@pir_op("pd_op.repeat_interleave")
def pir_repeat(x: Symbol, *, repeats: int, axis: int, output_size: _Size = OPEN) -> Symbol:
    return repeating.repeat(x, repeats, _from_the_front(axis, x), output_size)


@pir_repeat.gradient_op("x")
def pir_grad(x: Symbol, out_grad: Symbol, *, repeats: int, axis: int) -> Symbol:
    return repeating.repeat_grad(x, out_grad, repeats, axis)


@pir_op("pd_op.repeat_interleave_with_tensor_index")
def pir_repeat_each(x: Symbol, repeats: Symbol, *, axis: int, output_size: _Size = OPEN) -> Symbol:
    return repeating.repeat_each(x, repeats, _from_the_front(axis, x), output_size)


@pir_repeat_each.gradient_op("x")
def pir_each_grad(x: Symbol, repeats: Symbol, out_grad: Symbol, *, axis: int) -> Symbol:
    return repeating.repeat_each_grad(x, repeats, out_grad, axis)


@to_pir(legacy_repeat, pir_repeat, pir_repeat_each)
def _(build: Build, op: Legacy.repeat_interleave) -> Operand:
    if op.RepeatsTensor is None:
        return build(pir_repeat, op.X, op.Repeats, op.dim)
    return build(pir_repeat_each, op.X, op.RepeatsTensor, op.dim)


@to_pir(legacy_grad)
def _(build: Build, op: Legacy.repeat_interleave_grad) -> Operand:
    if op.RepeatsTensor is None:
        return build(pir_grad, op.X, op.Out_GRAD, op.Repeats, op.dim)
    return build(pir_each_grad, op.X, op.RepeatsTensor, op.Out_GRAD, op.dim)


def _spelt(repeats: int | Operand) -> dict[str, object]:
    return {"RepeatsTensor" if isinstance(repeats, Operand) else "Repeats": repeats}


@to_legacy(pir_repeat)
@to_legacy(pir_repeat_each)
def _(build: Build, op: Pir.repeat_interleave | Pir.repeat_interleave_with_tensor_index) -> Operand:
    out = build(legacy_repeat, op.x, **_spelt(op.repeats), dim=op.axis)
    if op.output_size in (OPEN, out.shape[op.axis]):
        return out
    # A split into one part holds the axis to that size.
    return build(legacy_split, out, sections=[op.output_size], axis=op.axis)[0]


@to_legacy(pir_grad)
@to_legacy(pir_each_grad)
def _(
    build: Build, op: Pir.repeat_interleave_grad | Pir.repeat_interleave_with_tensor_index_grad
) -> Operand:
    return build(legacy_grad, op.x, op.out_grad, **_spelt(op.repeats), dim=op.axis)


@legacy_repeat.saved_as
def _(build: Build, op: Legacy.repeat_interleave) -> Operand:
    """Paddle 2 aborts on a negative axis."""
    return build(legacy_repeat, **vars(op) | {"dim": _from_the_front(op.dim, op.X)})


@export("paddle", method=True)
def repeat_interleave(
    x: Operand,
    repeats: int | Operand,
    axis: int | None = None,
    name: str | None = None,
    *,
    output_size: int | None = None,
) -> Operand:
    """Each slice along `axis`, or each element, so many times in a row. A tensor has a count each.

    `output_size` is what the axis must come to, and makes that size known before a run.
    """
    if axis is None:
        x, axis = x if require_tensor(x).ndim == 1 else flatten(x), 0
    promised = OPEN if output_size is None else output_size
    if not isinstance(repeats, Operand):
        return emit(pir_repeat, x, repeats, axis, promised, name=name)
    counts = repeats if repeats.ndim else flatten(repeats)
    return emit(pir_repeat_each, x, counts, axis, promised, name=name)


@to_onnx(pir_repeat, ONNX_DTYPES)
def _(onnx: OnnxBuilder, op: Pir.repeat_interleave) -> Wire:
    size = onnx("Gather", onnx("Shape", op.x), [op.axis])
    total = onnx("Reshape", onnx("Mul", size, [op.repeats]), [])
    positions = onnx("Range", onnx.scalar(0, int64), total, onnx.scalar(1, int64))
    return onnx("Gather", op.x, onnx("Div", positions, [op.repeats]), axis=op.axis)


@to_onnx(pir_repeat_each, ONNX_DTYPES)
def _(onnx: OnnxBuilder, op: Pir.repeat_interleave_with_tensor_index) -> Wire:
    """A position's source is the number of runs that have ended there."""
    counts, axis = onnx.cast(op.repeats, int64), onnx.scalar(0, int64)
    blank = onnx("Expand", [0], onnx("Add", onnx("ReduceSum", counts), [1]))
    ends, ones = onnx("CumSum", counts, axis), onnx("Expand", [1], onnx("Shape", counts))
    ended = onnx("CumSum", onnx("ScatterElements", blank, ends, ones, reduction="add"), axis)
    return onnx("Gather", op.x, onnx("Slice", ended, [0], [-1]), axis=op.axis)


legacy_repeat.record(
    Changed(
        (3, 2),
        "`repeat_interleave` takes `output_size`",
        "paddle.repeat_interleave(float32([1, 2]), 2, output_size=4)",
        before="TypeError",
        after="float32 [1, 1, 2, 2]",
    ),
    Departure(
        "An `output_size` that the repeats do not make is refused",
        "paddle.repeat_interleave(float32([1, 2]), 2, output_size=3)",
        paddle2="TypeError",
        paddle3="float32 [1, 1, 2]",
        minigraph="ValueError",
    ),
    Fault(
        "The legacy `repeat_interleave` corrupts memory if its axis is negative",
        "legacy_op('repeat_interleave', X=float32([1]), Repeats=2, dim=-1)",
        paddle2="varies",
        paddle3="varies",
        minigraph="float32 [1, 1]",
        shows=(
            Symptom(
                "crashes hangs",
                lambda op: op.dim < 0 and op.RepeatsTensor is None,
                routes="legacy pir_translated",
            ),
        ),
    ),
    Fault(
        "The gradient of `repeat_interleave` adds bfloat16 in 16 bits",
        "grad(paddle.repeat_interleave(bfloat16([1]), 4), [4096, 1, -4096, 1])",
        paddle2="TypeError",
        paddle3="bfloat16 [1]",
        minigraph="bfloat16 [2]",
        shows=(Symptom("differs", lambda op: op.data_type is bfloat16, kind="gradient"),),
    ),
)
