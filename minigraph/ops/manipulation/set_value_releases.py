"""set_value in Paddle's files, where its bounds do not always have Python's meaning."""

from collections.abc import Callable, Sequence
from functools import partial
from types import SimpleNamespace
from typing import NamedTuple

from minigraph.core.types import OPEN
from minigraph.ir.common import kinds
from minigraph.ir.common.building import Build, OpView
from minigraph.ir.common.definition import Definition
from minigraph.ir.common.operand import Operand
from minigraph.ops.manipulation import integers
from minigraph.ops.manipulation.arithmetic import Arithmetic, Integer
from minigraph.ops.manipulation.integers import FAR
from minigraph.ops.manipulation.set_value import (
    AS_IN_PYTHON,
    BOUNDS,
    MISSES_THE_LAST,
    legacy_set_value,
    pir_set_to_numbers,
    pir_set_value,
    slices_in_legacy,
    slices_in_pir,
)
from minigraph.ops.provenance import may_be_negative
from minigraph.tracing import Symbol


class _Slice(NamedTuple):
    """Of one axis. A bound is a tensor only if it is not known before the run."""

    axis: int
    start: Integer
    end: Integer
    step: Integer


class _Assignment:
    """A set_value of either IR."""

    def __init__(self, definition: Definition[..., Symbol], build: Build, op: OpView) -> None:
        self._definition, self._build, self._op = definition, build, op
        self._is_legacy = definition is legacy_set_value
        self.x: Operand = op.Input if self._is_legacy else op.x
        self.dropped: Sequence[int] = op.decrease_axes
        given = slices_in_pir(op) if self._is_legacy else vars(op)
        self._bounds = [kinds.int_array(given[name]) for name in BOUNDS]

    def slices(self, build: Build | None = None) -> list[_Slice]:
        """Without a builder, a tensor of several bounds stands for each that is not known."""
        columns = []
        for bounds in self._bounds:
            numbers = integers.known(bounds)
            given = integers.one_by_one(build, bounds) if build else bounds
            each = [given] * len(numbers) if isinstance(given, Operand) else given
            columns.append([x if n is None else n for n, x in zip(numbers, each, strict=True)])
        axes = self._op.axes
        if {*map(len, columns)} != {len(axes)} or not set(axes) <= set(range(self.x.ndim)):
            return []  # the op itself says what is wrong
        return list(map(_Slice, axes, *columns))

    def adjusted(
        self, is_affected: Callable[[_Slice], bool], adjust: Callable[[Arithmetic, _Slice], _Slice]
    ) -> Operand | None:
        """The op with other bounds, or None if no slice is affected."""
        if not any(affected := list(map(is_affected, self.slices()))):
            return None
        ints, pairs = Arithmetic(self._build), zip(self.slices(self._build), affected, strict=True)
        _, *columns = zip(*(adjust(ints, part) if a else part for part, a in pairs), strict=True)
        args = vars(self._op) | dict(zip(BOUNDS, map(kinds.int_array, columns), strict=True))
        if self._is_legacy:
            unset = {spelling.partition("|")[0]: () for spelling in BOUNDS.values()}
            args = vars(self._op) | unset | slices_in_legacy(self._build, SimpleNamespace(**args))
        return self._build(self._definition, **args)

    def with_every_axis(self) -> Operand:
        """The op with no axis dropped or added, and its value shaped to suit."""
        op, args = self._op, vars(self._op) | {"decrease_axes": (), "none_axes": ()}
        slot = "ValueTensor" if self._is_legacy else "values"
        value = args[slot]
        sizes = value.shape if isinstance(value, Operand) else op.shape
        if len(sizes) <= self.x.ndim and set(sizes) <= {1}:
            return self._build(self._definition, **args)
        seen: list[int | None] = [None] * len(sizes)
        for axis in range(self.x.ndim + 1):
            seen += [None] * op.none_axes.count(axis)
            seen += [axis] * (axis < self.x.ndim and axis not in self.dropped)
        seen = seen[len(seen) - len(sizes) :]  # the axis of x that each of the value's meets
        if not isinstance(value, Operand):
            shape = [sizes[seen.index(n)] if n in seen else 1 for n in range(self.x.ndim)]
            return self._build(self._definition, **args | {"shape": shape})
        in_pir = integers.in_pir_terms(self._build)
        if spare := [n for n, axis in enumerate(seen) if axis is None]:
            value = in_pir("pd_op.squeeze", value, spare)
        value = in_pir("pd_op.unsqueeze", value, [n for n in range(self.x.ndim) if n not in seen])
        return self._build(self._definition, **args | {slot: value})

    def may_take_the_last(self, part: _Slice) -> bool:
        """As the index -1, which is the slice from -1 to 0."""
        starts_there = (
            part.start == -1 if isinstance(part.start, int) else may_be_negative(part.start)
        )
        ends_there = isinstance(part.end, Operand) or not part.end
        return part.axis in self.dropped and starts_there and ends_there

    def may_differ_in_paddle_2(self, part: _Slice, counting_errors: bool) -> bool:
        axis, start, end, step = part
        if axis in self.dropped:
            return False
        if isinstance(start, Operand) or isinstance(end, Operand) or isinstance(step, Operand):
            goes_forward = isinstance(step, int) and step > 0
            may_be_inverted = isinstance(start, Operand) or start != 0
            return not goes_forward or (counting_errors and may_be_inverted)
        if not step:
            return False
        # Which side of each other the bounds fall changes only at these sizes.
        turns = [n for n in (1, abs(start), abs(end), abs(start) + abs(end)) if n < FAR]
        near = [n + offset for n in turns for offset in (-1, 0, 1)]
        sizes = [n for n in (near if self.x.shape[axis] == OPEN else [self.x.shape[axis]]) if n > 0]
        theirs = ((n, _in_paddle_2(n, start, end, step)) for n in sizes)
        return any(
            counting_errors if taken is None else taken != range(n)[start:end:step]
            for n, taken in theirs
        )


