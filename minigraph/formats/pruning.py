"""The program that a file is to hold: only what the outputs need, in terms that files have."""

from collections.abc import Iterable
from types import SimpleNamespace
from typing import Any

from minigraph.core import dtypes
from minigraph.core.array_types import is_array
from minigraph.core.errors import blame
from minigraph.formats.model import Model, Output
from minigraph.ir import legacy, pir
from minigraph.ir.common import kinds
from minigraph.ir.common.definition import as_tuple
from minigraph.ir.common.operand import Operand, map_operands, operands_in
from minigraph.ir.common.storage import survives_narrowing
from minigraph.ir.legacy.replaying import rebuild
from minigraph.ir.pir.copying import copy_op


def for_saving(model: Model) -> Model:
    """In the result each variable is written once, and has its output's name if it is one."""
    ends = [output.operand.versions[-1] for output in model.outputs]
    fed = set(model.inputs)
    ops, sources = _needed(model.program, ends, fed)
    program = type(model.program)()
    copies = {}
    for source in dict.fromkeys([*model.inputs, *sources]):
        is_fed = source in fed
        if not is_fed and source.name not in model.weights:
            what = "is not among the inputs" if source.is_data else "has no value in the scope"
            raise ValueError(f"the outputs need {source.name!r}, which {what}")
        copies[source] = program.declare(
            source.name, source.type, "data" if is_fed else "parameter"
        )
        copies[source].stop_gradient = source.stop_gradient
    inputs = [copies[operand] for operand in model.inputs]
    weights = {operand.name: model.weights[operand.name] for operand in program.all_parameters()}

    copy = _copy_legacy if isinstance(program, legacy.Program) else _copy_pir
    for op in ops:
        try:
            made = copy(op, program.global_block(), copies)
        except (TypeError, ValueError, NotImplementedError) as error:
            blame(error, f"saving {op.definition.name}", op.origin.location)
            raise
        for old, new in made:
            if old.stops and not new.is_stored:
                new.stop_gradient = True
            if old not in fed or old.is_data:  # or else the graph is cut there
                copies[old] = new
    outputs = [o._replace(operand=copies[end]) for o, end in zip(model.outputs, ends, strict=True)]
    if isinstance(program, legacy.Program):
        outputs = _named(outputs, program)
    return Model(program, inputs, outputs, weights)


def _needed(program: Any, ends: list[Any], inputs: set[Any]) -> tuple[list[Any], list[Any]]:
    """The ops that `ends` depend on, and what those start from."""
    live, ops = dict.fromkeys(ends), []
    for op in reversed(program.global_block().ops):
        is_legacy = isinstance(op, legacy.Operator)
        results = [write.variable for write in op.writes] if is_legacy else op.values
        if not is_legacy and any(
            value.is_data or op.name() == "builtin.parameter" for value in results
        ):
            continue
        if wanted := [r for r in results if r in live and (r.is_data or r not in inputs)]:
            ops.append(op)
            for result in wanted:
                del live[result]
            live |= dict.fromkeys(op.reads())
    return ops[::-1], list(live)


def _instead(op: Any, build: Any, args: dict[str, Any]) -> tuple[Any, ...] | None:
    rule = op.definition.storage.rule
    results = rule(build, SimpleNamespace(**args)) if rule else None
    return None if results is None else as_tuple(results)


def _copy_pir(op: pir.Operation, block: pir.Block, copies: dict[Any, Any]) -> Iterable[Any]:
    args = map_operands(copies.__getitem__, op.inputs()) | op.attributes
    results = _instead(op, pir.Builder(block, op.origin), args)

    def copy_inner(inner: pir.Operation, region: pir.Block) -> None:
        copies.update(_copy_pir(inner, region, copies))

    if results is None:
        results = tuple(copy_op(op, block, copies, copy_inner, passed_on=_unshared))
    # A builder hands over the parts of a vector, which it has split.
    values = [r[0].producer.operands[0] if isinstance(r, list) else r for r in results]
    return zip(op.values, values, strict=True)


def _unshared(build: pir.Builder, value: pir.Value) -> Any:
    """Paddle's regions share memory with what they take and yield, and its ops then reuse that."""
    return build("pd_op.assign_array" if is_array(value.dtype) else "pd_op.assign", value)


def _copy_legacy(op: legacy.Operator, block: legacy.Block, copies: dict[Any, Any]) -> Iterable[Any]:
    definition, build = op.definition, legacy.Builder(block, op.origin)
    args = map_operands(copies.__getitem__, op.args)
    results = _instead(op, build, args)
    if results is None:
        for name in definition.signature.attributes:
            args[name] = _storable(op, name, args[name], build)
        results = rebuild(op, build, args, _copy_legacy)
    in_place = definition.storage.in_place
    results = tuple(
        args[in_place[slot]] if slot in in_place else result
        for slot, result in zip(definition.outputs, results, strict=True)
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


def _storable(op: legacy.Operator, name: str, value: Any, build: legacy.Builder) -> Any:
    """An attribute that may name variables does so where a file could not hold its numbers."""

    def variable(number: Any, dtype: dtypes.DType) -> Any:
        if isinstance(number, Operand):
            return number
        return build("fill_constant", shape=(1,), dtype=dtype, str_value=repr(number))

    kind = op.definition.signature.parameters[name].kind
    if kind is kinds.int_array and isinstance(value, list):
        return [variable(item, operands_in(value)[0].dtype) for item in value]
    is_real = type(value) in (int, float) and name not in op.definition.storage.integers
    if (
        kind is kinds.scalar
        and is_real
        and not survives_narrowing(value, op.writes[0].symbol.dtype)
    ):
        return variable(value, dtypes.of_number(value))
    return value


def _named(outputs: list[Output], program: legacy.Program) -> list[Output]:
    """A .pdmodel has no other name for an output than its variable's."""
    block = program.global_block()
    by_name: dict[str, Any] = {}
    for name, variable, _ in outputs:
        if name in by_name:
            continue
        if variable.name != name and _is_source(name, block):
            raise NotImplementedError(
                f"an output and an input or parameter are both named {name!r}"
            )
        if variable.name != name and (not variable.is_written or variable.name in by_name):
            variable = legacy.Builder(block)("assign", variable)
        program.claim(variable, name)
        by_name[name] = variable
    first = {output.name: output.operand for output in reversed(outputs)}
    for output in outputs:
        if first[output.name] is not output.operand:
            raise NotImplementedError(f"two outputs are named {output.name!r}")
    return [output._replace(operand=by_name[output.name]) for output in outputs]
