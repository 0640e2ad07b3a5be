"""set_value, item assignment and increment."""

from collections.abc import Sequence
from typing import Annotated, NamedTuple

import numpy as np

from minigraph.core.dtypes import FLOATS, INDICES
from minigraph.ir.common.building import Build, Gradients
from minigraph.ir.common.history import (
    CaseView,
    Changed,
    Checkpoint,
    Departure,
    Fault,
    NewAttr,
    NewInput,
    OtherVersion,
    Symptom,
)
from minigraph.ir.common.kinds import IntArray, Numbers, Symbols
from minigraph.ir.common.operand import Operand
from minigraph.ir.common.storage import Mark, WideInts, WideNumbers
from minigraph.ir.common.transaction import api
from minigraph.ir.context import emit
from minigraph.ir.correspondence import alternatives
from minigraph.ir.declaration import op
from minigraph.ir.exports import export
from minigraph.ir.fields import Legacy, Pir, PirBackward
from minigraph.ir.legacy import legacy_op
from minigraph.ir.pir import pir_op
from minigraph.ir.rules import to_legacy, to_pir
from minigraph.kernels.creation import filling
from minigraph.kernels.manipulation import assignment as k
from minigraph.kernels.math import unary
from minigraph.ops.arguments import TensorLike, overridden, require_tensor
from minigraph.ops.creation.assign import constant, overwrite, storable_constant
from minigraph.ops.indexing.advanced import Selection
from minigraph.ops.manipulation import integers
from minigraph.ops.manipulation.gather import UNSET_FOR_AN_EMPTY_INPUT
from minigraph.ops.manipulation.subscript import basic_slices, sliced, spelled_out, split
from minigraph.ops.manipulation.views import reshape_op
from minigraph.ops.math.cast import cast_if_needed
from minigraph.tracing import Ints, Symbol, tensors_in

BOUNDS = {name: f"{name.title()}TensorList|{name}" for name in ("starts", "ends", "steps")}


class _Axes(NamedTuple):
    axes: WideInts
    decrease_axes: WideInts = ()
    none_axes: WideInts = ()


class _LegacySlices(NamedTuple):
    axes: WideInts = ()
    starts: WideInts = ()
    ends: WideInts = ()
    steps: WideInts = ()
    decrease_axes: WideInts = ()
    none_axes: WideInts = ()

    def given(
        self, starts: Symbols, ends: Symbols, steps: Symbols
    ) -> tuple[Ints, Ints, Ints, k.Axes]:
        """The kernels' arguments, where these lists override the attributes."""
        bounds = (
            overridden(self.starts, starts),
            overridden(self.ends, ends),
            overridden(self.steps, steps),
        )
        return *bounds, k.Axes(self.axes, self.decrease_axes, self.none_axes)


@legacy_op(
    "set_value",
    api_order=" ".join(["Input ValueTensor", *BOUNDS.values(), *_Axes._fields]),
    ignores={"dtype": None},
)
def legacy_set_value(
    Input: Symbol,
    ValueTensor: Symbol | None = None,
    StartsTensorList: Symbols = (),
    EndsTensorList: Symbols = (),
    StepsTensorList: Symbols = (),
    *,
    slices: _LegacySlices,
    shape: WideInts = (),
    values: Annotated[Numbers, Mark.UNSAVED] = (),
) -> Symbol:
    value = ValueTensor or filling.constant(shape, values, Input.dtype)
    where = slices.given(StartsTensorList, EndsTensorList, StepsTensorList)
    return k.set_value(Input, value, *where)


@legacy_set_value.gradient_op("Input", "ValueTensor")
def legacy_grad(
    Out_GRAD: Symbol,
    ValueTensor: Symbol | None = None,
    StartsTensorList: Symbols = (),
    EndsTensorList: Symbols = (),
    StepsTensorList: Symbols = (),
    *,
    slices: _LegacySlices,
) -> tuple[Symbol, list[Symbol]]:
    where = slices.given(StartsTensorList, EndsTensorList, StepsTensorList)
    of_value = [k.value_grad(value, Out_GRAD, *where) for value in tensors_in(ValueTensor)]
    return k.kept_grad(Out_GRAD, *where), of_value


@pir_op("pd_op.set_value_with_tensor")
def pir_set_value(
    x: Symbol, values: Symbol, starts: IntArray, ends: IntArray, steps: IntArray, *, along: _Axes
) -> Symbol:
    return k.set_value(x, values, starts, ends, steps, k.Axes(*along))


