"""The program that a file is to hold: only what the outputs need, in terms that files have."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeVar

from minigraph.core import dtypes
from minigraph.core.array_types import is_array, joined
from minigraph.core.errors import blame
from minigraph.core.progress import counted
from minigraph.formats.model import Model, Output
from minigraph.formats.rewriting import Rewriter, as_values
from minigraph.ir import legacy, pir
from minigraph.ir.common import kinds
from minigraph.ir.common.definition import as_tuple
from minigraph.ir.common.operand import Operand, V, map_operands, operands_in
from minigraph.ir.common.releases import Passage
from minigraph.ir.common.storage import survives_narrowing
from minigraph.ir.legacy.graph import Variable, as_variable
from minigraph.ir.legacy.replaying import rebuild
from minigraph.ir.pir import builtin
from minigraph.ir.pir.copying import copy_op
from minigraph.ir.pir.graph import Value, as_value

Op = TypeVar("Op", legacy.Operator, pir.Operation)
AnyOp = legacy.Operator | pir.Operation
B = TypeVar("B", legacy.Block, pir.Block)

_SCALED = "save_infer_model/scale_"
"""Paddle 2's jit.load finds outputs of such names by the `scale` ops that make them, in order."""


def for_saving(model: Model, passage: Passage) -> Model:
    """In the result each variable is written once, and has its output's name if it is one."""
    if isinstance(model.program, pir.Program):
        ops = [op for op in model.program.global_block().ops if not _is_input(op)]
        return _pruned(
            model, ops, pir.Program().global_block(), as_value, partial(_copy_pir, passage)
        )
    assert isinstance(model.program, legacy.Program)
    block = legacy.Program().global_block()
    copy = partial(_copy_legacy, passage, _shared(model, source := model.program.global_block()))
    pruned = _pruned(model, source.ops, block, as_variable, copy)
    return replace(pruned, outputs=_named(pruned.outputs, block))


def needed_ops(model: Model) -> list[AnyOp]:
    """Those that saving keeps, each followed by those in its regions."""
    results, fed = [y.operand.versions[-1] for y in model.outputs], set(model.inputs)
    if isinstance(model.program, pir.Program):
        operations, _ = _backward_slice(model.program.global_block().ops, results, fed)
        return [inner for op in operations for inner in (op, *_within(op.regions))]
    assert isinstance(model.program, legacy.Program)
    ops, _ = _backward_slice(model.program.global_block().ops, results, fed)
    return [inner for op in ops for inner in (op, *(op.sub_block.walk() if op.sub_block else ()))]


def _within(regions: Sequence[pir.Block]) -> Iterable[pir.Operation]:
    return (op for region in regions for op in region.walk())


def _shared(model: Model, block: legacy.Block) -> set[Operand]:
    """The variables that have several readers, of which the caller may be one."""
    readers = Counter[Operand](x for op in block.walk() for x in set(op.reads()))
    readers.update(output.operand for output in model.outputs)
    return {x for x, count in readers.items() if count > 1}


def _is_input(op: pir.Operation) -> bool:
    return op.definition is builtin.parameter or any(value.is_data for value in op.values)


def _pruned(
    model: Model,
    ops: Sequence[Op],
    block: B,
    narrow: Callable[[Operand], V],
    copy: Callable[[Op, B, dict[V, V]], Iterable[tuple[V, V]]],
) -> Model:
    """Copies the ops that the outputs need into `block`, which is a new program's."""
    results = [output.operand.versions[-1] for output in model.outputs]
    program, fed = block.program, set(model.inputs)
    sources: list[Operand]
    needed, sources = _backward_slice(ops, results, fed)
    copies: dict[V, V] = {}
    for source in dict.fromkeys([*model.inputs, *sources]):
        is_fed = source in fed
        if not is_fed and source.name not in model.weights:
            what = "is not among the inputs" if source.is_data else "has no value in the scope"
            raise ValueError(f"the outputs need {source.name!r}, which {what}")
        declared = program.declare(source.name, source.type, "data" if is_fed else "parameter")
        declared.stop_gradient = source.stop_gradient
        copies[narrow(source)] = narrow(declared)
    inputs: list[Operand] = [copies[narrow(operand)] for operand in model.inputs]
    weights = {operand.name: model.weights[operand.name] for operand in program.all_parameters()}

    for op in counted(needed, "op"):
        try:
            made = copy(op, block, copies)
        except (TypeError, ValueError, NotImplementedError) as error:
            blame(error, f"saving {op.definition.name}", op.origin.location)
            raise
        for old, new in made:
            if old.stops and not new.is_stored:
                new.stop_gradient = True
            if old not in fed or old.is_data:  # or else the graph is cut there
                copies[old] = new
    outputs = [
        output._replace(operand=copies[narrow(result)])
        for output, result in zip(model.outputs, results, strict=True)
    ]
    return Model(program, inputs, outputs, weights)


