"""The gradients of branches and loops. They compute the region again, so it saves nothing."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

from minigraph.core import dtypes
from minigraph.core.array_types import innermost
from minigraph.core.dtypes import DType
from minigraph.core.types import TensorType
from minigraph.ir.common.building import Build
from minigraph.ir.common.operand import Operand

Operands = Sequence[Operand]
Found = Sequence[Operand | None]
"""A gradient for each of some operands, or None where none reaches it."""


class FlowBuild(Build, Protocol):
    """A builder of either IR. Each region's function gets a builder of its own first."""

    def cond(
        self, condition: Operand, then: Callable[..., Operands], otherwise: Callable[..., Operands]
    ) -> list[Operand]: ...

    def loop(
        self,
        condition: Operand,
        initial: Operands,
        body: Callable[..., Operands],
        rewinds: bool = False,
    ) -> list[Operand]: ...


class Region(Protocol):
    """As a rule sees it. Only the rule for a gradient has `pullback`."""

    carried: int
    types: Sequence[TensorType]

    def run(self, build: FlowBuild, /, *inputs: Operand) -> list[Operand]: ...

    def pullback(
        self, build: FlowBuild, inputs: Operands, wanted: Sequence[bool], seeds: Found, /
    ) -> Found: ...


Pullback = Callable[[FlowBuild, Operands, Sequence[bool], Found], Found]
"""Given a builder, a region's inputs, which are wanted, and its results' gradients: theirs."""


class Primitives(NamedTuple):
    """How one IR builds the few ops that are needed."""

    zeros_like: Callable[[Build, Operand], Operand]
    add: Callable[[Build, list[Operand]], Operand]
    integer: Callable[[Build, int], Operand]
    plus: Callable[[Build, Operand, int], Operand]
    greater: Callable[[Build, Operand, Operand], Operand]
    new_array: Callable[[Build, DType], Operand]
    write: Callable[[Build, Operand, Operand, Operand], Operand]
    read: Callable[[Build, Operand, Operand], Operand]


LEGACY = Primitives(
    lambda build, x: build("fill_any_like", x, value=0.0),
    lambda build, terms: build("sum", terms),
    lambda build, n: build("fill_constant", shape=(1,), dtype=dtypes.int64, value=n),
    lambda build, x, n: build("increment", x, step=n),
    lambda build, x, y: build("greater_than", x, y),
    lambda build, dtype: build("create_array", dtype=dtype),
    lambda build, array, x, i: build("write_to_array", x, i, array),
    lambda build, array, i: build("read_from_array", array, i),
)
PIR = Primitives(
    lambda build, x: build("pd_op.full_like", x, 0.0),
    lambda build, terms: build("pd_op.add_n", terms),
    lambda build, n: build("pd_op.full", (1,), n, dtypes.int64),
    lambda build, x, n: build("pd_op.increment", x, n),
    lambda build, x, y: build("pd_op.greater_than", x, y),
    lambda build, dtype: build("pd_op.create_array", dtype),
    lambda build, array, x, i: build("pd_op.array_write_", array, x, i),
    lambda build, array, i: build("pd_op.array_read", array, i),
)


def if_taken(
    ops: Primitives,
    build: FlowBuild,
    condition: Operand,
    inputs: Operands,
    gradients: Callable[[FlowBuild], Found],
) -> Found:
    """For each input what `gradients` gives it if `condition` holds, and otherwise zeros."""
    reached: dict[int, Operand] = {}

    def taken(inner: FlowBuild) -> Operands:
        reached.update((n, found) for n, found in enumerate(gradients(inner)) if found is not None)
        return list(reached.values())

    def skipped(inner: FlowBuild) -> Operands:
        return [ops.zeros_like(inner, inputs[n]) for n in reached]

    results = build.cond(condition, taken, skipped)
    return list(map(dict(zip(reached, results, strict=True)).get, range(len(inputs))))


def summed(ops: Primitives, build: Build, *parts: Operand | None) -> Operand | None:
    present = [part for part in parts if part is not None]
    return ops.add(build, present) if len(present) > 1 else next(iter(present), None)


def through_loop(
    ops: Primitives,
    build: FlowBuild,
    condition: Operand,
    initial: Operands,
    captured: Operands,
    is_wanted: Sequence[bool],
    step: Callable[..., Operands],
    pullback: Pullback,
    seeds: Operands,
) -> tuple[Found, Found]:
    """The gradients of `initial`, and of those `captured` that are wanted.

    One loop runs `step` again and tapes what it carries. A second rewinds the tape.
    """
    count = len(initial)

    def record(inner: FlowBuild, turn: Operand, *rest: Operand) -> Operands:
        tapes, carried = rest[:count], rest[count:]
        flag, *results = step(inner, *carried, *captured)
        longer = [ops.write(inner, *pair, turn) for pair in zip(tapes, carried, strict=True)]
        return [flag, ops.plus(inner, turn, 1), *longer, *results]

    zero = ops.integer(build, 0)
    blank = [ops.new_array(build, innermost(x.dtype)) for x in initial]
    turns, *tapes = build.loop(condition, [zero, *blank, *initial], record)[: 1 + count]

    wanted = [*(x.dtype.is_inexact for x in initial), *is_wanted]
    moving = [n for n, is_moving in enumerate(wanted) if is_moving]
    reached: set[int] = set()

    def rewind(inner: FlowBuild, turn: Operand, *gradients: Operand) -> Operands:
        turn, so_far = ops.plus(inner, turn, -1), dict(zip(moving, gradients, strict=True))
        inputs = [*(ops.read(inner, tape, turn) for tape in tapes), *captured]
        found = pullback(inner, inputs, wanted, [so_far.get(n) for n in range(count)])
        reached.update(n for n in moving if found[n] is not None)

        def after(n: int) -> Operand:
            if (new := found[n]) is None:
                return so_far[n] if n >= count else ops.zeros_like(inner, inputs[n])
            return ops.add(inner, [so_far[n], new]) if n >= count else new

        return [ops.greater(inner, turn, zero), turn, *map(after, moving)]

    start = [seeds[n] if n < count else ops.zeros_like(build, captured[n - count]) for n in moving]
    _, *totals = build.loop(ops.greater(build, turns, zero), [turns, *start], rewind, rewinds=True)
    results = {
        n: total for n, total in zip(moving, totals, strict=True) if n < count or n in reached
    }
    gradients = list(map(results.get, range(len(wanted))))
    return gradients[:count], gradients[count:]