@pir_set_value.gradient_op("x", "values")
def pir_grad(
    out_grad: Symbol,
    values: Symbol,
    starts: IntArray,
    ends: IntArray,
    steps: IntArray,
    *,
    along: _Axes,
) -> tuple[Symbol, ...]:
    where = starts, ends, steps, k.Axes(*along)
    return k.kept_grad(out_grad, *where), k.value_grad(values, out_grad, *where)


@pir_op("pd_op.set_value")
def pir_set_to_numbers(
    x: Symbol,
    starts: IntArray,
    ends: IntArray,
    steps: IntArray,
    *,
    along: _Axes,
    shape: WideInts,
    values: WideNumbers,
) -> Symbol:
    value = filling.constant(shape, values, x.dtype)
    return k.set_value(x, value, starts, ends, steps, k.Axes(*along))


@pir_set_to_numbers.gradient
def _(build: Build, op: PirBackward.set_value) -> Gradients:
    where = {name: getattr(op, name) for name in (*BOUNDS, *_Axes._fields)}
    return {"x": build(pir_set_to_numbers, op.out_grad, **where, shape=(), values=(0,))}


def slices_in_pir(op: object) -> dict[str, object]:
    bounds = {
        n: alternatives(legacy_set_value, spelling).read(op) for n, spelling in BOUNDS.items()
    }
    return bounds | {name: getattr(op, name) for name in _Axes._fields}


def slices_in_legacy(build: Build, op: object) -> dict[str, object]:
    where = {name: getattr(op, name) for name in _Axes._fields}
    for name, spelling in BOUNDS.items():
        bounds = integers.one_by_one(build, getattr(op, name))
        where |= alternatives(legacy_set_value, spelling).write(build, bounds)
    return where


@to_pir(legacy_set_value, pir_set_to_numbers, pir_set_value)
def _(build: Build, op: Legacy.set_value) -> Operand:
    if op.ValueTensor is None:
        return build(
            pir_set_to_numbers, op.Input, **slices_in_pir(op), shape=op.shape, values=op.values
        )
    return build(pir_set_value, op.Input, op.ValueTensor, **slices_in_pir(op))


@to_pir(legacy_grad)
def _(build: Build, op: Legacy.set_value_grad) -> tuple[Operand, list[Operand]]:
    if op.ValueTensor is None:
        return build(
            pir_set_to_numbers, op.Out_GRAD, **slices_in_pir(op), shape=(), values=(0,)
        ), []
    kept, of_value = build(pir_grad, op.Out_GRAD, op.ValueTensor, **slices_in_pir(op))
    return kept, [of_value]


@to_legacy(pir_set_value)
def _(build: Build, op: Pir.set_value_with_tensor) -> Operand:
    return build(legacy_set_value, op.x, op.values, **slices_in_legacy(build, op))


@to_legacy(pir_set_to_numbers)
def _(build: Build, op: Pir.set_value) -> Operand:
    return build(
        legacy_set_value, op.x, **slices_in_legacy(build, op), shape=op.shape, values=op.values
    )


@to_legacy(pir_grad)
def _(build: Build, op: Pir.set_value_with_tensor_grad) -> tuple[Operand, ...]:
    kept, [of_value] = build(legacy_grad, op.out_grad, op.values, **slices_in_legacy(build, op))
    return kept, of_value


@legacy_set_value.saved_as
def _(build: Build, op: Legacy.set_value) -> Operand | None:
    if op.ValueTensor is not None and op.Input.ndim:
        return None
    if (value := op.ValueTensor) is None:
        value = storable_constant(build, op.shape, op.Input.dtype, op.values)
    if not op.Input.ndim:
        return build(reshape_op.legacy, value, shape=())[0]
    return build(legacy_set_value, **vars(op) | {"ValueTensor": value, "shape": (), "values": ()})


@pir_set_value.saved_as
def _(build: Build, op: Pir.set_value_with_tensor) -> Operand | None:
    """Paddle's op refuses a 0-D tensor, of which nothing is kept anyway."""
    return None if op.x.ndim else build(reshape_op, op.values, ())


def _assigns_to_index_minus_one(op: CaseView) -> bool:
    starts, ends = op.StartsTensorList or op.starts, op.EndsTensorList or op.ends
    bounds = zip(op.axes, starts, ends, strict=True)
    return any(axis in op.decrease_axes and start == -1 and end == 0 for axis, start, end in bounds)


