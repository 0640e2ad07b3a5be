"""Sizes and bounds that a run works out, in a .pdmodel as Paddle 2.6 exports them.

PIR computes them in int64, and stacks them into one tensor. What reads a .pdmodel expects int32,
and a list with a tensor for each. The writer sweeps away the ops that this leaves unread.
"""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from minigraph.core import dtypes
from minigraph.core.types import OPEN
from minigraph.ir import legacy
from minigraph.ir.common.building import Build, OpView
from minigraph.ir.common.operand import Operand, operands_in
from minigraph.ir.common.releases import ClientFault
from minigraph.ir.fields import Legacy
from minigraph.ir.legacy.graph import Variable, as_variable
from minigraph.ops.creation.full import legacy_fill_constant
from minigraph.ops.manipulation.expand import expand_op
from minigraph.ops.manipulation.integers import known
from minigraph.ops.manipulation.narrowing import Narrower
from minigraph.ops.manipulation.set_value import legacy_set_value
from minigraph.ops.manipulation.slice import slice_op
from minigraph.ops.manipulation.strided_slice import legacy_strided_slice
from minigraph.ops.manipulation.tile import tile_op
from minigraph.ops.manipulation.views import reshape_op
from minigraph.ops.math.cast import legacy_cast

INT64_SIZES = ClientFault("OpenVINO and Paddle-Lite expect sizes in int32")


class Slots(NamedTuple):
    """Of one list of ints."""

    tensor: str | None
    tensors: str
    attribute: str | None = None
    """It lists the sizes that are known, for Paddle's inference of shapes. Bounds have none."""
    unknown: int = -1


def _bounds(*names: str, has_tensor: bool = True) -> list[Slots]:
    return [Slots(f"{name}Tensor" if has_tensor else None, f"{name}TensorList") for name in names]


_SLOTS: dict[legacy.LegacyOp, Sequence[Slots]] = {
    reshape_op.legacy: [Slots("Shape", "ShapeTensor", "shape")],
    expand_op.legacy: [Slots("Shape", "expand_shapes_tensor", "shape", unknown=-2)],
    tile_op.legacy: [Slots("RepeatTimes", "repeat_times_tensor", "repeat_times")],
    legacy_fill_constant: [Slots("ShapeTensor", "ShapeTensorList", "shape")],
    slice_op.legacy: _bounds("Starts", "Ends"),
    legacy_strided_slice: _bounds("Starts", "Ends", "Strides"),
    legacy_set_value: _bounds("Starts", "Ends", "Steps", has_tensor=False),
}


def _in_int32(definition: legacy.LegacyOp, build: Build, op: OpView) -> object:
    changed: dict[str, object] = {}
    for slots in _SLOTS[definition]:
        changed |= _narrowed(build, op, slots, is_uniform=definition is legacy_fill_constant)
    return build(definition, **vars(op) | changed) if changed else None


def _narrowed(build: Build, op: OpView, slots: Slots, is_uniform: bool) -> dict[str, object]:
    """The arguments that change. Paddle 3 refuses a `fill_constant` whose sizes differ in rank."""
    tensor, items = getattr(op, slots.tensor) if slots.tensor else None, getattr(op, slots.tensors)
    given = [*operands_in(tensor), *items]
    if (tensor is not None and items) or not any(map(_is_wide_and_open, given)):
        return {}
    narrower, fits = Narrower(_block_of(build)), slots.attribute is not None
    if tensor is not None and not (items := _stacked(tensor)):
        twin = narrower.twin(tensor, fits)
        return {} if twin is None else {str(slots.tensor): twin}

    def narrowed(item: Variable, number: int | None) -> Operand | None:
        if number is not None and abs(number) < 2**31:
            return build(legacy_fill_constant, shape=(1,), dtype=dtypes.int32, value=number)
        twin = _before_widening(item)
        twin = narrower.twin(item, fits) if twin is None else twin
        if twin is not None and is_uniform and not twin.ndim:
            return build("unsqueeze2", twin, axes=[0])[0]
        return twin

    twins = list(map(narrowed, items, numbers := known(items)))
    if any(twin is None for twin in twins):
        return {}
    listed = [slots.unknown if number is None else number for number in numbers]
    changed = {slots.tensor: None, slots.tensors: twins, slots.attribute: listed}
    return {name: value for name, value in changed.items() if name}


def _block_of(build: Build) -> legacy.Block:
    block = getattr(build, "block", None)
    assert isinstance(block, legacy.Block)
    return block


def _is_wide_and_open(x: Operand) -> bool:
    is_list = x.ndim <= 1 and OPEN not in x.type.shape
    return is_list and x.dtype is dtypes.int64 and None in known(x)


def _stacked(x: Variable) -> list[Variable]:
    parts = x.producer.reads() if x.producer and x.producer.type == "stack" else []
    return parts if all(not part.ndim for part in parts) else []


def _before_widening(x: Variable) -> Variable | None:
    """The int32 that one size was made from."""
    while x.dtype is dtypes.int64 and x.producer and x.producer.type in ("cast", "reshape2"):
        x = x.producer.reads()[0]
    return x if x.dtype is dtypes.int32 and x.ndim <= 1 else None


for _op in _SLOTS:
    _op.written_as(INT64_SIZES)(partial(_in_int32, _op))


@legacy_cast.written_as(INT64_SIZES)
def _(build: Build, op: Legacy.cast) -> Operand | None:
    x = as_variable(op.X)
    if op.out_dtype is not dtypes.int32 or not _is_wide_and_open(x):
        return None
    twin = Narrower(x.block).twin(x, fits=False)
    return (
        None
        if twin is None
        else build(legacy_cast, twin, in_dtype=twin.dtype, out_dtype=twin.dtype)
    )