def _in_paddle_2(size: int, start: int, end: int, step: int) -> range | None:
    """The indices that it assigns to, or None if it raises."""
    first = min(max(start + size if start < 0 else start, 0), size - (step < 0))
    least = -1 if step < 0 else 0
    last = min(max(end + size if end < least else end, least), size)
    return range(first, last, step) if (last - first) * step >= 0 else None


def _replaced(ints: Arithmetic, bound: Integer, old: int, new: int) -> Integer:
    def from_old() -> Integer:
        return ints.if_less(old, bound, lambda: bound, lambda: new)

    return ints.if_less(bound, old, lambda: bound, from_old)


def _from_the_front(ints: Arithmetic, size: Integer, bound: Integer, least: int) -> Integer:
    return ints.if_less(bound, 0, lambda: ints.maximum(ints.add(bound, size), least), lambda: bound)


def _by_direction(
    ints: Arithmetic, part: _Slice, forwards: Callable[[], _Slice], backwards: Callable[[], _Slice]
) -> _Slice:
    if isinstance(part.step, int):
        return forwards() if part.step > 0 else backwards()
    forth, back = forwards(), backwards()
    return part._replace(
        start=ints.if_less(part.step, 0, lambda: back.start, lambda: forth.start),
        end=ints.if_less(part.step, 0, lambda: back.end, lambda: forth.end),
    )


@legacy_set_value.read_as(AS_IN_PYTHON)
def _(build: Build, op: OpView) -> Operand | None:
    assignment = _Assignment(legacy_set_value, build, op)

    def as_meant(ints: Arithmetic, part: _Slice) -> _Slice:
        def backwards() -> _Slice:
            start = part.start
            if isinstance(start, Operand) or start < -1:
                start = _from_the_front(ints, ints.size(assignment.x, part.axis), start, 0)
            return part._replace(start=start, end=_replaced(ints, part.end, -1, -FAR))

        return _by_direction(ints, part, lambda: part, backwards)

    is_affected = partial(assignment.may_differ_in_paddle_2, counting_errors=False)
    return assignment.adjusted(is_affected, as_meant)


@legacy_set_value.written_as(AS_IN_PYTHON)
def _(build: Build, op: OpView) -> Operand | None:
    assignment = _Assignment(legacy_set_value, build, op)

    def within_the_axis(ints: Arithmetic, part: _Slice) -> _Slice:
        size = ints.size(assignment.x, part.axis)

        def forwards() -> _Slice:
            start = ints.minimum(_from_the_front(ints, size, part.start, 0), size)
            end = ints.maximum(_from_the_front(ints, size, part.end, 0), start)
            return part._replace(start=start, end=end)

        def backwards() -> _Slice:
            start = ints.minimum(_from_the_front(ints, size, part.start, -1), ints.add(size, -1))
            end = ints.minimum(_from_the_front(ints, size, part.end, -1), start)
            # From before the front there is nothing to assign to.
            end_or_0 = ints.if_less(start, 0, lambda: 0, lambda: end)
            return part._replace(start=ints.maximum(start, 0), end=end_or_0)

        return _by_direction(ints, part, forwards, backwards)

    is_affected = partial(assignment.may_differ_in_paddle_2, counting_errors=True)
    return assignment.adjusted(is_affected, within_the_axis)


def _missing_the_last(
    definition: Definition[..., Symbol], build: Build, op: OpView
) -> Operand | None:
    """The slice from -1 to 0 is empty, once its axis is not dropped."""
    assignment = _Assignment(definition, build, op)
    is_affected = any(map(assignment.may_take_the_last, assignment.slices()))
    return assignment.with_every_axis() if is_affected else None


def _reaching_the_last(
    definition: Definition[..., Symbol], build: Build, op: OpView
) -> Operand | None:
    assignment = _Assignment(definition, build, op)

    def to_the_end(ints: Arithmetic, part: _Slice) -> _Slice:
        return part._replace(end=_replaced(ints, part.end, 0, FAR))

    return assignment.adjusted(assignment.may_take_the_last, to_the_end)


for _op in (legacy_set_value, pir_set_value, pir_set_to_numbers):
    _op.read_as(MISSES_THE_LAST, since=(3, 0))(partial(_missing_the_last, _op))
    _op.written_as(MISSES_THE_LAST)(partial(_reaching_the_last, _op))