def _selects_nothing(op: CaseView) -> bool:
    bounds = (getattr(op, f"{name.title()}TensorList") or getattr(op, name) for name in BOUNDS)
    for axis, *numbers in zip(op.axes, *bounds, strict=True):
        start, end, step = (int(np.asarray(n).item()) for n in numbers)
        size = op.Input.shape[axis]
        if not range(size)[start:end:step] and axis not in op.decrease_axes:
            return True
    return False


AS_IN_PYTHON = Changed(
    (3, 0),
    "`set_value` takes its bounds as Python does: backwards, -1 is no longer before the front",
    "legacy_op('set_value', Input=float32([1, 2, 3]), ValueTensor=float32([9]), axes=[0], "
    "starts=[1], ends=[-1], steps=[-1])",
    before="float32 [9, 9, 3]",
    after="float32 [1, 2, 3]",
    shows=(Symptom("differs refuses", _selects_nothing),),
)
MISSES_THE_LAST = Fault(
    "Assigning to a tensor index of -1 does nothing",
    "paddle.static.setitem(float32([1, 2]), int32(-1), 5.0)",
    paddle2="ValueError",
    paddle3="float32 [1, 2]",
    minigraph="float32 [1, 5]",
    shows=(
        Symptom("refuses", _assigns_to_index_minus_one, routes="legacy"),
        Symptom("differs", _assigns_to_index_minus_one, since=(3, 0)),
    ),
)
legacy_set_value.record(
    Checkpoint("the bounds may be tensors", NewInput("StartsTensorList")),
    Checkpoint("an axis may be dropped", NewAttr("decrease_axes", [])),
    Checkpoint("an axis may be added", NewAttr("none_axes", [])),
    OtherVersion(4),
    AS_IN_PYTHON,
    MISSES_THE_LAST,
    Fault(
        "Elements that were overwritten with numbers still get a gradient",
        "grad(paddle.static.setitem(float32([1, 2]), 0, 5.0))",
        paddle2="float32 [0, 2]",
        paddle3="float32 [1, 2]",
        minigraph="float32 [0, 2]",
        shows=(
            Symptom("differs", lambda op: op.ValueTensor is None, kind="gradient", routes="pir"),
        ),
    ),
    Fault(
        "Translation to PIR refuses the gradient of a `set_value` of numbers",
        "grad(legacy_op('set_value', Input=float32([1, 2]), axes=[0], starts=[0], ends=[1], "
        "steps=[1], shape=[1], values=[5.0]))",
        paddle2="float32 [0, 2]",
        paddle3="ValueError",
        minigraph="float32 [0, 2]",
        shows=(
            Symptom(
                "refuses",
                lambda op: op.ValueTensor is None,
                kind="gradient",
                routes="pir_translated",
                says="should only have 1 variable",
            ),
        ),
    ),
    UNSET_FOR_AN_EMPTY_INPUT,
    Departure(
        "The `set_value` op takes a 0-D tensor",
        "legacy_op('set_value', Input=float32(1), ValueTensor=float32(5))",
        paddle2="ValueError",
        paddle3="ValueError",
        minigraph="float32 5",
        shows=(Symptom("refuses", lambda op: op.Input.ndim == 0, says="but received 0"),),
    ),
)


@export("static")
def setitem(x: Operand, index: object, value: TensorLike | Sequence[object]) -> Operand:
    """A copy of `x` in which `x[index]` is `value`, broadcast and cast."""
    basic, tensors = split(spelled_out(index, require_tensor(x).ndim))
    given = value if isinstance(value, Operand) else constant(np.asarray(value))
    given = cast_if_needed(given, x.dtype)
    if tensors:
        part = sliced(x, basic)
        given = Selection(part, tensors).assigned(given)
        if part is x:
            return given
    bounds, dropped, added = basic_slices(x, basic)
    starts, ends, steps = zip(*bounds.values(), strict=True) if bounds else ((), (), ())
    return emit(pir_set_value, x, given, starts, ends, steps, list(bounds), dropped, added)


@api
def assign_item(x: Operand, index: object, value: TensorLike | Sequence[object]) -> None:
    overwrite(x, setitem(x, index, value))


@op("increment", dtypes=INDICES + FLOATS, differentiable=False, value="step")
def increment_op(x: Symbol, *, value: float = 1.0) -> Symbol:
    k.require_one_element(x)
    return unary.scale(x, 1, value, True)


increment_op.record(integers.OPEN_FOR_ONE)


@export("paddle")
def increment(x: Operand, value: float = 1.0, name: str | None = None) -> Operand:
    """Add `value` to a tensor of one element, in place. No gradient passes."""
    return overwrite(x, emit(increment_op, x, value))
