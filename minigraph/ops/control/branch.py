"""Branches. A legacy block may write outer variables, and select_input then picks between two."""

from minigraph.core import dtypes
from minigraph.core.array_types import innermost, is_array
from minigraph.core.types import TensorType
from minigraph.ir.common.building import Build, Gradients
from minigraph.ir.common.history import Fault, Symptom
from minigraph.ir.common.kinds import Predicate, Symbols
from minigraph.ir.common.operand import Operand
from minigraph.ir.fields import Legacy, LegacyBackward, Pir, PirBackward
from minigraph.ir.legacy import legacy_op
from minigraph.ir.pir import pir_op
from minigraph.ir.rules import to_legacy, to_pir
from minigraph.ops.control.flow_gradients import (
    LEGACY,
    PIR,
    FlowBuild,
    Found,
    Region,
    if_taken,
    summed,
)
from minigraph.runtime import control
from minigraph.runtime.control import Body
from minigraph.runtime.unrolling import Unroller
from minigraph.tracing import Symbol


@pir_op("pd_op.if", variadic=True)
def pir_if(
    cond: Predicate, *, true_block: Body, false_block: Body, unroller: Unroller | None = None
) -> list[Symbol]:
    return control.branch(cond, true_block.run, false_block.run, unroller)


@pir_if.gradient
def _(build: FlowBuild, op: PirBackward.if_) -> Gradients:
    def through(condition: Operand, region: Region) -> Found:
        def gradients(inner: FlowBuild) -> Found:
            return region.pullback(inner, op.captured, op.is_wanted, op.out_grad)

        return if_taken(PIR, build, condition, op.captured, gradients)

    parts = through(build("pd_op.logical_not", op.cond), op.false_block)
    pairs = zip(parts, through(op.cond, op.true_block), strict=True)
    return {"captured": [summed(PIR, build, *pair) for pair in pairs]}


@to_legacy(pir_if)
def _(build: FlowBuild, op: Pir.if_) -> list[Operand]:
    return build.cond(op.cond, op.true_block.run, op.false_block.run)


@legacy_op("conditional_block", fixes={"is_scalar_condition": True})
def legacy_conditional_block(
    Cond: Predicate, Input: Symbols, *, sub_block: Body, unroller: Unroller | None = None
) -> list[Symbol]:
    def skipped() -> list[Symbol]:
        unset = sub_block.types[sub_block.carried :]
        return [*Input[: sub_block.carried], *map(control.placeholder, unset)]

    return control.branch(Cond, lambda: sub_block.run(*Input), skipped, unroller)


@legacy_conditional_block.gradient
def _(build: FlowBuild, op: LegacyBackward.conditional_block) -> Gradients:
    inputs, seeds, block, is_wanted = op.Input, op.Out_GRAD, op.sub_block, op.is_wanted
    kept: Found = [
        seeds[n] if n < block.carried and is_wanted[n] else None for n in range(len(inputs))
    ]
    if any(seed is not None for seed in kept):
        is_skipped, passed = build("logical_not", op.Cond), kept
        kept = if_taken(LEGACY, build, is_skipped, inputs, lambda inner: passed)
    own = if_taken(
        LEGACY,
        build,
        op.Cond,
        inputs,
        lambda inner: block.pullback(inner, inputs, is_wanted, seeds),
    )
    return {"Input": [summed(LEGACY, build, *pair) for pair in zip(kept, own, strict=True)]}


@to_pir(legacy_conditional_block, pir_if)
def _(build: FlowBuild, op: Legacy.conditional_block) -> list[Operand]:
    block, types = op.sub_block, list[TensorType]()

    def taken(inner: FlowBuild) -> list[Operand]:
        results = block.run(inner, *op.Input)
        types.extend(result.type for result in results[block.carried :])
        return results

    def skipped(inner: Build) -> list[Operand]:
        return [*op.Input[: block.carried], *(placeholder(inner, type) for type in types)]

    return build.cond(op.Cond, taken, skipped)


def placeholder(build: Build, type: TensorType) -> Operand:
    if is_array(type.dtype):
        return build("pd_op.create_array", innermost(type.dtype))
    return build("pd_op.full", [max(dim, 0) for dim in type.shape], 0, type.dtype)


@legacy_op("select_input")
def legacy_select_input(X: Symbols, Mask: Predicate, *, unroller: Unroller | None = None) -> Symbol:
    return control.choose(Mask, X, unroller)


@legacy_select_input.gradient
def _(build: FlowBuild, op: LegacyBackward.select_input) -> Gradients:
    options, seed = op.X, op.Out_GRAD
    is_second = build("cast", op.Mask, op.Mask.dtype, dtypes.bool_)
    conditions = build("logical_not", is_second), is_second
    pairs = zip(conditions, options, strict=True)
    return {"X": [if_taken(LEGACY, build, c, [x], lambda inner: [seed])[0] for c, x in pairs]}


@to_pir(legacy_select_input, pir_if)
def _(build: FlowBuild, op: Legacy.select_input) -> Operand:
    is_second = build("pd_op.cast", op.Mask, dtypes.bool_)
    return build.cond(is_second, lambda inner: op.X[1:], lambda inner: op.X[:1])[0]


legacy_select_input.record(
    Fault(
        "Outside `cond`, the gradient of `select_input` crashes, or leaves an input's unset",
        "grad(legacy_op('select_input', X=[float32([1]), float32([2])], Mask=int32([0])))",
        paddle2="crash",
        paddle3="crash",
        minigraph="float32 [1]; float32 [0]",
        shows=(Symptom("differs crashes", kind="gradient", routes="legacy pir_translated"),),
    )
)
