"""Axes, sizes and bounds, any of which a tensor may supply."""

from collections.abc import Sequence
from typing import Any, overload

from minigraph.core import dtypes, shapes
from minigraph.ir import legacy
from minigraph.ir.common import kinds
from minigraph.ir.common.building import Build
from minigraph.ir.common.definition import as_returned
from minigraph.ir.common.history import CaseView, Departure, Fault, Symptom
from minigraph.ir.common.kinds import IntsOrTensors
from minigraph.ir.common.operand import Operand, map_operands
from minigraph.ir.pir import PirOp
from minigraph.ir.rules import apply_rule
from minigraph.tracing import Known, Passing, Symbol, static_argument

FAR = 2**31 - 1
"""A bound beyond the end of an axis, and the largest that a legacy attribute holds."""


@overload
def integer(name: str, value: float) -> int: ...
@overload
def integer(name: str, value: Symbol) -> int: ...
@overload
def integer(name: str, value: object) -> int | Operand: ...
def integer(name: str, value: object) -> object:
    """A `Scalar` argument, which must be an int or a tensor of one."""
    if isinstance(value, Symbol | Operand):
        dtypes.require(value.dtype, dtypes.INDICES, f"the tensor for {name}")
        return value
    return kinds.accept(name, kinds.integer, value)


def from_the_front(axes: object, rank: int) -> list[int]:
    return [shapes.normalize_axis(axis, rank) for axis in kinds.accept("axes", kinds.ints, axes)]


def known(ints: object) -> Known:
    """What is known of an `IntArray` before a run."""
    [symbols] = map_operands(lambda operand: operand.symbol, {"ints": ints}).values()
    numbers: Known = static_argument(symbols, Passing.INTS, "a list of ints")
    return numbers


def is_negative(number: float | Operand) -> bool:
    """As is known before a run."""
    [value] = known([number])
    return value is not None and value < 0


def in_pir_terms(build: Build) -> Build:
    """For what rules build in both directions. In the legacy IR, each op's rule writes it."""
    if not isinstance(getattr(build, "block", None), legacy.Block):
        return build

    def translated(op: Any, /, *args: object, **kwargs: object) -> Any:
        definition = PirOp.named(op) if isinstance(op, str) else op
        return as_returned(apply_rule(definition, build, definition.signature.bind(args, kwargs)))

    return translated


def one_by_one(build: Build, ints: IntsOrTensors) -> Sequence[int | Operand]:
    """An `IntArray` as a sequence of ints and of tensors with one element."""
    if not isinstance(ints, Operand):
        return ints
    numbers = known(ints)
    if None not in numbers:
        return numbers
    if len(numbers) == 1:
        return [ints]

    def element(index: int) -> Operand:
        return in_pir_terms(build)("pd_op.slice", ints, [index], [index + 1], axes=[0])

    return [element(index) if number is None else number for index, number in enumerate(numbers)]


def as_int64(build: Build, item: int | Operand) -> Operand:
    """One entry of a list of ints, as a 0-D tensor."""
    build = in_pir_terms(build)
    if not isinstance(item, Operand):
        return build("pd_op.full", (), item, dtypes.int64)
    if item.dtype is not dtypes.int64:
        item = build("pd_op.cast", item, dtypes.int64)
    return build("pd_op.reshape", item, ()) if item.ndim else item


def as_one_tensor(build: Build, ints: IntsOrTensors) -> IntsOrTensors:
    """For a legacy op that has no slot for a list of tensors."""
    if not isinstance(ints, list):
        return ints
    known(ints)
    return build("stack", [as_int64(build, item) for item in ints])


def _has_a_tensor_and_a_list(op: CaseView) -> bool:
    names = "Axes", "Shape", "Starts", "Ends", "Strides"
    pairs = [(f"{name}Tensor", f"{name}TensorList") for name in names]
    pairs += [("Shape", "expand_shapes_tensor"), ("RepeatTimes", "repeat_times_tensor")]
    return any(op.arguments.get(one) is not None and op.arguments.get(many) for one, many in pairs)


LIST_BEFORE_TENSOR = Fault(
    "Translation to PIR may read a list of tensors, although a tensor overrides it",
    "legacy_op('expand_v2', X=float32([1]), Shape=int32([2]), expand_shapes_tensor=[int32([3])])",
    paddle2="float32 [1, 1]",
    paddle3="float32 [1, 1, 1]",
    minigraph="float32 [1, 1]",
    shows=(Symptom("differs refuses", _has_a_tensor_and_a_list, routes="pir_translated"),),
)


def _overrides(op: CaseView) -> bool:
    slots = ["Shape", "ShapeTensor", "expand_shapes_tensor", "SectionsTensorList"]
    slots += ["RepeatTimes", "repeat_times_tensor"]
    slots += (f"{n}Tensor{s}" for n in ("Starts", "Ends", "Strides") for s in ("", "List"))
    given = [op.arguments.get(slot) for slot in slots]
    return any(len(each) if isinstance(each, Sequence) else each is not None for each in given)


OVERRIDDEN_IS_UNREAD = Departure(
    "Sizes or bounds that tensors override need not be valid",
    "legacy_op('reshape2', 'Out XShape', X=float32([1, 2]), Shape=int32([2, 1]), shape=[1])[0]",
    paddle2="ValueError",
    paddle3="ValueError",
    minigraph="float32 2x1 [1, 2]",
    shows=(
        Symptom(
            "refuses",
            _overrides,
            routes="legacy pir_translated",
            says="'shape'|'repeat_times'|num_or_sections|size of \\w+ attribute",
        ),
    ),
)
OPEN_FOR_ONE = Departure(
    "A size that must be 1 may be open until the run",
    "paddle.increment(float32([1], is_open=True))",
    paddle2="ValueError",
    paddle3="ValueError",
    minigraph="float32 [2]",
    shows=(Symptom("refuses", lambda op: op.has_open_sizes, says="should be (0 or )?1.* -1"),),
)
