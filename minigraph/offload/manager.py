"""Offloading and exporting a program of either IR."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping, MutableMapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from minigraph.core.errors import suggestion
from minigraph.core.types import TensorType
from minigraph.ir.common import kinds
from minigraph.ir.common.operand import Operand, ProgramLike
from minigraph.ir.common.program import BaseProgram
from minigraph.ir.legacy import LegacyOp
from minigraph.ir.onnx_rules import ONNX_DTYPES
from minigraph.ir.pir import Operation, PirOp, Value
from minigraph.kernels.engines import Engine, Subgraph
from minigraph.offload.assembly import Cone
from minigraph.offload.conversion import UNPACKING, Conversion
from minigraph.offload.engine_ops import replace_group
from minigraph.offload.libraries import library
from minigraph.offload.onnx_runtime import as_engine
from minigraph.offload.partition import Partition
from minigraph.offload.ranges import feed_ranges, inferred_ranges
from minigraph.passes.cleanup import erase_unused
from minigraph.passes.draft import Draft
from minigraph.passes.manager import NearMissAt, checked_arguments
from minigraph.runtime.scope import Scope
from minigraph.tracing import Array

if TYPE_CHECKING:
    from onnx import ModelProto


class Offloaded(NamedTuple):
    program: BaseProgram
    fetches: list[Operand]
    values: dict[Operand, Operand]
    """For each value of the source that can still be fetched, the one in `program`."""
    subgraphs: list[Subgraph]
    taken: list[str]
    """Where each op that is now in a subgraph came from."""
    left_behind: list[NearMissAt]


def apply(
    program: ProgramLike,
    fetch_list: Sequence[Operand | str],
    engine: Engine | str = "onnxruntime",
    *,
    min_subgraph_size: int = 1,
    deny: Collection[str] = (),
    shapes: Mapping[str, Sequence[Sequence[int]]] | None = None,
    scope: Scope | None = None,
    cuts: Sequence[Operand] = (),
) -> Offloaded:
    """A copy of `program` in which engine ops compute what they can of `fetch_list`.

    `deny` names ops, in either IR's terms, and `shapes` gives each input's (min, opt, max).
    A subgraph ends after each of the fetches that are `cuts`.
    """
    engine = as_engine(engine)
    min_size = kinds.accept("min_subgraph_size", kinds.integer, min_subgraph_size)
    if min_size < 0:
        raise ValueError(f"min_subgraph_size cannot be negative, but is {min_size}")
    draft = _needed(*checked_arguments(program, fetch_list, scope))
    rewriter, ops = draft.rewriter, draft.rewriter.program.global_block().ops
    feeds = feed_ranges(rewriter.program, shapes or {})
    ranges = inferred_ranges(rewriter.program, feeds)
    conversion = Conversion(rewriter)
    ends = {draft.values[cut].producer for cut in cuts}
    partition = Partition(ops, conversion, engine, _denial(deny), min_size, ends)

    def cone_of(group: list[Operation]) -> Cone:
        members = set(group)
        outputs = [
            value
            for op in group
            for value in op.values
            if rewriter.is_fetched(value) or not members.issuperset(_users(value))
        ]
        return Cone(
            outputs, conversion.wires, lambda v: v.producer in members or partition.is_copied(v)
        )

    by_last_op = {group[-1]: (group, cone_of(group)) for group in partition.groups}
    subgraphs = []

    def offload(op: Operation, _: object) -> None:
        if op in by_last_op:
            subgraphs.append(replace_group(*by_last_op[op], engine, feeds, ranges, rewriter))

    rewriter.reorder(partition.order)
    list(rewriter.sweep(offload, ()))
    rewriter.program.verify()
    left = set(rewriter.program.global_block().ops)
    reasons = {op: why for op, why in partition.reasons.items() if op in left}
    taken = (op for op in ops if op not in left and not op.values[0].is_stored)
    return Offloaded(
        *draft.finish(has_changed=bool(subgraphs)),
        subgraphs,
        list(dict.fromkeys(str(op.origin.location) for op in taken)),
        [_at(op, reasons[op]) for op in ops if op in reasons and op.definition not in UNPACKING],
    )


def export(
    program: ProgramLike, fetch_list: Sequence[Operand | str], scope: Scope | None = None
) -> "ModelProto":
    """An `onnx.ModelProto` of all that `fetch_list` needs, with the scope's weights."""
    source, fetches, weights = checked_arguments(program, fetch_list, scope)
    inputs = [operand for operand in source.list_vars() if operand.is_data]
    outputs = [(fetch.name, fetch, fetch.versions[-1].type) for fetch in fetches]
    return exported(source, inputs, outputs, weights, keeps_unused_inputs=False)


