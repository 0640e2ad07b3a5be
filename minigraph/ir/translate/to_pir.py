"""Legacy to PIR. Each write of a variable becomes a value of its own."""

from collections import Counter
from collections.abc import Callable
from functools import cached_property

from minigraph.core.errors import blame
from minigraph.core.scoping import collector_paused
from minigraph.ir import legacy, pir
from minigraph.ir.common.operand import map_operands
from minigraph.ir.common.program import source_of
from minigraph.ir.pir import builtin
from minigraph.ir.rules import ShapeOf, apply_rule, require_rules
from minigraph.ir.translate.branches import Branch
from minigraph.ir.translate.result import Expansion, ToPir, Translation
from minigraph.runtime.control import Body


def to_pir(source: legacy.Program) -> ToPir:
    return expand(source)[0]


@collector_paused()
def expand(source: legacy.Program) -> tuple[ToPir, list[Expansion]]:
    block = source.global_block()
    require_rules([op.definition for op in block.walk()])
    translator = _Translator(source)
    for variable in block.inputs():
        translator.declare(variable)
    expansions = translator.translate_all(block, translator.program.global_block(), translator.held)
    translator.program.verify()
    return Translation(translator.program, translator.handles), expansions


Held = dict[legacy.Variable, pir.Value | ShapeOf]
"""The value, or the `ShapeOf`, that each variable has at this point."""


class _Translator:
    def __init__(self, source: legacy.Program) -> None:
        self.program = pir.Program()
        self.program.inherit(source)
        self.handles: dict[legacy.Variable, pir.Value] = {}
        """Each variable's first value, of which its later ones are versions."""
        self.held: Held = {}
        self._source = source

    @cached_property
    def reads(self) -> Counter[legacy.Variable]:
        return Counter(v for op in self._source.global_block().walk() for v in op.reads())

    def declare(self, variable: legacy.Variable) -> None:
        assert variable.declared is not None
        with self.program.origins.in_role(variable.role):
            value = self.program.declare(variable.name, variable.declared, source_of(variable))
        value.copy_flags(variable)
        self.handles[variable] = self.held[variable] = value

    def translate_all(self, source: legacy.Block, block: pir.Block, held: Held) -> list[Expansion]:
        """Returns what became of each op that is not control flow."""
        ops, expansions, position = source.operators, [], 0
        while position < len(ops):
            op, build = ops[position], pir.Builder(block, ops[position].origin)
            branch = Branch.at(ops, position, self.reads) if op.sub_block else None
            position += len(branch.ops) if branch else 1
            try:
                if branch:
                    self._merge(branch, build, held)
                elif op.sub_block or op.type == "select_input":
                    self._translate(op, build, held)
                else:
                    expansions.append(self._translate(op, build, held))
            except (TypeError, ValueError, NotImplementedError) as error:
                blame(error, f"translating {op.type}", op.origin.location)
                raise
        return expansions

    def _body(self, source: legacy.Block) -> Body:
        def run(build: pir.Builder, *inputs: pir.Value) -> list[pir.Value | ShapeOf]:
            held: Held = dict(zip(source.reads, inputs, strict=True))
            self.translate_all(source, build.block, held)
            return [held[variable] for variable in source.writes]

        return Body(run, source.carried, source.types)

    def _merge(self, branch: Branch, build: pir.Builder, held: Held) -> None:
        def region(op: legacy.Operator, side: int) -> Callable[[pir.Builder], list[pir.Value]]:
            def fill(inner: pir.Builder) -> list[pir.Value]:
                [source] = op.regions
                results = self._body(source).run(inner, *map(held.__getitem__, source.reads))
                written = dict(zip(source.writes, results, strict=True))
                return [written[select.args["X"][side]] for select in branch.selects]

            return fill

        then, _, otherwise, *_ = branch.ops
        condition = held[then.args["Cond"]]
        assert isinstance(condition, pir.Value)
        results = build.cond(condition, region(then, 1), region(otherwise, 0))
        for select, value in zip(branch.selects, results, strict=True):
            held[variable := select.writes[0].variable] = value
            self._write(variable, value)

    def _translate(self, op: legacy.Operator, build: pir.Builder, held: Held) -> Expansion:
        args = map_operands(held.__getitem__, op.args)
        for slot, arg in args.items():
            if type(arg) is ShapeOf and slot != "XShape":
                raise NotImplementedError(f"its {slot} is an XShape, which PIR does not have")
        if op.sub_block:
            args["sub_block"] = self._body(op.sub_block)

        operations = build.block.operations
        first_new = len(operations)
        results = apply_rule(op.definition, build, args)
        unclaimed = {value for new in operations[first_new:] for value in new.values}
        made = {}
        for variable, result in op.written(results):
            if isinstance(result, ShapeOf):
                self.handles.pop(variable, None)
            else:
                if result not in unclaimed:  # the rule returned one of its inputs
                    result = build("pd_op.assign", result)
                unclaimed.discard(result)
                self._write(variable, result)
                made[variable] = result
            held[variable] = result
        ops = [new for new in operations[first_new:] if new.definition is not builtin.set_parameter]
        return Expansion(op, ops, args, made)

    def _write(self, variable: legacy.Variable, value: pir.Value) -> None:
        if value.block.parent is not None:  # no value of a region can be fetched, or rewritten
            value.stops = variable.stops
            return
        if variable in self.handles:
            self.program.rewrite(self.handles[variable], value)
            return
        self.program.claim(value, variable.name)
        value.copy_flags(variable)
        self.handles[variable] = value
        if variable.is_stored:
            self.program.persist(value)
