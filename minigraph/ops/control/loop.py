"""Loops. A legacy block writes the variables that it carries, and last of them its condition."""

from collections.abc import Sequence
from typing import Annotated

from minigraph.core import dtypes
from minigraph.ir.common.building import Build, Gradients
from minigraph.ir.common.kinds import Predicate, Symbols
from minigraph.ir.common.operand import Operand
from minigraph.ir.common.storage import Mark
from minigraph.ir.fields import Legacy, LegacyBackward, Pir, PirBackward
from minigraph.ir.legacy import legacy_op
from minigraph.ir.pir import pir_op
from minigraph.ir.rules import to_legacy, to_pir
from minigraph.kernels.creation import filling
from minigraph.ops.control.flow_gradients import (
    LEGACY,
    PIR,
    FlowBuild,
    Found,
    Operands,
    through_loop,
)
from minigraph.runtime import control
from minigraph.runtime.control import Body
from minigraph.runtime.unrolling import Unroller
from minigraph.tracing import Symbol


@pir_op("pd_op.while", variadic=True)
def pir_while(
    cond: Predicate,
    inputs: Symbols,
    *,
    body: Body,
    rewinds: Annotated[bool, Mark.UNSAVED] = False,
    unroller: Unroller | None = None,
) -> list[Symbol]:
    return control.loop(cond, inputs, body, rewinds, unroller)


@pir_while.gradient
def _(build: FlowBuild, op: PirBackward.while_) -> Gradients:
    _require_forward(op)

    def pullback(inner: FlowBuild, inputs: Operands, wanted: Sequence[bool], seeds: Found) -> Found:
        return op.body.pullback(inner, inputs, wanted, [None, *seeds])

    loop = op.cond, op.inputs, op.captured, op.is_wanted
    initial, captured = through_loop(PIR, build, *loop, op.body.run, pullback, op.out_grad)
    return {"inputs": initial, "captured": captured}


@to_legacy(pir_while)
def _(build: FlowBuild, op: Pir.while_) -> list[Operand]:
    return build.loop(op.cond, op.inputs, op.body.run, op.rewinds)


@legacy_op("while", ignores={"is_test": True})
def legacy_while(
    Condition: Predicate,
    X: Symbols,
    *,
    sub_block: Body,
    rewinds: Annotated[bool, Mark.UNSAVED] = False,
    unroller: Unroller | None = None,
) -> list[Symbol]:
    count = sub_block.carried - 1

    def step(*carried: Symbol) -> list[Symbol]:
        *results, flag = sub_block.run(*carried, *X[count:])
        return [flag, *results]

    results = control.loop(Condition, X[:count], Body(step), rewinds, unroller)
    return [*results, filling.full_like(Condition, False, dtypes.bool_)]


@legacy_while.gradient
def _(build: FlowBuild, op: LegacyBackward.while_) -> Gradients:
    _require_forward(op)
    block, count = op.sub_block, op.sub_block.carried - 1

    def step(inner: FlowBuild, *inputs: Operand) -> Operands:
        *results, flag = block.run(inner, *inputs)
        return [flag, *results]

    def pullback(inner: FlowBuild, inputs: Operands, wanted: Sequence[bool], seeds: Found) -> Found:
        return block.pullback(inner, inputs, wanted, [*seeds, None])

    loop = op.Condition, op.X[:count], op.X[count:], op.is_wanted[count:]
    initial, captured = through_loop(LEGACY, build, *loop, step, pullback, op.Out_GRAD)
    return {"X": [*initial, *captured]}


@to_pir(legacy_while, pir_while)
def _(build: FlowBuild, op: Legacy.while_) -> list[Operand]:
    count = op.sub_block.carried - 1

    def step(inner: FlowBuild, *carried: Operand) -> Operands:
        *results, flag = op.sub_block.run(inner, *carried, *op.X[count:])
        return [flag, *results]

    results = build.loop(op.Condition, op.X[:count], step, op.rewinds)
    return [*results, build("pd_op.full_like", op.Condition, False)]


def _require_forward(op: PirBackward.while_ | LegacyBackward.while_) -> None:
    if op.rewinds:
        raise NotImplementedError("double gradients through a loop are not supported")


def _require_plain(build: Build, op: Pir.while_ | Legacy.while_) -> None:
    if op.rewinds:
        raise NotImplementedError("a file cannot hold the backward pass of a loop")


for _op in (legacy_while, pir_while):
    _op.saved_as(_require_plain)