def exported(
    source: BaseProgram,
    inputs: Sequence[Operand],
    outputs: Sequence[tuple[str, Operand, TensorType]],
    weights: MutableMapping[str, Array],
    keeps_unused_inputs: bool = True,
) -> "ModelProto":
    onnx = library("onnx")
    by_name = {name: (operand, type) for name, operand, type in outputs}
    draft = _needed(source, [operand for operand, _ in by_name.values()], weights)
    conversion = Conversion(draft.rewriter)
    cone = Cone([draft.values[v] for v, _ in by_name.values()], conversion.wires, lambda v: True)
    fed = {value.name: value for value in (draft.rewriter.program.find(x.name) for x in inputs)}
    read = set(cone.inputs)
    fed = {name: value for name, value in fed.items() if keeps_unused_inputs or value in read}

    declined = conversion.declined.items()
    blockers = Counter(
        f"{op.name()}: {why}" for op, why in declined if op.definition not in UNPACKING
    )
    for op in draft.rewriter.program.global_block().ops:
        if op.name() == "builtin.set_parameter":
            blockers[f"it updates {op.attributes['parameter_name']!r}"] = 1
    for name, value in (*fed.items(), *zip(by_name, cone.outputs, strict=True)):
        if value.dtype not in ONNX_DTYPES:
            blockers[f"{name!r} is {value.dtype}"] = 1
        elif fed.get(name, value) is not value:
            blockers[f"an input and an output are both named {name!r}"] = 1
    if blockers:
        lines = (what if n == 1 else f"{what} ({n} times)" for what, n in blockers.items())
        listed = "".join(f"\n  {line}" for line in lines)
        raise NotImplementedError(f"this cannot be exported to ONNX:{listed}")
    model = cone.as_model(fed, {name: type for name, (_, type) in by_name.items()})
    try:
        onnx.checker.check_model(model, full_check=True)
    except (onnx.checker.ValidationError, onnx.shape_inference.InferenceError) as error:
        raise ValueError(f"onnx.checker rejects the exported model: {error}") from None
    return model


def _needed(
    source: BaseProgram, fetches: Sequence[Operand], weights: MutableMapping[str, Array]
) -> Draft:
    draft = Draft(source, fetches, weights)
    list(draft.rewriter.sweep(erase_unused, ()))
    draft.rewriter.helpers.clear()  # they are offloaded like any other op
    return draft


def _users(value: Value) -> list[Operation]:
    """Looks through `builtin.combine`."""
    return [
        user
        for direct in value.all_used_ops()
        for user in (_users(direct.result(0)) if direct.name() == "builtin.combine" else [direct])
    ]


def _denial(names: Collection[str]) -> Callable[[Operation], bool]:
    if isinstance(names, str):
        raise TypeError("deny is a list of ops' names")
    for name in names:
        known = LegacyOp.registry | PirOp.registry
        if name not in known and f"pd_op.{name}" not in known:
            raise ValueError(f"deny: there is no op {name!r}; {suggestion(name, known)}")
    legacy = [LegacyOp.registry[name] for name in names if name in LegacyOp.registry]
    denied = {*names, *(f"pd_op.{name}" for name in names)}
    denied |= {op.name for each in legacy for op in each.counterparts}
    return lambda op: op.name() in denied


def _at(op: Operation, reason: str) -> NearMissAt:
    return NearMissAt(op.name(), str(op.origin.location), reason)
