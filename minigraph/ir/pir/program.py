"""A PIR program."""

from collections.abc import Collection, Sequence
from typing import Self

from minigraph.core.types import TensorType
from minigraph.ir.common.operand import Operand
from minigraph.ir.common.program import BaseProgram, Source, for_testing
from minigraph.ir.common.transaction import update
from minigraph.ir.pir import builtin
from minigraph.ir.pir.backward import Backward
from minigraph.ir.pir.builder import Builder
from minigraph.ir.pir.copying import copy_op
from minigraph.ir.pir.graph import Block, Operation, Value, as_value
from minigraph.ir.pir.lowering import lower
from minigraph.ir.pir.printer import block_text, numbered
from minigraph.ir.pir.verifier import verify
from minigraph.runtime.trace import Trace


class Program(BaseProgram):
    ir = "PIR"

    def __init__(self) -> None:
        super().__init__()
        self._block = Block(self)
        self.aliases: dict[str, Value] = {}
        """What values were called in the text that this program was parsed from."""

    def global_block(self) -> Block:
        return self._block

    def current_block(self) -> Block:
        block = self.open_blocks[-1] if self.open_blocks else self._block
        assert isinstance(block, Block)
        return block

    @property
    def blocks(self) -> list[Block]:
        return [self._block, *(region for op in self._block.walk() for region in op.regions)]

    def list_vars(self) -> list[Value]:
        return [value for value in self.names.values() if isinstance(value, Value)]

    def verify(self) -> None:
        verify(self._block)

    def find(self, name: str) -> Value:
        """The value with this name, or with this number in the program's text, such as "%3"."""
        if name.startswith("%") and name not in self.names:
            by_number = {number: value for value, number in numbered(self._block).items()}
            if name in (found := by_number | self.aliases):
                return found[name]
        return as_value(self.names[name])

    def declare(self, name: str, type: TensorType, source: Source) -> Value:
        build = Builder(self._block)
        if source == "data":
            value: Value = build(builtin.data, name, type.shape, type.dtype)
        else:
            value = build(builtin.parameter, name, type.shape, type.dtype, source == "parameter")
        return value

    def rewrite(self, target: Operand, fresh: Operand) -> None:
        assert isinstance(target, Value) and isinstance(fresh, Value)
        fresh.become_version_of(target)
        if target.is_stored:
            self._store(target)

    def persist(self, operand: Operand) -> None:
        update(operand, "is_stored", True)
        self._store(as_value(operand))

    def _store(self, value: Value) -> None:
        latest = value.versions[-1]
        attributes: dict[str, object] = {"parameter_name": value.name}
        self._block.append(builtin.set_parameter, [latest], attributes, latest.producer.origin)

    def differentiate(
        self,
        targets: Sequence[tuple[Operand, Operand | None]],
        inputs: Sequence[Operand],
        frozen: Collection[Operand],
    ) -> list[Value | None]:
        wanted = list(map(as_value, inputs))
        backward = Backward(self._block, wanted, frozen)
        backward.run([(as_value(y), None if g is None else as_value(g)) for y, g in targets])
        return list(map(backward.gradient_of, wanted))

    def _copy_into(self, copy: Self, for_test: bool) -> None:
        copies: dict[Value, Value] = {}

        def add(op: Operation, block: Block) -> None:
            attributes = for_testing(op.attributes) if for_test else op.attributes
            twins = copy_op(op, block, copies, add, attributes=attributes)
            for value, twin in zip(op.values, twins, strict=True):
                copies[value] = twin
                copy.rename(twin, value.label)
                if value is not value.versions[0] and value.versions[0] in copies:
                    twin.become_version_of(copies[value.versions[0]])
                twin.copy_flags(value)
                twin.is_stored = value.is_stored

        for op in self._block.operations:
            if not for_test or (
                op.origin.role == "forward" and all(v in copies for v in op.reads())
            ):
                add(op, copy._block)
        copy.aliases = {label: copies[v] for label, v in self.aliases.items() if v in copies}
        copy.map_values(self, copies)

    def lower(self, trace: Trace) -> Trace:
        return lower(self._block, trace)

    def __str__(self) -> str:
        heading = f"random_seed = {self.random_seed}\n" if self.random_seed else ""
        return heading + block_text(self._block)
