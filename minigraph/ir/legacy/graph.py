"""Variables, operators, and the block that holds them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from textwrap import indent
from types import MappingProxyType
from typing import Any, NamedTuple, TypeVar

from minigraph.core import dtypes
from minigraph.core.errors import blame, lacking, require_default, suggestion, user_location
from minigraph.core.types import TensorType
from minigraph.ir.common import kinds
from minigraph.ir.common.definition import Definition
from minigraph.ir.common.inferring import Result, inferred
from minigraph.ir.common.literals import literal
from minigraph.ir.common.operand import Operand, all_operands, all_stop, map_operands, operands_in
from minigraph.ir.common.origin import Origin
from minigraph.ir.common.program import BaseProgram
from minigraph.ir.common.storage import HINTS
from minigraph.ir.common.transaction import api, atomic, on_failure, update
from minigraph.ir.legacy.definition import LegacyOp, slot_label, slot_name
from minigraph.runtime.control import Body
from minigraph.runtime.trace import Trace
from minigraph.tracing import Symbol

T = TypeVar("T")


class Variable(Operand):
    """A name that ops read and write. Its type is that of the last write."""

    block: "Block"
    program: BaseProgram
    producer: "Operator | None" = None
    """The op that made it, as long as no other has written it."""

    def __init__(self, block: "Block", declared: TensorType | None) -> None:
        self.block, self.program, self.symbol = block, block.program, declared and Symbol(declared)
        self.declared = declared
        """The type that it has if it is read before it is written."""
        self.role = block.program.origins.role
        self.is_written = False

    @property
    def type(self) -> TensorType:
        if self.symbol is None:
            raise ValueError(
                f"{self.name!r} has no shape, and no op has written it; give create_var a shape"
            )
        result: TensorType = self.symbol.type
        return result

    def __repr__(self) -> str:
        return super().__repr__() if self.symbol else f"<legacy Variable {self.label!r}>"


def as_variable(operand: Operand) -> Variable:
    assert isinstance(operand, Variable)
    return operand


class Write(NamedTuple):
    slot: str
    position: int | None
    """Its place in the slot, if the slot is a list."""
    variable: Variable
    symbol: Symbol


class Operator:
    hints: Mapping[str, object] = MappingProxyType({})

    def __init__(
        self, block: "Block", definition: LegacyOp, args: dict[str, Any], origin: Origin
    ) -> None:
        self.block = block
        self.definition = definition
        self.args = args
        """Input slots and attributes. An attribute, too, may hold variables."""
        self.sub_block: Block | None = args.get("sub_block")
        self.origin = origin
        self.writes: list[Write] = []

    @property
    def regions(self) -> list["Block"]:
        return [self.sub_block] if self.sub_block else []

    def reads(self) -> list[Variable]:
        return all_operands(self.args, self.args, Variable)

    def makes_inert(self, result: Symbol) -> bool:
        if not (self.definition.differentiable and result.dtype.is_inexact):
            return True
        return all_stop(all_operands(self.args, self.definition.signature.differentiable, Variable))

    def written(self, results: Sequence[T | list[T]]) -> Iterator[tuple[Variable, T]]:
        """Each variable that this op writes, with its part of `results`: one for each output."""
        for slot, position, variable, _ in self.writes:
            result = results[self.definition.outputs.index(slot)]
            yield variable, result[position or 0] if isinstance(result, list) else result

    def infer(self) -> tuple[Result, ...]:
        args = self.args
        if self.sub_block:
            args = args | {"sub_block": self.sub_block.as_body(Trace())}
        return inferred(self.definition, args, self.origin.stream)

    @property
    def type(self) -> str:
        return self.definition.name

    @property
    def input_names(self) -> list[str]:
        return [slot_label(slot) for slot in self.definition.signature.inputs]

    @property
    def output_names(self) -> list[str]:
        return [slot_label(slot) for slot in self.definition.outputs]

    def input(self, slot: str) -> list[str]:
        _require_known("input slot", slot, self.input_names)
        return [variable.name for variable in operands_in(self.args[slot_name(slot)])]

    def output(self, slot: str) -> list[str]:
        _require_known("output slot", slot, self.output_names)
        return [write.variable.name for write in self.writes if write.slot == slot_name(slot)]

    @property
    def input_arg_names(self) -> list[str]:
        return [name for slot in self.input_names for name in self.input(slot)]

    @property
    def output_arg_names(self) -> list[str]:
        return [write.variable.name for write in self.writes]

    def all_attrs(self) -> dict[str, object]:
        declared = {name: self.args[name] for name in self.definition.signature.attributes}
        listed = {n: list(v) if isinstance(v, tuple) else v for n, v in declared.items()}
        return {**listed, **self.hints}

    def has_attr(self, name: str) -> bool:
        return name in self.all_attrs()

    def attr(self, name: str) -> object:
        _require_known("attribute", name, list(self.all_attrs()))
        return self.all_attrs()[name]

    def __str__(self) -> str:
        def slots(labels: list[str], names_in: Callable[[str], list[str]]) -> str:
            return ", ".join(f"{s}={literal(names_in(s))}" for s in labels if names_in(s))

        inputs, outputs = slots(self.input_names, self.input), slots(self.output_names, self.output)
        attributes = [
            f"{name}={literal(value)}"
            for name, value in self.all_attrs().items()
            if name != "sub_block"
        ]
        text = f"{{{outputs}}} = {self.type}({', '.join([f'{{{inputs}}}', *attributes])})"
        if self.sub_block is None:
            return text
        inner = "".join(f"{op}\n" for op in self.sub_block.operators)
        return f"{text} {{\n{indent(inner, '  ')}}}"


class Block(kinds.Region):
    def __init__(self, program: BaseProgram, parent: "Block | None" = None) -> None:
        self.program, self.parent = program, parent
        self.operators: list[Operator] = []
        self.before: dict[Variable, Symbol | None] = {}
        """The outer variables that it writes, with their types on entry."""
        self.reads: list[Variable] = []
        self.writes: list[Variable] = []
        self.carried = 0
        """A sub-block's interface: the first `carried` reads are also its first writes."""
        self.types: list[TensorType] = []

    def walk(self) -> Iterator[Operator]:
        """Its ops, each followed by those in its sub-block."""
        for op in self.operators:
            yield op
            if op.sub_block:
                yield from op.sub_block.walk()

    def lower_ops(self, held: dict[Variable, Symbol], trace: Trace) -> None:
        """Lower each op, with `held` for what the variables hold at that point."""
        for op in self.operators:
            args = map_operands(held.__getitem__, op.args)
            if op.sub_block:
                args["sub_block"] = op.sub_block.as_body(trace)
            for variable, symbol in op.written(trace.apply(op, args)):
                held[variable] = symbol
                if variable.is_stored and self.parent is None:
                    trace.updates[variable.name] = symbol

    def as_body(self, trace: Trace) -> Body:
        def run(*inputs: Symbol) -> list[Symbol]:
            held = dict(zip(self.reads, inputs, strict=True))
            self.lower_ops(held, trace)
            return [held[variable] for variable in self.writes]

        return Body(run, self.carried, self.types)

    def close(self, last: Variable | None = None) -> None:
        """Work out its interface, with `last` as the last variable that it carries."""
        written = sorted(self.before, key=lambda v: (self.before[v] is None, v is last))
        self.writes, self.types = written, [variable.type for variable in written]
        self.carried = sum(symbol is not None for symbol in self.before.values())
        read = (variable for op in self.operators for variable in op.reads())
        others = dict.fromkeys(v for v in read if v.block is not self and v not in self.before)
        self.reads = [*written[: self.carried], *others]
        for variable, symbol in self.before.items():
            update(variable, "symbol", symbol)

    def append_control_flow(
        self, type: str, condition: Variable, block: "Block", origin: Origin | None, **attrs: object
    ) -> Operator:
        """Append the op that runs a finished sub-block. Its slots follow from the block's ops."""
        block.close(condition if type == "while" else None)
        if type == "while" and (unset := block.writes[block.carried :]):
            raise ValueError(f"{unset[0].name!r} needs a value before the loop, which may not run")
        if type == "while" and condition not in block.before:
            raise ValueError(f"its block never writes the condition {condition.name!r}")
        definition = LegacyOp.named(type)
        args = definition.signature.bind((condition, block.reads), attrs | {"sub_block": block})
        op = self.start_op(definition, args, origin)
        self._write_slot(op, "Out", block.writes, *op.infer())
        return op

    # Paddle's interface.

    @property
    def idx(self) -> int:
        return self.program.blocks.index(self)

    @property
    def ops(self) -> list[Operator]:
        return list(self.operators)

    @property
    def vars(self) -> dict[str, Variable]:
        names = self.program.names.items()
        return {name: v for name, v in names if isinstance(v, Variable) and v.block is self}

    def var(self, name: str) -> Variable:
        return as_variable(self.program.find(name))

    def has_var(self, name: str) -> bool:
        return name in self.program.names

    def all_parameters(self) -> list[Operand]:
        return self.program.all_parameters()

    @api
    def create_var(
        self,
        name: str | None = None,
        shape: Sequence[int | None] | None = None,
        dtype: object = None,
        persistable: bool = False,
        stop_gradient: bool = False,
        lod_level: int = 0,
    ) -> Variable:
        """A variable for ops to write, or, given a shape, for a feed or the scope to supply."""
        require_default("lod_level", lod_level or 0, 0)
        element = dtypes.or_default(dtype)
        declared = None if shape is None else TensorType(element, kinds.open_shape(shape))
        if name is not None and self.has_var(name):
            if declared not in (None, self.var(name).declared):
                raise ValueError(f"{name!r} already exists, and is not {declared}")
            return self.var(name)
        variable = self.new_variable(name or self.program.names.fresh("tmp"), declared)
        variable.is_stored, variable.stops = persistable, stop_gradient or None
        return variable

    @atomic
    def append_op(
        self,
        type: str,
        inputs: Mapping[str, object] | None = None,
        outputs: Mapping[str, object] | None = None,
        attrs: Mapping[str, object] | None = None,
    ) -> Operator:
        """Append an op. A slot takes a variable, a variable's name, or a list of either."""
        try:
            definition, attrs = LegacyOp.named(type), attrs or {}
            if "sub_block" in definition.signature.attributes:
                derived: dict[str, object] = {definition.signature.inputs[1]: []}
                args = self.bind(definition, {**(inputs or {}), **derived}, attrs)
                return self.append_control_flow(
                    type, next(iter(args.values())), args["sub_block"], None
                )
            op = self.start_op(definition, self.bind(definition, inputs or {}, attrs), None)
            op.hints = {name: value for name, value in attrs.items() if name in HINTS}
            symbols = dict(zip(definition.outputs, op.infer(), strict=True))
            for label, given in (outputs or {}).items():
                _require_known("output slot", label, op.output_names)
                self._write_slot(op, slot_name(label), given, symbols[slot_name(label)])
        except (TypeError, ValueError, NotImplementedError) as error:
            blame(error, type, user_location())
            raise
        return op

    def bind(
        self, definition: Definition, inputs: Mapping[str, object], attrs: Mapping[str, object]
    ) -> dict[str, Any]:
        """An op's checked arguments, from its slots and attributes as Paddle gives them."""
        signature = definition.signature
        args: dict[str, object] = {}
        for label, given in inputs.items():
            _require_known("input slot", label, [slot_label(slot) for slot in signature.inputs])
            variables = self._variables(given)
            if signature.parameters[slot_name(label)].kind is kinds.tensors:
                args[slot_name(label)] = variables
            elif len(variables) > 1:
                raise ValueError(f"the slot {label} takes one variable, but got {len(variables)}")
            elif variables:
                args[slot_name(label)] = variables[0]
        for name, value in attrs.items():
            if name in signature.attributes or not definition.does_without(name, value):
                _require_known("attribute", name, signature.attributes)
                args[name] = value
        return map_operands(self.program.resolve, signature.bind((), args))

    def _variables(self, given: object) -> list[object]:
        items = given if isinstance(given, list | tuple) else [] if given is None else [given]
        return [self.var(item) if isinstance(item, str) else item for item in items]

    def _write_slot(self, op: Operator, slot: str, given: object, result: Result) -> None:
        variables = self._variables(given)
        symbols = dict(enumerate(result)) if isinstance(result, list) else {None: result}
        if variables and len(variables) != len(symbols):
            raise ValueError(
                f"the slot {slot_label(slot)} gets {len(symbols)} result(s), "
                f"but has {len(variables)} variable(s)"
            )
        for (position, symbol), variable in zip(symbols.items(), variables, strict=False):
            if not isinstance(variable, Operand):
                raise TypeError(f"the slot {slot_label(slot)} takes variables, not {variable!r}")
            own = as_variable(self.program.resolve(variable))
            self.add_write(op, Write(slot, position, own, symbol))

    # Every change to a block goes through these, so that a transaction can undo it.

    def new_variable(self, name: str, declared: TensorType | None = None) -> Variable:
        variable = Variable(self, declared)
        self.program.rename(variable, name)
        return variable

    def add_result(
        self, op: Operator, slot: str, position: int | None, symbol: Symbol, name: str
    ) -> Variable:
        """Have the newest op write a new variable. A rollback drops both, so no field is saved."""
        variable = self.new_variable(name)
        variable.symbol, variable.role, variable.is_written = symbol, op.origin.role, True
        variable.producer, variable.is_inert = op, op.makes_inert(symbol)
        op.writes.append(Write(slot, position, variable, variable.symbol))
        return variable

    def start_op(
        self, definition: LegacyOp, args: dict[str, Any], origin: Origin | None
    ) -> Operator:
        """Append an op that writes nothing yet."""
        origin = self.program.origins.for_op(definition.signature.is_random, origin)
        op = Operator(self, definition, args, origin)
        self.operators.append(op)
        on_failure(self.operators.pop)
        self.program.changed()
        return op

    def add_write(self, op: Operator, write: Write) -> None:
        variable, symbol = write.variable, write.symbol.detached()
        if variable.is_stored and variable.declared and variable.declared.dtype is not symbol.dtype:
            raise TypeError(
                f"{variable.name!r} is a persistable {variable.declared.dtype}, "
                f"so it cannot be given a {symbol.dtype} value"
            )
        if variable.is_written and any(earlier.variable is variable for earlier in op.writes):
            raise ValueError(f"{variable.name!r} cannot be two outputs of one op")
        inert = op.makes_inert(symbol)
        if variable.block is not self:
            self.before.setdefault(variable, variable.symbol)
        update(op, "writes", [*op.writes, write._replace(symbol=symbol)])
        update(variable, "symbol", symbol)
        update(variable, "producer", None)
        update(variable, "is_inert", inert and (variable.is_inert or not variable.is_written))
        update(variable, "is_written", True)

    def remove_write(self, op: Operator, variable: Variable) -> Write:
        """Take back a result that nothing reads, along with its variable."""
        [write] = [write for write in op.writes if write.variable is variable]
        update(op, "writes", [other for other in op.writes if other is not write])
        self.program.rename(variable, None)
        return write

    def set_operators(self, operators: list[Operator]) -> None:
        update(self, "operators", operators)
        self.program.changed()

    def inputs(self) -> list[Variable]:
        """The variables whose first value comes from the feed or the scope."""
        is_input: dict[Variable, bool] = {}
        for op in self.operators:
            for variable in op.reads():
                is_input.setdefault(variable, True)
            for write in op.writes:
                is_input.setdefault(write.variable, write.variable.is_data)
        variables = (v for v in self.program.names.values() if isinstance(v, Variable))
        return [v for v in variables if v.declared and is_input.get(v, True)]


def _require_known(what: str, name: str, choices: Sequence[str]) -> None:
    if name not in choices:
        error = ValueError(f"there is no {what} {name!r}; {suggestion(name, choices)}")
        raise lacking(f"the {what} {name}", error)
