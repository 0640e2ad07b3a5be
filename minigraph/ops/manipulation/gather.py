"""gather."""

from minigraph.core.errors import require_default
from minigraph.ir.common.building import Build
from minigraph.ir.common.history import CaseView, Changed, Checkpoint, Fault, NewInput, Symptom
from minigraph.ir.common.kinds import Scalar
from minigraph.ir.common.operand import Operand
from minigraph.ir.context import emit
from minigraph.ir.declaration import LegacyForm, op
from minigraph.ir.exports import export
from minigraph.ir.fields import Legacy, Pir
from minigraph.ir.onnx_rules import ONNX_DTYPES, OnnxBuilder, Wire, to_onnx
from minigraph.kernels.manipulation import lookup
from minigraph.ops.indexing.negative_indices import (
    counted_from_the_front,
    has_a_negative_index,
    without_negatives,
)
from minigraph.ops.manipulation.integers import OPEN_FOR_ONE, in_pir_terms, integer, is_negative
from minigraph.ops.provenance import may_be_negative
from minigraph.tracing import Symbol

_OVERWRITE = {"overwrite": None}


@op("gather", legacy=LegacyForm(ignores=_OVERWRITE), ignores=_OVERWRITE, axis="Axis|axis")
def gather_op(x: Symbol, index: Symbol, axis: Scalar = 0) -> Symbol:
    return lookup.gather(x, index, integer("axis", axis))


@gather_op.grad("x")
def _(x: Symbol, index: Symbol, out_grad: Symbol, axis: int) -> Symbol:
    return lookup.gather_grad(x, index, out_grad, axis)


def _axis(op: CaseView) -> int:
    return int(op.axis if op.Axis is None else op.Axis.item())


def _has_a_later_axis(op: CaseView) -> bool:
    return bool(_axis(op) % op.X.ndim)


def _picks_one_of_a_middle_axis(op: CaseView) -> bool:
    return not op.Index.ndim and 0 < _axis(op) % op.X.ndim < op.X.ndim - 1


UNSET_FOR_AN_EMPTY_INPUT = Fault(
    "For an empty input, the result of `gather` and the gradient of an assigned value are unset",
    "paddle.gather(float32(np.ones((0, 2))), int64([1]), 1)",
    paddle2="None",
    paddle3="None",
    minigraph="float32 0x1 []",
    shows=(
        Symptom(
            "differs",
            lambda op: op.op_type == "gather" and op.Index.size and not op.X.size,
            kind="forward",
        ),
        Symptom(  # stray memory, which is often 0
            "differs",
            lambda op: op.op_type == "set_value" and not op.Input.size,
            kind="gradient",
            results="ValueTensor",
            since=(3, 1),
        ),
    ),
)
_NEGATIVE_INDEX = Changed(
    (3, 0),
    "`gather` counts a negative index from the end",
    "paddle.gather(float32([1, 2, 3]), int64([-1]))",
    before="IndexError",
    after="float32 [3]",
    shows=(Symptom("refuses", has_a_negative_index, says="greater than or equal to 0"),),
)
_NEGATIVE_AXIS = Changed(
    (3, 0),
    "`gather` counts a negative axis from the end",
    "paddle.gather(float32([[1, 2]]), int64([1]), -1)",
    before="varies",
    after="float32 1x1 [2]",
    shows=(Symptom("differs refuses crashes", lambda op: _axis(op) < 0),),
)
gather_op.record(
    Checkpoint("the axis may be a tensor", NewInput("Axis")),
    _NEGATIVE_INDEX,
    Changed(
        (3, 1),
        "`gather` has the right gradient along an axis after the first",
        "grad(paddle.gather(float32(counting(2, 2)), int64([1]), 1))",
        before="float32 2x2 [0, 1, 0, 1]",
        after="float32 2x2 [0, 1, 0, 2]",
        shows=(
            Symptom("differs", _has_a_later_axis, kind="gradient"),
            Symptom(  # it writes before the start of its result
                "crashes hangs",
                lambda op: _has_a_later_axis(op) and has_a_negative_index(op),
                kind="gradient",
            ),
        ),
    ),
    _NEGATIVE_AXIS,
    Fault(
        "With a 0-D index along a middle axis, `gather` has the wrong gradient",
        "grad(paddle.gather(float32(counting(1, 2, 2)), int32(1), 1))",
        paddle2="float32 1x2x2 [0, 1, 0, 0]",
        paddle3="float32 1x2x2 [0, 1, 0, 0]",
        minigraph="float32 1x2x2 [0, 0, 1, 2]",
        shows=(Symptom("differs", _picks_one_of_a_middle_axis, kind="gradient"),),
    ),
    Fault(
        "With no indices, `gather` empties the first axis, whichever is named",
        "paddle.gather(float32([[1]]), int64([]), 1)",
        paddle2="float32 1x0 []",
        paddle3="float32 0x1 []",
        minigraph="float32 1x0 []",
        shows=(
            Symptom(
                "differs",
                lambda op: not op.Index.size and _has_a_later_axis(op),
                kind="forward",
                since=(3, 1),
            ),
        ),
    ),
    UNSET_FOR_AN_EMPTY_INPUT,
    OPEN_FOR_ONE,
    Fault(
        "After a `None` in a subscript, a 1-D tensor indexes the wrong axis",
        "float32(counting(2, 2))[None, :, int32([1])]",
        paddle2="float32 1x1x2 [3, 4]",
        paddle3="float32 1x1x2 [3, 4]",
        minigraph="float32 1x2x1 [2, 4]",
    ),
)


@gather_op.legacy.miscomputed(_NEGATIVE_AXIS)
def _(op: Legacy.gather) -> bool:
    return op.Axis is not None and is_negative(op.Axis)


@gather_op.legacy.written_as(_NEGATIVE_AXIS)
def _(build: Build, op: Legacy.gather) -> Operand | None:
    if op.Axis is None or not may_be_negative(op.Axis):
        return None
    rank = build("fill_constant", shape=(1,), dtype=op.Axis.dtype, value=op.X.ndim)
    return build(gather_op.legacy, op.X, op.Index, build("elementwise_mod", op.Axis, rank))


@gather_op.legacy.written_as(_NEGATIVE_INDEX)
def _(build: Build, op: Legacy.gather) -> Operand | None:
    index = None
    if op.Axis is None:
        index = without_negatives(build, op.Index, op.X, [op.axis])
    elif may_be_negative(op.Index):
        size = in_pir_terms(build)(gather_op, build("shape", op.X), op.Axis)
        index = counted_from_the_front(build, op.Index, size)
    return None if index is None else build(gather_op.legacy, **vars(op) | {"Index": index})


@gather_op.legacy.saved_as
def _(build: Build, op: Legacy.gather) -> Operand:
    """Paddle 2 cannot count the axis from the end."""
    return build(gather_op.legacy, op.X, op.Index, op.Axis, op.axis % op.X.ndim)


@export("paddle", method=True)
def gather(
    x: Operand,
    index: Operand,
    axis: int | Operand | None = None,
    name: str | None = None,
    out: None = None,
) -> Operand:
    """The slices of `x` along `axis`, by default the first, that `index` names."""
    require_default("out", out, None)
    return emit(gather_op, x, index, 0 if axis is None else integer("axis", axis), name=name)


@to_onnx(gather_op, ONNX_DTYPES, ranks=range(1, 64))
def _(onnx: OnnxBuilder, op: Pir.gather) -> Wire:
    index = onnx("Reshape", op.index, [-1]) if op.index.ndim > 1 else op.index
    return onnx("Gather", op.x, index, axis=onnx.fixed(op.axis, "axis"))
