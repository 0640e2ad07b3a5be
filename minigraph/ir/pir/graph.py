"""Values, operations, and the block that holds them."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, TypeVar

from minigraph.core.errors import user_location
from minigraph.core.types import TensorType
from minigraph.ir.common import kinds
from minigraph.ir.common.inferring import Result, inferred
from minigraph.ir.common.operand import Operand, all_operands, all_stop
from minigraph.ir.common.origin import Origin
from minigraph.ir.common.program import BaseProgram, mark_source
from minigraph.ir.common.transaction import on_failure, update
from minigraph.ir.pir import builtin
from minigraph.ir.pir.definition import PirOp
from minigraph.runtime.control import Body
from minigraph.tracing import Symbol

T = TypeVar("T")


class Use(NamedTuple):
    owner: "Operation"
    position: int


class Value(Operand):
    """One result of one operation. It never changes; a change in place makes a new version."""

    block: "Block"
    program: BaseProgram
    lineage: "list[Value] | None"

    def __init__(self, producer: "Operation", symbol: Result) -> None:
        self.producer, self.block, self.program = producer, producer.block, producer.block.program
        self.uses: list[Use] = []
        self.symbol = symbol
        if type(symbol) is list:
            self.is_vector = True

    def become_version_of(self, earlier: "Value") -> None:
        """Become the latest version of `earlier`, which later reads of it get."""
        if earlier.lineage is None:
            update(earlier, "lineage", [earlier])
        self.lineage, self.stops = earlier.lineage, earlier.stops
        assert self.lineage is not None
        self.lineage.append(self)
        on_failure(self.lineage.pop)
        self.program.changed()

    def get_defining_op(self) -> "Operation":
        return self.producer

    def all_used_ops(self) -> list["Operation"]:
        return [use.owner for use in self.uses]

    def use_empty(self) -> bool:
        return not self.uses


def as_value(operand: Operand) -> Value:
    assert isinstance(operand, Value)
    return operand


class Operation:
    __slots__ = ("attributes", "block", "definition", "operands", "origin", "values")

    def __init__(
        self,
        block: "Block",
        definition: PirOp,
        operands: Sequence[Value | None],
        attributes: dict[str, Any],
        origin: Origin,
    ) -> None:
        self.block = block
        self.definition = definition
        self.operands = tuple(operands)
        """None stands for an optional operand that is absent."""
        self.attributes = attributes
        self.origin = origin
        self.values: tuple[Value, ...] = ()

    def inputs(self) -> dict[str, Any]:
        """The operands by name."""
        if self.definition is builtin.combine:
            return {"inputs": list(self.operands)}
        definition = self.definition
        operands = grouped(definition, self.operands) if definition.is_variadic else self.operands
        return dict(zip(definition.signature.inputs, operands, strict=True))

    @property
    def regions(self) -> list["Block"]:
        if not self.definition.is_variadic:
            return []
        return [each for each in self.attributes.values() if isinstance(each, Block)]

    def captured(self) -> list[Value]:
        """What its regions read from outside."""
        inner = [op for region in self.regions for op in region.walk()]
        own = {*self.regions, *(region for op in inner for region in op.regions)}
        read = (value for op in inner for value in op.operands)
        return list(dict.fromkeys(v for v in read if v is not None and v.block not in own))

    def reads(self) -> list[Value]:
        operands = [value for value in self.operands if value is not None]
        return operands + self.captured() if self.definition.is_variadic else operands

    def outermost(self) -> "Operation":
        """Itself, or the op of the global block that holds it."""
        op = self
        while op.block.owner is not None:
            op = op.block.owner
        return op

    def differentiable_operands(self, inputs: dict[str, object]) -> list[Value]:
        own = all_operands(inputs, self.definition.signature.differentiable, Value)
        return own + self.captured() if self.definition.is_variadic else own

    def infer(self, inputs: dict[str, object]) -> tuple[Result, ...]:
        args, definition = inputs | self.attributes, self.definition
        if not definition.is_variadic:
            return inferred(definition, args, self.origin.stream)
        args |= {name: arg.as_types() for name, arg in args.items() if isinstance(arg, Block)}
        return tuple(definition.spread(inferred(definition, args, None)))

    # Paddle's interface.

    def name(self) -> str:
        return self.definition.name

    def attrs(self) -> dict[str, object]:
        return {n: list(v) if isinstance(v, tuple) else v for n, v in self.attributes.items()}

    def num_operands(self) -> int:
        return len(self.operands)

    def operand_source(self, index: int) -> Value | None:
        return self.operands[index]

    def operands_source(self) -> list[Value | None]:
        return list(self.operands)

    def num_results(self) -> int:
        return len(self.values)

    def result(self, index: int) -> Value:
        return self.values[index]

    def results(self) -> list[Value]:
        return list(self.values)

    def __repr__(self) -> str:
        return f"<PIR Operation {self.name()}, from {self.origin.location}>"


def grouped(definition: PirOp, operands: Sequence[T]) -> Sequence[T | list[T]]:
    """One entry for each of the op's inputs: a variadic last input gets the rest, as a list."""
    signature = definition.signature
    if definition.is_variadic and signature.parameters[signature.inputs[-1]].kind is kinds.tensors:
        count = len(signature.inputs) - 1
        return [*operands[:count], list(operands[count:])]
    return operands


