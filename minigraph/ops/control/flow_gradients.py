"""The gradients of branches and loops. They compute the region again, so it saves nothing."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from minigraph.core import dtypes
from minigraph.core.array_types import innermost

Pullback = Callable[[Any, Sequence[Any], Sequence[bool], Sequence[Any]], list[Any]]
"""Given a builder, a region's inputs, which are wanted, and its results' gradients: theirs."""


class Words(NamedTuple):
    """How one IR builds the few ops that are needed."""

    zeros_like: Callable[..., Any]
    add: Callable[..., Any]
    integer: Callable[..., Any]
    plus: Callable[..., Any]
    greater: Callable[..., Any]
    new_array: Callable[..., Any]
    write: Callable[..., Any]
    read: Callable[..., Any]


LEGACY = Words(
    lambda build, x: build("fill_any_like", x, value=0.0),
    lambda build, *terms: build("sum", list(terms)),
    lambda build, n: build("fill_constant", shape=(1,), dtype=dtypes.int64, value=n),
    lambda build, x, n: build("increment", x, step=n),
    lambda build, x, y: build("greater_than", x, y),
    lambda build, dtype: build("create_array", dtype=dtype),
    lambda build, array, x, i: build("write_to_array", x, i, array),
    lambda build, array, i: build("read_from_array", array, i),
)
PIR = Words(
    lambda build, x: build("pd_op.full_like", x, 0.0),
    lambda build, *terms: build("pd_op.add_n", list(terms)),
    lambda build, n: build("pd_op.full", (1,), n, dtypes.int64),
    lambda build, x, n: build("pd_op.increment", x, n),
    lambda build, x, y: build("pd_op.greater_than", x, y),
    lambda build, dtype: build("pd_op.create_array", dtype),
    lambda build, array, x, i: build("pd_op.array_write_", array, x, i),
    lambda build, array, i: build("pd_op.array_read", array, i),
)


def if_taken(
    words: Words, build: Any, condition: Any, inputs: Sequence[Any], gradients: Callable[[Any], Any]
) -> list[Any]:
    """For each input what `gradients` gives it if `condition` holds, and otherwise zeros."""
    reached: list[int] = []

    def taken(inner: Any) -> list[Any]:
        found = gradients(inner)
        reached.extend(n for n, gradient in enumerate(found) if gradient is not None)
        return [found[n] for n in reached]

    def skipped(inner: Any) -> list[Any]:
        return [words.zeros_like(inner, inputs[n]) for n in reached]

    results = build.cond(condition, taken, skipped)
    return list(map(dict(zip(reached, results, strict=True)).get, range(len(inputs))))


def summed(words: Words, build: Any, *parts: Any) -> Any:
    present = [part for part in parts if part is not None]
    return words.add(build, *present) if len(present) > 1 else next(iter(present), None)


def through_loop(
    words: Words,
    build: Any,
    condition: Any,
    initial: Sequence[Any],
    captured: Sequence[Any],
    is_wanted: Sequence[bool],
    step: Callable[..., Sequence[Any]],
    pullback: Pullback,
    seeds: Sequence[Any],
) -> tuple[list[Any], list[Any]]:
    """The gradients of `initial`, and of those `captured` that are wanted.

    One loop runs `step` again and tapes what it carries. A second rewinds the tape.
    """
    count = len(initial)

    def record(inner: Any, turn: Any, *rest: Any) -> list[Any]:
        tapes, carried = rest[:count], rest[count:]
        flag, *results = step(inner, *carried, *captured)
        longer = [words.write(inner, *pair, turn) for pair in zip(tapes, carried, strict=True)]
        return [flag, words.plus(inner, turn, 1), *longer, *results]

    zero = words.integer(build, 0)
    blank = [words.new_array(build, innermost(x.dtype)) for x in initial]
    turns, *tapes = build.loop(condition, [zero, *blank, *initial], record)[: 1 + count]

    wanted = [*(x.dtype.is_inexact for x in initial), *is_wanted]
    moving = [n for n, is_moving in enumerate(wanted) if is_moving]
    reached: set[int] = set()

    def rewind(inner: Any, turn: Any, *gradients: Any) -> list[Any]:
        turn, so_far = words.plus(inner, turn, -1), dict(zip(moving, gradients, strict=True))
        inputs = [*(words.read(inner, tape, turn) for tape in tapes), *captured]
        found = pullback(inner, inputs, wanted, [so_far.get(n) for n in range(count)])
        reached.update(n for n in moving if found[n] is not None)

        def after(n: int) -> Any:
            if n >= count:
                return summed(words, inner, so_far[n], found[n])
            return words.zeros_like(inner, inputs[n]) if found[n] is None else found[n]

        return [words.greater(inner, turn, zero), turn, *map(after, moving)]

    start = [
        seeds[n] if n < count else words.zeros_like(build, captured[n - count]) for n in moving
    ]
    _, *totals = build.loop(
        words.greater(build, turns, zero), [turns, *start], rewind, rewinds=True
    )
    results = {
        n: total for n, total in zip(moving, totals, strict=True) if n < count or n in reached
    }
    gradients = list(map(results.get, range(len(wanted))))
    return gradients[:count], gradients[count:]
