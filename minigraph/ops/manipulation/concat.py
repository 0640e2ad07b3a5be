"""concat and split."""

from collections.abc import Sequence
from numbers import Integral

from minigraph.core import shapes
from minigraph.core.array_types import is_array
from minigraph.core.errors import require_default
from minigraph.core.types import OPEN
from minigraph.ir.common.building import Build, Gradients
from minigraph.ir.common.history import CaseView, Departure, Fault, Symptom
from minigraph.ir.common.kinds import IntArray, Scalar, Symbols
from minigraph.ir.common.operand import Operand
from minigraph.ir.context import emit, named
from minigraph.ir.correspondence import alternatives
from minigraph.ir.declaration import op
from minigraph.ir.exports import export
from minigraph.ir.fields import Legacy, LegacyBackward, Pir, PirBackward
from minigraph.ir.legacy import legacy_op
from minigraph.ir.onnx_rules import ONNX_DTYPES, OnnxBuilder, Wire, to_onnx
from minigraph.ir.pir import pir_op
from minigraph.ir.rules import to_legacy, to_pir
from minigraph.kernels.manipulation import joining
from minigraph.ops.arguments import IntsLike, overridden, require_tensor
from minigraph.ops.control.tensor_array import tensor_array_to_tensor
from minigraph.ops.manipulation import integers
from minigraph.ops.manipulation.integers import integer
from minigraph.tracing import Ints, Symbol


@op("concat", axis="AxisTensor|axis")
def concat_op(x: Symbols, axis: Scalar = 0) -> Symbol:
    return joining.concat(x, integer("axis", axis))


@concat_op.grad("x")
def _(x: Symbols, out_grad: Symbol, axis: int) -> list[Symbol]:
    return list(joining.concat_grad(x, out_grad, axis))


@export("paddle", method=True)
def concat(
    x: Operand | Sequence[Operand],
    axis: int | Operand = 0,
    name: str | None = None,
    *,
    out: None = None,
) -> Operand:
    """Join tensors, or an array's, along an axis: the only one in which their shapes may differ."""
    require_default("out", out, None)
    if isinstance(x, Operand) and is_array(x.dtype):
        return tensor_array_to_tensor(x, integer("axis", axis), False, name)[0]
    return emit(concat_op, x, integer("axis", axis), name=name)


@legacy_op("split", api_order="X num|SectionsTensorList|sections AxisTensor|axis")
def legacy_split(
    X: Symbol,
    AxisTensor: Symbol | None = None,
    SectionsTensorList: Symbols = (),
    *,
    sections: Ints = (),
    num: int = 0,
    axis: int = 0,
) -> list[Symbol]:
    along = integer("axis", overridden(axis, AxisTensor))
    if num and sections:  # Paddle infers the parts from one, and cuts by the other
        if len(sections) != num or len(set(sections)) > 1:
            raise ValueError(f"the sections {list(sections)} are not {num} equal parts")
        return list(joining.split(X, sections, 0, along))
    return list(joining.split(X, overridden(sections, SectionsTensorList), num, along))


@legacy_split.gradient
def _(build: Build, op: LegacyBackward.split) -> Gradients:
    return {"X": build(concat_op.legacy, op.Out_GRAD, op.AxisTensor, axis=op.axis)}


@pir_op("pd_op.split")
def pir_split(x: Symbol, sections: IntArray, axis: Scalar) -> list[Symbol]:
    return list(joining.split(x, sections, 0, integer("axis", axis)))


@pir_op("pd_op.split_with_num", api_order="x num axis")
def pir_split_with_num(x: Symbol, axis: Scalar, *, num: int) -> list[Symbol]:
    return list(joining.split(x, (), num, integer("axis", axis)))


@pir_split.gradient
@pir_split_with_num.gradient
def _(build: Build, op: PirBackward.split | PirBackward.split_with_num) -> Gradients:
    return {"x": build(concat_op, op.out_grad, op.axis)}


AXIS = alternatives(legacy_split, "AxisTensor|axis")
SECTIONS = alternatives(legacy_split, "SectionsTensorList|sections")


def _from_the_front(axis: int | Operand, x: Operand) -> int | Operand:
    """Paddle's op cuts in the wrong places along a negative axis, which its API never passes."""
    [number] = integers.known([axis])
    return axis if number is None or number >= 0 else shapes.normalize_axis(number, x.ndim)


@to_pir(legacy_split, pir_split, pir_split_with_num)
def _(build: Build, op: Legacy.split) -> list[Operand]:
    axis = _from_the_front(AXIS.read(op), op.X)
    if op.num:
        return build(pir_split_with_num, op.X, axis, op.num)
    return build(pir_split, op.X, SECTIONS.read(op), axis)


