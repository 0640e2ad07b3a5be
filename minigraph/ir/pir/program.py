"""A PIR program."""

from collections.abc import Collection, Sequence
from typing import Any, Self

from minigraph.core.types import TensorType
from minigraph.ir.common.program import BaseProgram, Source, for_testing
from minigraph.ir.common.transaction import update
from minigraph.ir.pir import builtin
from minigraph.ir.pir.backward import Backward
from minigraph.ir.pir.builder import Builder
from minigraph.ir.pir.copying import copy_op
from minigraph.ir.pir.graph import Block, Operation, Value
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

    def verify(self) -> None:
        verify(self._block)

    def find(self, name: str) -> Any:
        """The value with this name, or with this number in the program's text, such as "%3"."""
        if name.startswith("%") and name not in self.named:
            by_number = {number: value for value, number in numbered(self._block).items()}
            if name in (found := by_number | self.aliases):
                return found[name]
        return super().find(name)

    def declare(self, name: str, type: TensorType, source: Source) -> Value:
        build = Builder(self._block)
        if source == "data":
            value: Value = build(builtin.data, name, type.shape, type.dtype)
        else:
            value = build(builtin.parameter, name, type.shape, type.dtype, source == "parameter")
        return value

    def rewrite(self, target: Any, fresh: Any) -> None:
        fresh.succeed(target)
        if target.is_stored:
            self._store(target)

    def persist(self, operand: Any) -> None:
        update(operand, "is_stored", True)
        self._store(operand)

    def _store(self, handle: Value) -> None:
        latest = handle.versions[-1]
        attributes = {"parameter_name": handle.name}
        self._block.append(builtin.set_parameter, [latest], attributes, latest.producer.origin)

    def differentiate(
        self, targets: Sequence[Any], inputs: Sequence[Any], frozen: Collection[Any]
    ) -> list[Value | None]:
        backward = Backward(self._block, inputs, frozen)
        backward.run(targets)
        return [backward.gradient_of(value) for value in inputs]

    def _copy_into(self, copy: Self, for_test: bool) -> dict[Value, Value]:
        copies: dict[Any, Any] = {}

        def add(op: Operation, block: Block) -> None:
            attributes = for_testing(op.attributes) if for_test else op.attributes
            twins = copy_op(op, block, copies, add, attributes=attributes)
            for value, twin in zip(op.values, twins, strict=True):
                copies[value] = twin
                copy.rename(twin, value.label)
                if value is not value.versions[0] and value.versions[0] in copies:
                    twin.succeed(copies[value.versions[0]])
                twin.copy_flags(value)
                twin.is_stored = value.is_stored

        for op in self._block.operations:
            if not for_test or (
                op.origin.role == "forward" and all(v in copies for v in op.reads())
            ):
                add(op, copy._block)
        copy.aliases = {label: copies[v] for label, v in self.aliases.items() if v in copies}
        return copies

    def lower(self, trace: Trace) -> Trace:
        return lower(self._block, trace)

    def __str__(self) -> str:
        heading = f"random_seed = {self.random_seed}\n" if self.random_seed else ""
        return heading + block_text(self._block)
