"""PIR to legacy. Constant operands become attributes again, and rewrites become writes."""

from collections.abc import Sequence
from typing import Any

from minigraph.core.errors import blame
from minigraph.core.scoping import collector_paused
from minigraph.ir import legacy, pir
from minigraph.ir.common import kinds
from minigraph.ir.common.definition import as_tuple
from minigraph.ir.common.operand import map_operands, operands_in
from minigraph.ir.common.program import source_of
from minigraph.ir.pir import builtin
from minigraph.ir.rules import apply_rule, require_rules
from minigraph.ir.translate.result import Expansion, ToLegacy, Translation
from minigraph.runtime.control import Body

_INPUTS = (builtin.data, builtin.parameter)
_VECTORS = (builtin.combine, builtin.split, builtin.slice_)
_CONSTANTS = ("pd_op.full", "pd_op.full_int_array")


@collector_paused()
def to_legacy(source: pir.Program, intact: Sequence[Expansion] = ()) -> ToLegacy:
    """Each of `intact` is restored to its original legacy op, without the rules."""
    source.verify()
    operations = source.global_block().operations
    structural = (*_INPUTS, *_VECTORS, builtin.set_parameter, builtin.yield_)
    every = source.global_block().walk()
    require_rules([op.definition for op in every if op.definition not in structural])
    translator = _Translator(source, intact)
    for op in operations:
        if op.definition in _INPUTS:
            translator.declare(op.result(0))
    translator.translate_all(operations, translator.block)
    return translator.finish()