@to_legacy(pir_split)
def _(build: Build, op: Pir.split) -> list[Operand]:
    sections = SECTIONS.write(build, integers.one_by_one(build, op.sections))
    return build(legacy_split, op.x, **sections, **AXIS.write(build, op.axis))


@to_legacy(pir_split_with_num)
def _(build: Build, op: Pir.split_with_num) -> list[Operand]:
    return build(legacy_split, op.x, num=op.num, **AXIS.write(build, op.axis))


@legacy_split.saved_as
def _(build: Build, op: Legacy.split) -> list[Operand]:
    """Paddle counts the parts by `sections`, even where tensors override it."""
    tensors = [] if op.num else op.SectionsTensorList
    sections = {"SectionsTensorList": tensors, "sections": [-1] * len(tensors) or op.sections}
    axis = {"AxisTensor": None, **AXIS.write(build, _from_the_front(AXIS.read(op), op.X))}
    return build(legacy_split, **vars(op) | sections | axis)


def _has_a_negative_axis(op: CaseView) -> bool:
    return bool((op.axis if op.AxisTensor is None else op.AxisTensor.item()) < 0)


_NEGATIVE_AXIS = Fault(
    "Along a negative axis, the `split` op cuts in the wrong places, or fails",
    "paddle.split(float32(counting(2, 2)), [1, 1], int32([-1]))",
    paddle2="float32 2x1 [1, 2]; float32 2x1 [3, 4]",
    paddle3="float32 2x1 [1, 2]; float32 2x1 [3, 4]",
    minigraph="float32 2x1 [1, 3]; float32 2x1 [2, 4]",
    shows=(Symptom("differs refuses crashes", _has_a_negative_axis),),
)
legacy_split.record(
    integers.OVERRIDDEN_IS_UNREAD,
    Departure(
        "The section of a `split` that takes the rest may be empty",
        "paddle.split(float32([1]), [1, -1])",
        paddle2="AssertionError",
        paddle3="AssertionError",
        minigraph="float32 [1]; float32 []",
        shows=(
            Symptom(
                "refuses",
                lambda op: any(not x.size for x in op.arrays),
                says="other than unknown section must be less",
            ),
        ),
    ),
    _NEGATIVE_AXIS,
    Departure(
        "One tensor may hold all the sections of a `split`",
        "paddle.split(float32([1, 2, 3]), int64([1, 2]))",
        paddle2="TypeError",
        paddle3="TypeError",
        minigraph="float32 [1]; float32 [2, 3]",
    ),
)


@legacy_split.miscomputed(_NEGATIVE_AXIS)
def _(op: Legacy.split) -> bool:
    return integers.is_negative(AXIS.read(op))


@pir_split.miscomputed(_NEGATIVE_AXIS)
@pir_split_with_num.miscomputed(_NEGATIVE_AXIS)
def _(op: Pir.split | Pir.split_with_num) -> bool:
    return integers.is_negative(op.axis)


@export("paddle", method=True)
def split(
    x: Operand, num_or_sections: IntsLike, axis: int | Operand = 0, name: str | None = None
) -> list[Operand]:
    """A list of that many equal parts, or of parts with those sizes, where -1 takes the rest."""
    axis = _from_the_front(integer("axis", axis), require_tensor(x))
    if isinstance(num_or_sections, Integral):
        parts = emit(pir_split_with_num, x, axis, num_or_sections)
    else:
        parts = emit(pir_split, x, num_or_sections, axis)
    return numbered(parts, name)


def numbered(parts: Sequence[Operand], name: str | None) -> list[Operand]:
    """The results of an op that gives a list, named after it."""
    return [named(part, name, f".tmp_{index}") for index, part in enumerate(parts)]


@to_onnx(concat_op, ONNX_DTYPES)
def _(onnx: OnnxBuilder, op: Pir.concat) -> Wire:
    return onnx("Concat", *op.x, axis=onnx.fixed(op.axis, "axis"))


@to_onnx(pir_split, ONNX_DTYPES)
def _(onnx: OnnxBuilder, op: Pir.split) -> list[Wire]:
    axis, sections = int(onnx.fixed(op.axis, "axis")), onnx.fixed(op.sections, "sections")
    sizes = [part.shape[axis] for part in joining.split(op.x.symbol, sections, 0, axis)]
    onnx.require(OPEN not in sizes, "a section takes the rest of an open size")
    return onnx("Split", op.x, sizes, axis=axis, outputs=len(sizes))


@to_onnx(pir_split_with_num, ONNX_DTYPES)
def _(onnx: OnnxBuilder, op: Pir.split_with_num) -> list[Wire]:
    axis = int(onnx.fixed(op.axis, "axis"))
    onnx.require(op.x.shape[axis] != OPEN, "ONNX would also split a size that does not divide")
    return onnx("Split", op.x, [op.x.shape[axis] // op.num] * op.num, axis=axis, outputs=op.num)
