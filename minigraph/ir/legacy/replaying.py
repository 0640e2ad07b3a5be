"""Building a sub-block's ops again, on other variables, with a new variable for each write."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from minigraph.ir.common.definition import as_tuple
from minigraph.ir.legacy.builder import Builder
from minigraph.ir.legacy.graph import Block, Operator, Variable

Copy = Callable[[Operator, Block, dict[Variable, Variable]], Iterable[tuple[Variable, Variable]]]
"""Copies an op into a block, given a map of the variables. Returns each written one's copy."""


def replay(source: Block, block: Block, inputs: Sequence[Variable], copy: Copy) -> list[Variable]:
    held = dict(zip(source.reads, inputs, strict=True))
    for op in source.operators:
        held.update(list(copy(op, block, held)))
    return [held[variable] for variable in source.writes]


def rebuild(
    op: Operator, build: Builder, args: dict[str, Any], copy: Copy
) -> tuple[Variable | list[Variable], ...]:
    """`op`'s results for `args`. One with a sub-block writes to copies of its variables."""
    if (source := op.sub_block) is None:
        return as_tuple(build(op.definition, **args))

    def run(inner: Builder, *inputs: Variable) -> list[Variable]:
        return replay(source, inner.block, inputs, copy)

    if op.type == "while":
        return (
            build.while_over(args["Condition"], args["X"], source.carried, run, args["rewinds"]),
        )
    inputs = args["Input"]
    return (build.when(args["Cond"], inputs[: source.carried], lambda inner: run(inner, *inputs)),)
