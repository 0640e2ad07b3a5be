"""Loops. A legacy block writes the variables that it carries, and last of them its condition."""

from typing import Any

from minigraph.core import dtypes
from minigraph.kernels.creation import filling
from minigraph.ops.control.flow_gradients import LEGACY, PIR, through_loop
from minigraph.ops.toolkit import (
    Build,
    OpView,
    Predicate,
    Symbol,
    Symbols,
    legacy_op,
    pir_op,
    to_legacy,
    to_pir,
)
from minigraph.runtime import control
from minigraph.runtime.control import Body


@pir_op("pd_op.while", variadic=True)
def pir_while(cond: Predicate, inputs: Symbols, *, body: Body, rewinds: bool = False) -> Any:
    return control.loop(cond, inputs, body, rewinds)


@pir_while.gradient
def _(build: Build, op: OpView) -> dict[str, Any]:
    _require_forward(op)

    def pullback(inner: Build, inputs: Any, wanted: Any, seeds: Any) -> Any:
        return op.body.pullback(inner, inputs, wanted, [None, *seeds])

    loop = op.cond, op.inputs, op.captured, op.is_wanted
    initial, captured = through_loop(PIR, build, *loop, op.body.run, pullback, op.out_grad)
    return {"inputs": initial, "captured": captured}


@to_legacy(pir_while)
def _(build: Any, op: OpView) -> Any:
    return build.loop(op.cond, op.inputs, op.body.run, op.rewinds)


@legacy_op("while")
def legacy_while(
    Condition: Predicate, X: Symbols, *, sub_block: Body, rewinds: bool = False
) -> Any:
    count = sub_block.carried - 1

    def step(*carried: Symbol) -> list[Symbol]:
        *results, flag = sub_block.run(*carried, *X[count:])
        return [flag, *results]

    results = control.loop(Condition, X[:count], Body(step), rewinds)
    return [*results, filling.full_like(Condition, False, dtypes.bool_)]


@legacy_while.gradient
def _(build: Build, op: OpView) -> dict[str, Any]:
    _require_forward(op)
    block, count = op.sub_block, op.sub_block.carried - 1

    def step(inner: Build, *inputs: Any) -> list[Any]:
        *results, flag = block.run(inner, *inputs)
        return [flag, *results]

    def pullback(inner: Build, inputs: Any, wanted: Any, seeds: Any) -> Any:
        return block.pullback(inner, inputs, wanted, [*seeds, None])

    loop = op.Condition, op.X[:count], op.X[count:], op.is_wanted[count:]
    initial, captured = through_loop(LEGACY, build, *loop, step, pullback, op.Out_GRAD)
    return {"X": [*initial, *captured]}


@to_pir(legacy_while)
def _(build: Any, op: OpView) -> Any:
    count = op.sub_block.carried - 1

    def step(inner: Build, *carried: Any) -> list[Any]:
        *results, flag = op.sub_block.run(inner, *carried, *op.X[count:])
        return [flag, *results]

    results = build.loop(op.Condition, op.X[:count], step, op.rewinds)
    return [*results, build("pd_op.full_like", op.Condition, False)]


def _require_forward(op: OpView) -> None:
    if op.rewinds:
        raise NotImplementedError("double gradients through a loop are not supported")


def _require_plain(build: Build, op: OpView) -> None:
    if op.rewinds:
        raise NotImplementedError("a file cannot hold the backward pass of a loop")


for _op in (legacy_while, pir_while):
    _op.saved_as(_require_plain)
legacy_while.stored(ignored={"is_test": True, "rewinds": None})
pir_while.stored(ignored={"rewinds": None})
