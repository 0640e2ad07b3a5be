"""Slices, splits and masks that oneDNN gets wrong."""

from itertools import pairwise

from minigraph.core.dtypes import float64
from minigraph.core.types import OPEN
from minigraph.formats.predictor.overwriting import ONEDNN_DTYPES
from minigraph.ir.common.building import Build, OpView
from minigraph.ir.common.definition import Definition
from minigraph.ir.common.kinds import IntsOrTensors
from minigraph.ir.common.operand import Operand, operands_in
from minigraph.ir.common.releases import ClientFault
from minigraph.ops.manipulation.arithmetic import Arithmetic, Integer
from minigraph.ops.manipulation.concat import AXIS, SECTIONS, legacy_split
from minigraph.ops.manipulation.integers import FAR, from_the_front, in_pir_terms, known, one_by_one
from minigraph.ops.manipulation.slice import bounds_of, slice_op
from minigraph.ops.predictor.avoiding import avoids, between_casts, on
from minigraph.ops.predictor.forms import WITHOUT_ONEDNN, forms_of
from minigraph.ops.provenance import (
    may_be_negative,
)


@avoids("gives a slice that has no dimensions one", "slice", dtypes=ONEDNN_DTYPES)
def _(definition: Definition, build: Build, op: OpView, x: Operand) -> object:
    if len(op.decrease_axis) < x.ndim:
        return None
    pir = in_pir_terms(build)
    axes = {name: from_the_front(getattr(op, name), x.ndim) for name in ("axes", "decrease_axis")}
    column = pir("pd_op.unsqueeze", x, [x.ndim])
    return pir("pd_op.reshape", on(definition, build, op, column, **axes), ())


def _may_leave_the_axis(
    length: int, start: int | None, end: int | None, ends: IntsOrTensors
) -> bool:
    if start is None or end is None:
        return start != 0 or any(map(may_be_negative, operands_in(ends)))
    lengths = (1, 2**31 - 1) if length == OPEN else (length,)
    return any(start < -n or not range(n)[start:end] for n in lengths)


def _plain_ends(build: Build, op: OpView, ends: IntsOrTensors) -> list[Integer]:
    """Only a slice that drops its axis takes the bounds -1 and 0 for the last element."""
    less = Arithmetic(build).if_less

    def plain(end: Integer) -> Integer:
        return less(end, 0, lambda: end, lambda: less(end, 1, lambda: FAR, lambda: end))

    rows = zip(op.axes, one_by_one(build, ends), strict=True)
    return [plain(end) if axis in op.decrease_axis else end for axis, end in rows]


@avoids("fails on the index -1, if a tensor gives it", "slice", (3, 0), dtypes=ONEDNN_DTYPES)
def _(definition: Definition, build: Build, op: OpView, x: Operand) -> object:
    rows = zip(op.axes, known(op.ends), strict=True)
    may_end_at_0 = any(axis in op.decrease_axis and end in (0, None) for axis, end in rows)
    if not may_end_at_0 or not may_be_negative(op.starts):
        return None
    return on(definition, build, op, x, ends=_plain_ends(build, op, op.ends))


@avoids("fails on a slice that is empty, or starts before the front", "slice", dtypes=ONEDNN_DTYPES)
def _(definition: Definition, build: Build, op: OpView, x: Operand) -> object:
    """oneDNN has no strided slice."""
    bounds = vars(op) if definition is slice_op else bounds_of(slice_op.legacy, op)
    starts, ends = bounds["starts"], bounds["ends"]
    rows = zip(op.axes, known(starts), known(ends), strict=True)
    kept = [
        (x.shape[axis], start, end) for axis, start, end in rows if axis not in op.decrease_axis
    ]
    if definition.ir == "legacy":  # whose own detour has brought an open start within the axis
        kept = [row for row in kept if row[1] is not None]
    if not any(_may_leave_the_axis(*row, ends) for row in kept):
        return None
    pir, axes = in_pir_terms(build), from_the_front(op.axes, x.ndim)
    dropped = from_the_front(op.decrease_axis, x.ndim)
    ends = _plain_ends(build, op, ends) if dropped else ends
    y = pir("pd_op.strided_slice", x, starts, ends, [1] * len(axes), axes=axes)
    return pir("pd_op.squeeze", y, dropped) if dropped else y


@avoids("misplaces the parts of a split that follow the rest", "split", dtypes=ONEDNN_DTYPES)
def _(definition: Definition, build: Build, op: OpView, x: Operand) -> object:
    if definition is legacy_split:
        given, axis = () if op.num else SECTIONS.read(op), AXIS.read(op)
    else:
        given, axis = op.sections, op.axis
    pir, sections, [along] = in_pir_terms(build), known(given), known([axis])
    if -1 not in (sections if along is None else sections[:-1]):
        return None
    if along is None or None in sections:
        return between_casts(float64, definition, build, op, x)
    rest, sizes = sections.index(-1), [size or 0 for size in sections]
    cuts = [sum(sizes[:at]) if at <= rest else -sum(sizes[at:]) for at in range(len(sizes))]
    axes = [along % x.ndim]
    return [pir("pd_op.slice", x, [a], [b], axes=axes) for a, b in pairwise([*cuts, FAR])]


# Among them scale, reshape, transpose, clip, softmax, concat, stack and split.
_NOTHING_SELECTED = ClientFault("Paddle's predictor fails in many ops if a mask selects nothing")
for _op in forms_of("masked_select nonzero"):
    _op.warns(_NOTHING_SELECTED, since=(3, 0))(lambda op: WITHOUT_ONEDNN)
