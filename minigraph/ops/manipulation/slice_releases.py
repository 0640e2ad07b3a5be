"""Slices in the files of Paddle 2, which clamps a bound less than Python does.

It takes a bound before the front for 0, whatever the direction. It raises if the bounds are the
wrong way round, and reads past the tensor from a start beyond its end.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from minigraph.core.array_types import is_array
from minigraph.core.types import OPEN
from minigraph.ir.common import kinds
from minigraph.ir.common.building import Build
from minigraph.ir.common.operand import Operand
from minigraph.ir.correspondence import alternatives
from minigraph.ir.fields import Legacy
from minigraph.ir.legacy import LegacyOp
from minigraph.ops.manipulation import integers
from minigraph.ops.manipulation.arithmetic import Arithmetic, Integer
from minigraph.ops.manipulation.integers import FAR
from minigraph.ops.manipulation.slice import EMPTY_IF_INVERTED, SPELLINGS, bounds_of, slice_op
from minigraph.ops.manipulation.strided_slice import (
    BEFORE_THE_FRONT,
    MINUS_ONE_IS_LAST,
    legacy_strided_slice,
)
from minigraph.tracing import Symbol

_FAR_IN_FLOAT32 = 2**31 - 128
"""Paddle-Lite reads a constant as a float32 and a bound as an int32, where FAR would wrap."""


class _Known(NamedTuple):
    """An axis's slice before a run. None is what only a run gives."""

    size: int | None
    start: int | None
    end: int | None
    stride: int | None

    @property
    def may_go_back(self) -> bool:
        return self.stride is None or self.stride < 0

    @property
    def may_pass_the_front(self) -> bool:
        """Going backwards."""
        front = -(self.size or 1)
        return self.may_go_back and any(n is None or n < front for n in (self.start, self.end))

    @property
    def may_be_misread(self) -> bool:
        """By Paddle 2, for some size from 1 up."""
        size, start, end, stride = self
        if stride is None or start is None or self.may_pass_the_front:
            return True
        if stride > 0 and start == 0:
            return False
        if end is None:
            return True
        if stride < 0 and end == -1:
            return False
        if size is not None:
            first, last = (max(n + size, 0) if n < 0 else n for n in (start, end))
            if stride > 0:
                return first > min(last, size)
            return last > min(first, size - 1)
        if stride < 0:
            return not (end == 0 and start >= -1)
        return not (start == 1 <= end or (start < 0 and (end >= FAR or start <= end < 0)))


Adjustment = Callable[[Arithmetic, Integer, Integer, Integer, Integer], tuple[Integer, Integer]]
"""A start and an end, from an axis's size, start, end and stride."""


def _known_axes(
    op: "Legacy.slice | Legacy.strided_slice", bounds: Mapping[str, object]
) -> list[_Known]:
    numbers = [integers.known(bounds[name]) for name in SPELLINGS]
    if not set(op.axes) <= set(range(op.Input.ndim)) or {*map(len, numbers)} != {len(op.axes)}:
        return []  # the op itself says what is wrong
    sizes = [None if (n := op.Input.shape[axis]) == OPEN else n for axis in op.axes]
    return list(map(_Known, sizes, *numbers))


def _adjusted(
    definition: LegacyOp[..., Symbol],
    build: Build,
    op: "Legacy.slice | Legacy.strided_slice",
    is_affected: Callable[[_Known], bool],
    adjust: Adjustment,
) -> Operand | None:
    bounds = {"strides": (1,) * len(op.axes)} | bounds_of(definition, op)
    affected = [
        position
        for position, known in enumerate(_known_axes(op, bounds))
        if op.axes[position] not in op.decrease_axis and is_affected(known)
    ]
    if not affected:
        return None
    starts, ends, strides = (list(integers.one_by_one(build, bounds[n])) for n in SPELLINGS)
    ints = Arithmetic(build)
    for n in affected:
        size = ints.size(op.Input, op.axes[n])
        starts[n], ends[n] = adjust(ints, size, starts[n], ends[n], strides[n])
    args = vars(op) | _spelt(definition, build, "starts", starts)
    return build(definition, **args | _spelt(definition, build, "ends", ends))


