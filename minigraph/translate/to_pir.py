"""Legacy to PIR. Each write of a variable becomes a value of its own."""

from typing import Any

from minigraph.core.errors import blame
from minigraph.ir import legacy, pir
from minigraph.ir.common.operand import map_operands
from minigraph.ir.common.program import source_of
from minigraph.ir.pir import builtin
from minigraph.ir.rules import ShapeOf, apply_rule, require_rules
from minigraph.translate.result import Expansion, Translation


def to_pir(source: legacy.Program) -> Translation:
    return expand(source)[0]


def expand(source: legacy.Program) -> tuple[Translation, list[Expansion]]:
    block = source.global_block()
    require_rules([op.definition for op in block.operators])
    translator = _Translator(source)
    for variable in block.inputs():
        translator.declare(variable)
    expansions = []
    for op in block.operators:
        try:
            expansions.append(translator.translate(op))
        except (TypeError, ValueError, NotImplementedError) as error:
            blame(error, f"translating {op.type}", op.origin.location)
            raise
    translator.program.verify()
    return Translation(translator.program, translator.handles), expansions


class _Translator:
    def __init__(self, source: legacy.Program) -> None:
        self.program = pir.Program()
        self.program.inherit(source)
        self.handles: dict[legacy.Variable, pir.Value] = {}
        """Each variable's first value, which its later ones succeed."""
        self.held: dict[legacy.Variable, pir.Value | ShapeOf] = {}

    def declare(self, variable: legacy.Variable) -> None:
        assert variable.declared is not None
        with self.program.in_role(variable.role):
            value = self.program.declare(variable.name, variable.declared, source_of(variable))
        value.copy_flags(variable)
        self.handles[variable] = self.held[variable] = value

    def translate(self, op: legacy.Operator) -> Expansion:
        args = map_operands(self.held.__getitem__, op.args)
        for slot, arg in args.items():
            if isinstance(arg, ShapeOf) and slot != "XShape":
                raise NotImplementedError(f"its {slot} is an XShape, which PIR does not have")

        operations = self.program.global_block().operations
        first_new = len(operations)
        build = pir.Builder(self.program.global_block(), op.origin)
        results = apply_rule(op.definition, build, args)
        unclaimed = {value for new in operations[first_new:] for value in new.values}
        made = {}
        for variable, result in op.written(results):
            if isinstance(result, ShapeOf):
                self.handles.pop(variable, None)
            else:
                if result not in unclaimed:  # the rule passed on a value that means something else
                    result = build("pd_op.assign", result)
                unclaimed.discard(result)
                self._write(variable, result)
                made[variable] = result
            self.held[variable] = result
        ops = [new for new in operations[first_new:] if new.definition is not builtin.set_parameter]
        return Expansion(op, ops, args, made)

    def _write(self, variable: legacy.Variable, value: Any) -> None:
        if variable in self.handles:
            self.program.rewrite(self.handles[variable], value)
            return
        self.program.claim(value, variable.name)
        value.copy_flags(variable)
        self.handles[variable] = value
        if variable.is_stored:
            self.program.persist(value)
