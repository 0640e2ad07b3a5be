"""Appending PIR ops. Numbers and lists given for operands become ops of their own first."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from minigraph.core import dtypes
from minigraph.core.types import TensorType
from minigraph.ir.common import kinds
from minigraph.ir.common.definition import as_returned
from minigraph.ir.common.open_blocks import Fill
from minigraph.ir.common.operand import Operand, operands_in
from minigraph.ir.common.origin import Origin
from minigraph.ir.common.signature import REQUIRED, Parameter
from minigraph.ir.common.widening import until_settled, widen_to_fit
from minigraph.ir.pir import builtin
from minigraph.ir.pir.definition import PirOp
from minigraph.ir.pir.graph import Block, Operation, Value, grouped
from minigraph.tracing import Passing, static_argument


class Builder:
    def __init__(self, block: Block, origin: Origin | None = None) -> None:
        self.block = block
        self.origin = origin

    def __call__(self, definition: object, /, *args: Any, **kwargs: Any) -> Any:
        if isinstance(definition, str):
            definition = PirOp.named(definition)
        if not isinstance(definition, PirOp):
            raise TypeError(f"{definition!r} cannot be part of a PIR program")
        return self.add(definition, definition.signature.bind(args, kwargs))

    def add(self, definition: PirOp, bound: dict[str, object]) -> Any:
        """Append an op whose arguments its signature has already bound."""
        signature = definition.signature
        operands: list[Value | None]
        if definition.is_variadic:
            operands = [
                value for name in signature.inputs for value in operands_in(bound[name], Value)
            ]
        else:
            operands = []
            for name in signature.inputs:
                arg = bound[name]
                if arg is None or type(arg) is Value:
                    operands.append(arg)
                else:
                    operands.append(self.operand(signature.parameters[name], arg))
        attributes = {name: bound[name] for name in signature.attributes}
        op = self.block.append(definition, operands, attributes, self.origin)
        names = self.block.program.names.for_results(definition.name.rpartition(".")[2])
        results = [self._named(value, names) for value in op.values]
        return results if definition.is_variadic else as_returned(results)

    def _named(self, value: Value, names: Iterator[str]) -> Value | list[Value]:
        """`value` with a name; or for a vector, its parts with theirs."""
        if not value.is_vector:
            if value.label is None:
                self.block.program.rename(value, next(names))
            return value
        if not value.symbol:
            return []
        parts = self.block.append(builtin.split, [value], {}, self.origin).values
        for part in parts:
            self.block.program.rename(part, next(names))
        return list(parts)

    def region(self, types: Sequence[TensorType], fill: Fill) -> Block:
        block = Block(self.block.program, self.block, types)
        with block.program.open_blocks.inside(block):
            inner = Builder(block, self.origin)
            inner(builtin.yield_, list(fill(inner, *block.arguments)))
        return block

    def cond(self, condition: Operand, then: Fill, otherwise: Fill) -> list[Value]:
        return list(self("pd_op.if", condition, self.region((), then), self.region((), otherwise)))

    def loop(
        self,
        condition: Operand,
        initial: Sequence[Operand],
        body: Fill,
        rewinds: bool = False,
    ) -> list[Value]:
        """`body` returns the next condition, and then the next values."""
        types = [value.type for value in initial]

        def attempt() -> Block:
            block = self.region(types, body)
            widen_to_fit(types, block.yielded[1:])
            return block

        return list(self("pd_op.while", condition, list(initial), until_settled(attempt), rewinds))

    def verbatim(
        self, definition: PirOp, operands: Sequence[Value | None], attributes: Mapping[str, object]
    ) -> Operation:
        """Append just this op, as text or a file gives it, after checking its arguments."""
        signature = definition.signature
        args = [list(operands)] if definition is builtin.combine else grouped(definition, operands)
        if len(args) != len(signature.inputs):
            raise ValueError(f"expected the operands {signature.inputs}, but got {len(args)}")
        for name in attributes.keys() & signature.inputs:
            raise ValueError(f"{name} is an operand, not an attribute")
        bound = signature.bind(args, attributes)
        for name, arg in zip(signature.inputs, args, strict=True):
            if isinstance(bound[name], list) and isinstance(arg, Value):
                raise TypeError(f"{name} must be a vector, such as builtin.combine makes")
        checked = {name: bound[name] for name in signature.attributes}
        return self.block.append(definition, operands, checked, self.origin)

    def operand(self, parameter: Parameter, arg: Any) -> Value | None:
        """A bound argument as a value. A number or a list gets the ops that make it."""
        if arg is None or isinstance(arg, Value):
            return arg
        if parameter.kind is kinds.tensors:
            is_absent = not arg and parameter.default is not REQUIRED
            return None if is_absent else self._unnamed("builtin.combine", *arg)
        if parameter.kind is kinds.scalar:
            return self._unnamed("pd_op.full", shape=(1,), value=arg, dtype=_exact_dtype(arg))
        if isinstance(arg, tuple):
            return self._unnamed("pd_op.full_int_array", value=arg, dtype=dtypes.int64)
        static_argument(
            [getattr(item, "symbol", item) for item in arg], Passing.INTS, parameter.name
        )
        vector = self._unnamed("builtin.combine", *map(self._index, arg))
        return self._unnamed("pd_op.stack", vector, axis=0)

    def _index(self, item: int | Value) -> Value:
        """One entry of a list of ints, as the 0-D int64 that can be stacked with the others."""
        if not isinstance(item, Value):
            return self._unnamed("pd_op.full", shape=(), value=item, dtype=dtypes.int64)
        if item.dtype is not dtypes.int64:
            item = self._unnamed("pd_op.cast", item, dtype=dtypes.int64)
        if item.type.shape:
            no_dims = self._unnamed("pd_op.full_int_array", value=(), dtype=dtypes.int64)
            item = self._unnamed("pd_op.reshape", item, no_dims)
        return item

    def _unnamed(self, name: str, *operands: Value, **attributes: object) -> Value:
        return self.block.append(PirOp.named(name), operands, attributes, self.origin).result(0)


def _exact_dtype(number: complex) -> dtypes.DType:
    beyond_int64 = isinstance(number, int) and not -(2**63) <= number < 2**63
    return dtypes.float64 if beyond_int64 else dtypes.of_number(number)
