"""A legacy program."""

from collections.abc import Collection, Sequence
from typing import Self

from minigraph.core.types import TensorType
from minigraph.ir.common.literals import literal
from minigraph.ir.common.operand import Operand, map_operands
from minigraph.ir.common.program import BaseProgram, Source, for_testing, mark_source
from minigraph.ir.common.transaction import update
from minigraph.ir.legacy.backward import Backward
from minigraph.ir.legacy.graph import Block, Operator, Variable, as_variable
from minigraph.runtime.trace import Trace
from minigraph.tracing import Symbol


class Program(BaseProgram):
    ir = "legacy"

    def __init__(self) -> None:
        super().__init__()
        self._block = Block(self)

    def global_block(self) -> Block:
        return self._block

    def current_block(self) -> Block:
        block = self.open_blocks[-1] if self.open_blocks else self._block
        assert isinstance(block, Block)
        return block

    @property
    def blocks(self) -> list[Block]:
        return [self._block, *(op.sub_block for op in self._block.walk() if op.sub_block)]

    def list_vars(self) -> list[Variable]:
        return [variable for variable in self.names.values() if isinstance(variable, Variable)]

    def find(self, name: str) -> Variable:
        return as_variable(self.names[name])

    def declare(self, name: str, type: TensorType, source: Source) -> Variable:
        variable = self._block.new_variable(name, type)
        mark_source(variable, source)
        return variable

    def rewrite(self, target: Operand, fresh: Operand) -> None:
        assert isinstance(target, Variable) and isinstance(fresh, Variable)
        block = fresh.block
        op = block.operators[-1]
        block.add_write(op, block.remove_write(op, fresh)._replace(variable=target))

    def persist(self, operand: Operand) -> None:
        update(operand, "is_stored", True)
        self.changed()

    def differentiate(
        self,
        targets: Sequence[tuple[Operand, Operand | None]],
        inputs: Sequence[Operand],
        frozen: Collection[Operand],
    ) -> list[Variable | None]:
        wanted = list(map(as_variable, inputs))
        backward = Backward(self._block, wanted, frozen)
        backward.run([(as_variable(y), None if g is None else as_variable(g)) for y, g in targets])
        gradients = list(map(backward.gradient_of, wanted))
        backward.finish()
        return gradients

    def _copy_into(self, copy: Self, for_test: bool) -> None:
        blocks: dict[Block | None, Block] = {self._block: copy._block}
        for source in self.blocks[1:]:
            blocks[source] = Block(copy, blocks[source.parent])
        copies = {}
        for variable in self.list_vars():
            if not for_test or variable.role == "forward":
                twin = blocks[variable.block].new_variable(variable.name, variable.declared)
                twin.copy_flags(variable)
                twin.is_data, twin.is_stored = variable.is_data, variable.is_stored
                twin.role, copies[variable] = variable.role, twin

        def add(op: Operator) -> None:
            block = blocks[op.block]
            args = map_operands(copies.__getitem__, for_testing(op.args) if for_test else op.args)
            if source := op.sub_block:
                inner = args["sub_block"] = blocks[source]
                inner.reads = [copies[variable] for variable in source.reads]
                inner.writes = [copies[variable] for variable in source.writes]
                inner.carried, inner.types = source.carried, source.types
                for each in source.operators:
                    add(each)
            twin_op = block.start_op(op.definition, args, op.origin)
            twin_op.hints = dict(op.hints)
            for write in op.writes:
                block.add_write(twin_op, write._replace(variable=copies[write.variable]))

        for op in self._block.operators:
            if for_test and op.origin.role != "forward":
                continue
            if all(variable in copies for variable in op.reads()):
                add(op)
            else:  # it reads a gradient, which a test program lacks
                for write in op.writes:
                    if not copies[write.variable].is_written and not write.variable.declared:
                        copy.rename(copies.pop(write.variable), None)
        copy.map_values(self, copies)

    def lower(self, trace: Trace) -> Trace:
        held = {}
        for variable in self._block.inputs():
            assert variable.declared is not None
            given = trace.state if variable.is_stored else trace.feeds
            held[variable] = given[variable.name] = Symbol(variable.declared)
        self._block.lower_ops(held, trace)
        trace.values.update(held.items())
        return trace

    def _create_block(self) -> Block:
        """As in Paddle: ops go to a new sub-block until `_rollback`."""
        self.open_blocks.append(Block(self, self.current_block()))
        return self.current_block()

    def _rollback(self) -> None:
        self.open_blocks.pop()

    def __str__(self) -> str:
        variables = map(_declaration, self.list_vars())
        return "\n".join([*variables, *map(str, self._block.operators)])


def _declaration(variable: Variable) -> str:
    kind = "param" if variable.is_parameter else "data" if variable.is_data else "var"
    text = f"{'persist ' * variable.is_stored}{kind} {literal(variable.name)}"
    if variable.symbol is not None:
        text += f" : {variable.type}"
    return text + " stop_gradient" * bool(variable.stops)