def _backward_slice(
    ops: Sequence[Op], outputs: list[Operand], inputs: set[Operand]
) -> tuple[list[Op], list[Operand]]:
    """The ops that `outputs` depend on, and the values that are live before them."""
    live, needed = dict.fromkeys(outputs), []
    for op in reversed(ops):
        results = op.values if isinstance(op, pir.Operation) else [w.variable for w in op.writes]
        if wanted := [r for r in results if r in live and (r.is_data or r not in inputs)]:
            needed.append(op)
            for result in wanted:
                del live[result]
            live |= dict.fromkeys(op.reads())
    return needed[::-1], list(live)


def _copy_pir(
    passage: Passage, op: pir.Operation, block: pir.Block, copies: dict[Value, Value]
) -> Iterable[tuple[Value, Value]]:
    args = map_operands(copies.__getitem__, op.inputs()) | op.attributes
    results = Rewriter(pir.Builder(block, op.origin), passage).rewritten(op.definition, args)

    def copy_inner(inner: pir.Operation, region: pir.Block) -> None:
        copies.update(_copy_pir(passage, inner, region, copies))

    if results is None:
        results = tuple(copy_op(op, block, copies, copy_inner, passed_on=_unshared))
    return zip(op.values, as_values(results), strict=True)


def _unshared(build: pir.Builder, value: Value) -> Value:
    """Paddle's regions share memory with what they take and yield, and its ops then reuse that."""
    return as_value(build("pd_op.assign_array" if is_array(value.dtype) else "pd_op.assign", value))


def _copy_legacy(
    passage: Passage,
    shared: set[Operand],
    op: legacy.Operator,
    block: legacy.Block,
    copies: dict[Variable, Variable],
) -> list[tuple[Variable, Variable]]:
    definition, build = op.definition, legacy.Builder(block, op.origin)
    args = map_operands(copies.__getitem__, op.args)
    for variable in () if op.sub_block else op.reads():
        copies[variable].is_shared |= variable in shared
    saved_form = Rewriter(build, passage).rewritten(definition, args)
    if saved_form is None:
        for name in definition.signature.attributes:
            args[name] = _storable(op, name, args[name], build)
        saved_form = rebuild(op, build, args, partial(_copy_legacy, passage, shared))
    in_place = definition.storage.in_place
    results = tuple(
        args[in_place[slot]] if slot in in_place else result
        for slot, result in zip(definition.outputs, as_tuple(saved_form), strict=True)
    )
    made = list(op.written(results))
    for old, new in made:
        if (
            new.is_written
            and new.block is block
            and not (old.is_data or old.is_stored)
            and not _is_source(old.name, block)
        ):
            block.program.claim(new, old.name)
    return made


def _is_source(name: str, block: legacy.Block) -> bool:
    return block.has_var(name) and not block.var(name).is_written


def _storable(op: legacy.Operator, name: str, value: object, build: legacy.Builder) -> object:
    """An attribute that may name variables does so where a file could not hold its numbers."""

    def variable(number: float | Variable, dtype: dtypes.DType) -> Variable:
        if isinstance(number, Variable):
            return number
        return as_variable(build("fill_constant", shape=(1,), dtype=dtype, str_value=repr(number)))

    kind = op.definition.signature.parameters[name].kind
    if kind is kinds.int_array and isinstance(value, list):
        return [variable(item, operands_in(value)[0].dtype) for item in value]
    is_real = type(value) in (int, float) and name not in op.definition.storage.integers
    if (
        kind is kinds.scalar
        and isinstance(value, int | float)
        and is_real
        and not survives_narrowing(value, op.writes[0].symbol.dtype)
    ):
        return variable(value, dtypes.of_number(value))
    return value


def _named(outputs: list[Output], block: legacy.Block) -> list[Output]:
    """A .pdmodel has no other name for an output than its variable's."""
    by_name: dict[str, Variable] = {}
    changed_inputs: dict[Variable, Variable] = {}
    makers = [as_variable(y.operand).producer for y in outputs if y.name.startswith(_SCALED)]
    has_its_scales = makers == [op for op in block.ops if op.type == "scale" and op in makers]
    for name, operand, _ in outputs:
        variable = as_variable(operand)
        if name in by_name:
            continue
        if variable.name != name and _is_source(name, block):
            source = block.var(name)
            if source.is_stored or not joined(source.type, variable.type):
                raise NotImplementedError(
                    f"an output and an input or parameter are both named {name!r}"
                )
            changed_inputs[source], by_name[name] = variable, source
            continue
        if name.startswith(_SCALED) and not has_its_scales:
            variable = legacy.Builder(block)("scale", variable)
        elif variable.name != name and (not variable.is_written or variable.name in by_name):
            variable = legacy.Builder(block)("assign", variable)
        block.program.claim(variable, name)
        by_name[name] = variable
    for inner in map(as_variable, block.program.list_vars()):
        if inner.is_written and inner.name.startswith(_SCALED) and inner.name not in by_name:
            block.program.rename_uniquely(inner, "scaled")
    build = legacy.Builder(block)
    for source, copy in [(x, build("assign", y)) for x, y in changed_inputs.items()]:
        block.program.rewrite(source, build("assign", copy))  # once nothing else needs the input
    first = {output.name: output.operand for output in reversed(outputs)}
    for output in outputs:
        if first[output.name] is not output.operand:
            raise NotImplementedError(f"two outputs are named {output.name!r}")
    return [output._replace(operand=by_name[output.name]) for output in outputs]
