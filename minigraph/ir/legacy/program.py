"""A legacy program."""

from collections.abc import Collection, Sequence
from typing import Any, Self

from minigraph.core.types import TensorType
from minigraph.ir.common.literals import literal
from minigraph.ir.common.operand import map_operands
from minigraph.ir.common.program import BaseProgram, Source, for_testing, mark_source
from minigraph.ir.common.transaction import update
from minigraph.ir.legacy.backward import Backward
from minigraph.ir.legacy.graph import Block, Variable
from minigraph.ir.legacy.lowering import lower
from minigraph.runtime.trace import Trace


class Program(BaseProgram):
    ir = "legacy"

    def __init__(self) -> None:
        super().__init__()
        self._block = Block(self)

    def global_block(self) -> Block:
        return self._block

    def declare(self, name: str, type: TensorType, source: Source) -> Variable:
        variable = self._block.new_variable(name, type)
        mark_source(variable, source)
        return variable

    def rewrite(self, target: Any, fresh: Any) -> None:
        op = self._block.operators[-1]
        self._block.add_write(op, self._block.remove_write(op, fresh)._replace(variable=target))

    def persist(self, operand: Any) -> None:
        update(operand, "is_stored", True)
        self.changed()

    def differentiate(
        self, targets: Sequence[Any], inputs: Sequence[Any], frozen: Collection[Any]
    ) -> list[Variable | None]:
        backward = Backward(self._block, inputs, frozen)
        backward.run(targets)
        gradients = [backward.gradient_of(variable) for variable in inputs]
        backward.finish()
        return gradients

    def _copy_into(self, copy: Self, for_test: bool) -> dict[Variable, Variable]:
        block = copy._block
        operators = [
            op for op in self._block.operators if not for_test or op.origin.role == "forward"
        ]
        copies = {}
        for variable in self.named.values():
            if not for_test or variable.role == "forward":
                twin = copies[variable] = block.new_variable(variable.name, variable.declared)
                twin.copy_flags(variable)
                twin.is_data, twin.is_stored = variable.is_data, variable.is_stored
                twin.role = variable.role
        for op in operators:
            if all(variable in copies for variable in op.reads()):
                args = map_operands(
                    copies.__getitem__, for_testing(op.args) if for_test else op.args
                )
                twin_op = block.start_op(op.definition, args, op.origin)
                twin_op.hints = dict(op.hints)
                for write in op.writes:
                    block.add_write(twin_op, write._replace(variable=copies[write.variable]))
            else:  # it reads a gradient, which a test program lacks
                for write in op.writes:
                    if not copies[write.variable].is_written and not write.variable.declared:
                        copy.rename(copies.pop(write.variable), None)
        return copies

    def _lower(self) -> Trace:
        return lower(self._block)

    def __str__(self) -> str:
        variables = map(_declaration, self.named.values())
        return "\n".join([*variables, *map(str, self._block.operators)])


def _declaration(variable: Variable) -> str:
    kind = "param" if variable.is_parameter else "data" if variable.is_data else "var"
    text = f"{'persist ' * variable.is_stored}{kind} {literal(variable.name)}"
    if variable.symbol is not None:
        text += f" : {variable.type}"
    return text + " stop_gradient" * bool(variable.stops)