def _spelt(
    definition: LegacyOp, build: Build, name: str, bounds: Sequence[Integer]
) -> dict[str, object]:
    tensor, tensors, _ = SPELLINGS[name].split("|")
    if not all(isinstance(bound, int) for bound in bounds):
        bounds = [min(n, _FAR_IN_FLOAT32) if isinstance(n, int) else n for n in bounds]
    link = alternatives(definition, SPELLINGS[name])
    return {tensor: None, tensors: (), **link.write(build, kinds.int_array(bounds))}


def _as_paddle_2_reads(
    ints: Arithmetic, size: Integer, start: Integer, end: Integer, stride: Integer
) -> tuple[Integer, Integer]:
    return ints.from_the_front(size, start, 0), ints.from_the_front(size, end, 0, below=-1)


def _within_the_axis(
    ints: Arithmetic, size: Integer, start: Integer, end: Integer, stride: Integer
) -> tuple[Integer, Integer]:
    def forwards() -> tuple[Integer, Integer]:
        first = ints.minimum(ints.from_the_front(size, start, 0), size)
        if isinstance(end, int) and end >= FAR:
            return first, end
        return first, ints.maximum(ints.from_the_front(size, end, 0), first)

    def backwards() -> tuple[Integer, Integer]:
        first = ints.minimum(ints.from_the_front(size, start, -1), ints.add(size, -1))
        last = ints.minimum(ints.from_the_front(size, end, -1, below=-1), first)
        # From before the front there is nothing to take, and -1 would be the last element.
        return ints.maximum(first, 0), ints.if_less(first, 0, lambda: 0, lambda: last)

    if isinstance(stride, int):
        return forwards() if stride > 0 else backwards()
    back, forth = backwards(), forwards()
    return (
        ints.if_less(stride, 0, lambda: back[0], lambda: forth[0]),
        ints.if_less(stride, 0, lambda: back[1], lambda: forth[1]),
    )


def _with_the_last_for_minus_one(
    ints: Arithmetic, size: Integer, start: Integer, end: Integer, stride: Integer
) -> tuple[Integer, Integer]:
    def from_minus_one() -> Integer:
        return ints.if_less(end, 0, lambda: ints.add(size, -1), lambda: end)

    return start, ints.if_less(end, -1, lambda: end, from_minus_one)


@legacy_strided_slice.read_as(BEFORE_THE_FRONT)
def _(build: Build, op: Legacy.strided_slice) -> Operand | None:
    return _adjusted(
        legacy_strided_slice, build, op, lambda axis: axis.may_pass_the_front, _as_paddle_2_reads
    )


@legacy_strided_slice.read_as(MINUS_ONE_IS_LAST, since=(3, 0))
def _(build: Build, op: Legacy.strided_slice) -> Operand | None:
    def is_affected(axis: _Known) -> bool:
        return axis.may_go_back and axis.end in (-1, None)

    return _adjusted(legacy_strided_slice, build, op, is_affected, _with_the_last_for_minus_one)


@legacy_strided_slice.written_as(EMPTY_IF_INVERTED)
def _(build: Build, op: Legacy.strided_slice) -> Operand | None:
    """A slice takes the bounds, since Paddle-Lite and OpenVINO cannot give tensors to this op."""
    bounds = bounds_of(legacy_strided_slice, op)
    axes = _known_axes(op, bounds)
    steps = {at: axis.stride for at, axis in zip(op.axes, axes, strict=False) if axis.stride != 1}
    if not steps or op.decrease_axis or any(axis.may_go_back for axis in axes):
        return None
    if not any(axis.may_be_misread and None in axis for axis in axes):
        return None
    x = integers.in_pir_terms(build)(
        slice_op, op.Input, bounds["starts"], bounds["ends"], axes=op.axes
    )
    whole = {"starts": [0] * len(steps), "ends": [FAR] * len(steps), "strides": [*steps.values()]}
    return build(legacy_strided_slice, x, axes=[*steps], **whole)


@legacy_strided_slice.written_as(BEFORE_THE_FRONT)
def _(build: Build, op: Legacy.strided_slice) -> Operand | None:
    return _adjusted(
        legacy_strided_slice, build, op, lambda axis: axis.may_be_misread, _within_the_axis
    )


@slice_op.legacy.written_as(EMPTY_IF_INVERTED)
def _(build: Build, op: Legacy.slice) -> Operand | None:
    if is_array(op.Input.dtype):  # an empty part of one is an error in every release
        return None
    return _adjusted(slice_op.legacy, build, op, lambda axis: axis.may_be_misread, _within_the_axis)
