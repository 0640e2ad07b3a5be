"""set_value, item assignment and increment."""

from typing import Any

import numpy as np

from minigraph.kernels.creation import filling
from minigraph.kernels.manipulation import assignment as k
from minigraph.kernels.math import unary
from minigraph.ops.creation.assign import constant, overwrite, storable_constant
from minigraph.ops.manipulation import integers
from minigraph.ops.manipulation.subscript import basic_slices
from minigraph.ops.math.cast import cast_if_needed
from minigraph.ops.toolkit import (
    Build,
    IntArray,
    Ints,
    NewAttr,
    NewInput,
    Numbers,
    Operand,
    OpView,
    Symbol,
    Symbols,
    alternatives,
    api,
    correspond,
    emit,
    legacy_op,
    pir_op,
    require_tensor,
    to_legacy,
    to_pir,
)

_BOUNDS = {name: f"{name.title()}TensorList|{name}" for name in ("starts", "ends", "steps")}
_AXES = ("axes", "decrease_axes", "none_axes")


@legacy_op("set_value", api_order=" ".join(["Input ValueTensor", *_BOUNDS.values(), *_AXES]))
def legacy_set_value(
    Input: Symbol,
    ValueTensor: Symbol | None = None,
    StartsTensorList: Symbols = (),
    EndsTensorList: Symbols = (),
    StepsTensorList: Symbols = (),
    *,
    axes: Ints = (),
    starts: Ints = (),
    ends: Ints = (),
    steps: Ints = (),
    decrease_axes: Ints = (),
    none_axes: Ints = (),
    shape: Ints = (),
    values: Numbers = (),
) -> Any:
    value = ValueTensor or filling.constant(shape, values, Input.dtype)
    bounds = StartsTensorList or starts, EndsTensorList or ends, StepsTensorList or steps
    return k.set_value(Input, value, *bounds, k.Axes(axes, decrease_axes, none_axes))


@legacy_set_value.gradient_op("Input", "ValueTensor")
def legacy_grad(
    Out_GRAD: Symbol,
    ValueTensor: Symbol | None = None,
    StartsTensorList: Symbols = (),
    EndsTensorList: Symbols = (),
    StepsTensorList: Symbols = (),
    *,
    axes: Ints = (),
    starts: Ints = (),
    ends: Ints = (),
    steps: Ints = (),
    decrease_axes: Ints = (),
    none_axes: Ints = (),
) -> Any:
    bounds = StartsTensorList or starts, EndsTensorList or ends, StepsTensorList or steps
    where = *bounds, k.Axes(axes, decrease_axes, none_axes)
    of_value = [k.value_grad(value, Out_GRAD, *where) for value in filter(None, [ValueTensor])]
    return k.kept_grad(Out_GRAD, *where), of_value


@pir_op("pd_op.set_value_with_tensor")
def pir_set_value(
    x: Symbol,
    values: Symbol,
    starts: IntArray,
    ends: IntArray,
    steps: IntArray,
    *,
    axes: Ints,
    decrease_axes: Ints = (),
    none_axes: Ints = (),
) -> Any:
    return k.set_value(x, values, starts, ends, steps, k.Axes(axes, decrease_axes, none_axes))


@pir_set_value.gradient_op("x", "values")
def pir_grad(
    out_grad: Symbol,
    values: Symbol,
    starts: IntArray,
    ends: IntArray,
    steps: IntArray,
    *,
    axes: Ints,
    decrease_axes: Ints = (),
    none_axes: Ints = (),
) -> Any:
    where = starts, ends, steps, k.Axes(axes, decrease_axes, none_axes)
    return k.kept_grad(out_grad, *where), k.value_grad(values, out_grad, *where)


@pir_op("pd_op.set_value")
def pir_set_to_numbers(
    x: Symbol,
    starts: IntArray,
    ends: IntArray,
    steps: IntArray,
    *,
    axes: Ints,
    decrease_axes: Ints = (),
    none_axes: Ints = (),
    shape: Ints,
    values: Numbers,
) -> Any:
    value = filling.constant(shape, values, x.dtype)
    return k.set_value(x, value, starts, ends, steps, k.Axes(axes, decrease_axes, none_axes))


@pir_set_to_numbers.gradient
def _(build: Build, op: OpView) -> dict[str, Any]:
    where = {name: getattr(op, name) for name in (*_BOUNDS, *_AXES)}
    return {"x": build(pir_set_to_numbers, op.out_grad, **where, shape=(), values=(0,))}