class _Translator:
    def __init__(self, source: pir.Program, intact: Sequence[Expansion]) -> None:
        self.intact = {op: expansion for expansion in intact for op in expansion.ops}
        self.in_slots = {v for e in intact for arg in e.args.values() for v in operands_in(arg)}
        self.program = legacy.Program()
        self.program.inherit(source)
        self.block = self.program.global_block()
        self.variables: dict[pir.Value, Any] = {}
        """Where each value is kept: a variable or, for a vector, a list of them."""
        self.positions = {op: n for n, op in enumerate(source.global_block().operations)}
        self.current: dict[pir.Value, pir.Value] = {}
        """For a value that is rewritten, the version that its variable holds."""
        self.final_writes: dict[str, tuple[legacy.Variable, pir.Operation]] = {}
        """Writes that wait for the end, since what they overwrite is still needed."""
        self.stored: set[str] = set()

    def declare(self, value: pir.Value) -> None:
        with self.program.origins.in_role(value.producer.origin.role):
            self.variables[value] = self.program.declare(value.name, value.type, source_of(value))
        self.variables[value].copy_flags(value)

    def translate_all(self, ops: Sequence[pir.Operation], block: legacy.Block) -> None:
        for op in ops:
            try:
                self._translate(op, legacy.Builder(block, op.origin))
            except (TypeError, ValueError, NotImplementedError) as error:
                blame(error, f"translating {op.name()}", op.origin.location)
                raise

    def _body(self, region: pir.Block) -> Body:
        def run(build: legacy.Builder, *arguments: legacy.Variable) -> list[legacy.Variable]:
            self.variables.update(zip(region.arguments, arguments, strict=True))
            self.translate_all(region.operations[:-1], build.block)
            return [self.variables[value] for value in region.yielded]

        return Body(run)

    def _translate(self, op: pir.Operation, build: legacy.Builder) -> None:
        if op.definition in _INPUTS:
            return
        if expansion := self.intact.get(op):
            if op is expansion.ops[-1]:
                self._restore(expansion, build)
        elif _is_only_an_attribute(op) and op.result(0) not in self.in_slots:
            return
        elif op.definition is builtin.set_parameter:
            self._store(op, build)
        elif op.definition is builtin.combine:
            self.variables[op.result(0)] = [self.variables[v] for v in op.inputs()["inputs"]]
        elif op.definition is builtin.split:
            vector = op.inputs()["vector"]
            is_shared = len(vector.uses) > 1 or vector.producer.definition is builtin.combine
            for value, part in zip(op.values, self.variables[vector], strict=True):
                self._define(value, build("assign", part) if is_shared else part)
        elif op.definition is builtin.slice_:
            part = self.variables[op.inputs()["vector"]][op.attributes["index"]]
            self._define(op.result(0), build("assign", part))
        else:
            first_new = len(build.block.operators)
            results = op.definition.spread(apply_rule(op.definition, build, self._arguments(op)))
            unclaimed = {
                w.variable for new in build.block.operators[first_new:] for w in new.writes
            }

            def own(variable: legacy.Variable) -> legacy.Variable:
                """A rule may return one of its inputs, which then needs a copy."""
                if variable not in unclaimed:
                    variable = build("assign", variable)
                unclaimed.discard(variable)
                return variable

            for value, result in zip(op.values, results, strict=True):
                if value.is_vector:
                    self.variables[value] = list(map(own, result))
                else:
                    self._define(value, own(result))

    def _restore(self, expansion: Expansion, build: legacy.Builder) -> None:
        op, args = expansion.source, map_operands(self.variables.__getitem__, expansion.args)
        for variable, result in op.written(as_tuple(build(op.definition, **args))):
            if variable in expansion.results:
                self._define(expansion.results[variable], result)

    def finish(self) -> ToLegacy:
        for name, (variable, op) in self.final_writes.items():
            copy = legacy.Builder(self.block, op.origin)("assign", variable)
            if self.block.has_var(name):
                self.program.rewrite(self.block.var(name), copy)
            else:
                self.program.rename(copy, name)
        for name in self.stored:
            self.program.persist(self.block.var(name))
        values = {
            v: self.variables[v.versions[0]]
            for v in self.variables
            if not v.is_vector and v.block.parent is None
        }
        return Translation(self.program, values)

    def _arguments(self, op: pir.Operation) -> dict[str, object]:
        args = {
            n: self._body(a) if isinstance(a, pir.Block) else a for n, a in op.attributes.items()
        }
        for name, value in op.inputs().items():
            kind = op.definition.signature.parameters[name].kind
            if value is None:
                args[name] = None
            elif isinstance(value, list):
                args[name] = [self.variables[part] for part in value]
            elif kind in (kinds.int_array, kinds.scalar) and _is_constant(value):
                args[name] = value.symbol.known[0] if kind is kinds.scalar else value.symbol.known
            else:
                args[name] = self.variables[value]
        return args

    def _define(self, value: pir.Value, variable: legacy.Variable) -> None:
        head = value.versions[0]
        self.variables[value] = variable
        if value is head:
            variable.copy_flags(value)
            if value.label is not None:
                self.program.claim(variable, value.label)
            return
        target, op = self.variables[head], value.producer
        is_last_op = any(write.variable is variable for write in self.block.operators[-1].writes)
        if is_last_op and not self._is_read_after(self.current.get(head, head), op):
            self.program.rewrite(target, variable)
            self.variables[value], self.current[head] = target, value
            self.final_writes.pop(target.name, None)
        else:
            variable.stops = value.stops
            self.final_writes[target.name] = (variable, op)

    def _store(self, op: pir.Operation, build: legacy.Builder) -> None:
        name, value = op.attributes["parameter_name"], op.inputs()["value"]
        self.stored.add(name)
        if value.versions[0].label != name:
            self.final_writes[name] = (build("assign", self.variables[value]), op)

    def _is_read_after(self, value: pir.Value, op: pir.Operation) -> bool:
        """A vector only refers to its parts, so whatever reads it reads them."""
        return any(
            self.positions[user.outermost()] > self.positions[op]
            or (user.definition is builtin.combine and self._is_read_after(user.result(0), op))
            for user in value.all_used_ops()
        )


def _is_constant(value: pir.Value) -> bool:
    return value.producer.name() in _CONSTANTS and value.symbol.known is not None


def _is_only_an_attribute(op: pir.Operation) -> bool:
    """Whether `op` is a nameless constant that all of its users will take as an attribute."""
    if op.name() not in _CONSTANTS:
        return False
    value = op.result(0)
    if value.label is not None or value.lineage or not value.uses or not _is_constant(value):
        return False
    return all(
        user.definition is not builtin.combine
        and not user.definition.is_variadic
        and list(user.definition.signature.parameters.values())[position].kind
        in (kinds.int_array, kinds.scalar)
        for user, position in value.uses
    )