class Block(kinds.Region):
    def __init__(
        self, program: BaseProgram, parent: "Block | None" = None, types: Sequence[TensorType] = ()
    ) -> None:
        self.program, self.parent = program, parent
        self.owner: Operation | None = None
        self.operations: list[Operation] = []
        self.arguments: tuple[Value, ...] = ()
        if types:
            origin = Origin(user_location(), "forward")
            entry = Operation(self, builtin.block_arguments, (), {}, origin)
            entry.values = self.arguments = tuple(Value(entry, Symbol(type)) for type in types)

    @property
    def yielded(self) -> list[Value]:
        if not self.operations or self.operations[-1].definition is not builtin.yield_:
            raise ValueError("a region must end in cf.yield")
        return self.operations[-1].reads()

    def as_types(self) -> Body:
        results = [value.symbol for value in self.yielded]
        return Body(lambda *_: results, types=[value.type for value in self.arguments])

    def walk(self) -> Iterator[Operation]:
        """Its ops, each followed by those in its regions."""
        for op in self.operations:
            yield op
            for region in op.regions:
                yield from region.walk()

    @property
    def ops(self) -> list[Operation]:
        return list(self.operations)

    def all_parameters(self) -> list[Operand]:
        return self.program.all_parameters()

    def append(
        self,
        definition: PirOp,
        operands: Sequence[Value | None],
        attributes: dict[str, object],
        origin: Origin | None,
    ) -> Operation:
        """Add an op and its uses. Every op enters its block through here."""
        origin = self.program.origins.for_op(definition.signature.is_random, origin)
        op = Operation(self, definition, operands, attributes, origin)
        inputs = op.inputs()
        op.values = tuple([Value(op, symbol) for symbol in op.infer(inputs)])
        inert = not definition.differentiable or all_stop(op.differentiable_operands(inputs))
        for value in op.values:
            if inert or not (value.is_vector or value.symbol.dtype.is_inexact):
                value.is_inert = True
        if not operands:
            self._name_input(op)
        for region in op.regions:
            region.owner = op

        for position, operand in enumerate(op.operands):
            if operand is not None:
                operand.uses.append(Use(op, position))
        self.operations.append(op)
        on_failure(self._remove_last)
        self.program.changed()
        return op

    def _name_input(self, op: Operation) -> None:
        if op.definition is builtin.data:
            self.program.rename(op.result(0), op.attributes["name"])
            mark_source(op.result(0), "data")
        elif op.definition is builtin.parameter:
            self.program.rename(op.result(0), op.attributes["parameter_name"])
            mark_source(op.result(0), "parameter" if op.attributes["is_parameter"] else "state")

    def _remove_last(self) -> None:
        for operand in self.operations.pop().operands:
            if operand is not None:
                operand.uses.pop()