def _in_pir(op: OpView) -> dict[str, Any]:
    bounds = {
        n: alternatives(legacy_set_value, spelling).read(op) for n, spelling in _BOUNDS.items()
    }
    return bounds | {name: getattr(op, name) for name in _AXES}


def _in_legacy(build: Build, op: OpView) -> dict[str, Any]:
    where = {name: getattr(op, name) for name in _AXES}
    for name, spelling in _BOUNDS.items():
        bounds = integers.one_by_one(build, getattr(op, name))
        where |= alternatives(legacy_set_value, spelling).write(build, bounds)
    return where


@to_pir(legacy_set_value)
def _(build: Build, op: OpView) -> Any:
    if op.ValueTensor is None:
        return build(pir_set_to_numbers, op.Input, **_in_pir(op), shape=op.shape, values=op.values)
    return build(pir_set_value, op.Input, op.ValueTensor, **_in_pir(op))


@to_pir(legacy_grad)
def _(build: Build, op: OpView) -> Any:
    if op.ValueTensor is None:
        return build(pir_set_to_numbers, op.Out_GRAD, **_in_pir(op), shape=(), values=(0,)), []
    kept, of_value = build(pir_grad, op.Out_GRAD, op.ValueTensor, **_in_pir(op))
    return kept, [of_value]


@to_legacy(pir_set_value)
def _(build: Build, op: OpView) -> Any:
    return build(legacy_set_value, op.x, op.values, **_in_legacy(build, op))


@to_legacy(pir_set_to_numbers)
def _(build: Build, op: OpView) -> Any:
    return build(legacy_set_value, op.x, **_in_legacy(build, op), shape=op.shape, values=op.values)


@to_legacy(pir_grad)
def _(build: Build, op: OpView) -> Any:
    kept, [of_value] = build(legacy_grad, op.out_grad, op.values, **_in_legacy(build, op))
    return kept, of_value


@legacy_set_value.saved_as
def _(build: Build, op: OpView) -> Any:
    if op.ValueTensor is not None:
        return None
    value = storable_constant(build, op.shape, op.Input.dtype, op.values)
    return build(legacy_set_value, **vars(op) | {"ValueTensor": value, "shape": (), "values": ()})


legacy_set_value.checkpoint("the bounds may be tensors", NewInput("StartsTensorList"))
legacy_set_value.checkpoint("an axis may be dropped", NewAttr("decrease_axes", []))
legacy_set_value.checkpoint("an axis may be added", NewAttr("none_axes", []))
legacy_set_value.version_elsewhere = 4
legacy_set_value.stored(
    wide=" ".join([*_BOUNDS, *_AXES, "shape"]), ignored={"values": None, "dtype": None}
)
pir_set_value.stored(wide=" ".join(_AXES))
pir_set_to_numbers.stored(wide=" ".join([*_AXES, "shape values"]))


@api
def setitem(x: Operand, index: object, value: object) -> Any:
    """A copy of `x` in which `x[index]` is `value`, broadcast and cast. Steps must be positive."""
    bounds, dropped, added = basic_slices(require_tensor(x), index)
    starts, ends, steps = zip(*bounds.values(), strict=True) if bounds else ((), (), ())
    given = value if isinstance(value, Operand) else constant(np.asarray(value))
    where = starts, ends, steps, list(bounds), dropped, added
    return emit(pir_set_value, x, cast_if_needed(given, x.dtype), *where)


@api
def assign_item(x: Operand, index: object, value: object) -> None:
    overwrite(x, setitem(x, index, value))


def _incremented(x: Symbol, step: float) -> Any:
    k.require_one_element(x)
    return unary.scale(x, 1, step, True)


@legacy_op("increment", differentiable=False)
def legacy_increment(X: Symbol, *, step: float = 1.0) -> Any:
    return _incremented(X, step)


@pir_op("pd_op.increment", differentiable=False)
def pir_increment(x: Symbol, *, value: float = 1.0) -> Any:
    return _incremented(x, value)


correspond(legacy_increment, pir_increment, x="X", value="step")


@api
def increment(x: Operand, value: float = 1.0, name: str | None = None) -> Any:
    """Add `value` to a tensor of one element, in place. No gradient passes."""
    return overwrite(x, emit(pir_increment, x, value))
