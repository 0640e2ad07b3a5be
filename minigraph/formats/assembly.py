"""From a listing to a program, going on past each op that blocks, so as to name them all."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from minigraph.core import shapes
from minigraph.core.errors import Location
from minigraph.core.types import TensorType
from minigraph.formats.listing import Entry, Key, Listing, Reference, Unreadable, tensor_type
from minigraph.formats.model import Model, Output
from minigraph.ir import legacy, pir
from minigraph.ir.common import kinds
from minigraph.ir.common.definition import Definition, as_tuple
from minigraph.ir.common.operand import operands_in
from minigraph.ir.common.program import Origin, Source
from minigraph.ir.common.transaction import atomic
from minigraph.ir.legacy.definition import slot_label
from minigraph.ir.pir import builtin

NOT_IMPLEMENTED = "it is not implemented"


class Blocker(NamedTuple):
    op: str
    reason: str
    times: int

    def __str__(self) -> str:
        return f"{self.op}{f' ({self.times} times)' * (self.times > 1)}: {self.reason}"


class OpNumber(Location):
    def __str__(self) -> str:
        return f"op {self.line} of {self.file}"


def assemble(listing: Listing, path: Path) -> tuple[Model, list[Blocker]]:
    """A model without its weights, which is of use only if there is no blocker."""
    assembler = (_Legacy if listing.ir == "legacy" else _Pir)(listing)
    inputs = [assembler.declare(name, key, "data") for name, key in listing.inputs]
    for name, key in listing.weights.items():
        assembler.declare(name, key, "parameter")
    for number, entry in enumerate(listing.entries):
        assembler.add(entry, Origin(OpNumber(str(path), number), "forward"))
    for entry in listing.nested:
        assembler.look_up(entry)
    outputs = [output for end in listing.outputs for output in assembler.output(*end)]
    blockers = [Blocker(*cause, times) for cause, times in assembler.causes.items()]
    return Model(assembler.program, inputs, outputs), blockers


class _Assembler(ABC):
    program: Any

    def __init__(self, listing: Listing) -> None:
        self.listing = listing
        self.held: dict[Key, Any] = {}
        """What each key stands for so far: None after a blocked op that leaves its type unknown."""
        self.causes: Counter[tuple[str, str]] = Counter()

    @abstractmethod
    def definition(self, type: str) -> Definition | None: ...

    @abstractmethod
    def build(
        self, definition: Any, entry: Entry, attributes: dict[str, Any], origin: Origin
    ) -> dict[Key, Any]:
        """Append the op, and return what it makes of each key."""

    def declare(self, name: str, key: Key, source: Source) -> Any:
        declared = self.listing.declarations.get(key)
        if declared is None or name in self.program.named:
            raise ValueError(
                f"it is damaged: {name!r} is declared {'twice' if declared else 'nowhere'}"
            )
        self.held[key] = None
        if isinstance(declared.type, TensorType):
            self.held[key] = self.program.declare(name, declared.type, source)
            self.held[key].stop_gradient = declared.stop_gradient
        else:
            self.causes[source, f"{name!r} is not a tensor of a supported dtype"] += 1
        return self.held[key]

    def look_up(self, entry: Entry) -> tuple[Any, dict[str, Any]] | None:
        """The op's definition and the attributes that it takes, unless something blocks."""
        definition = self.definition(entry.type)
        if definition is None:
            self.causes[entry.type, NOT_IMPLEMENTED] += 1
            return None
        own = {n: v for n, v in entry.attributes.items() if n in definition.signature.attributes}
        reasons = [f"its {n} is {v.kind}" for n, v in own.items() if isinstance(v, Unreadable)]
        for name, value in entry.attributes.items():
            try:
                if name not in own and not definition.does_without(name, value):
                    reasons.append(f"the attribute {name} is not supported")
            except NotImplementedError as error:
                reasons.append(str(error))
        self.causes.update((entry.type, reason) for reason in reasons)
        return None if reasons else (definition, own)

    def add(self, entry: Entry, origin: Origin) -> None:
        found = self.look_up(entry)
        is_blind = any(self.held.get(k, 0) is None for keys in entry.inputs.values() for k in keys)
        try:
            if found and not is_blind:
                made = atomic(self.build)(found[0], entry, found[1], origin)
                for key, operand in made.items():
                    self._adopt(key, operand)
                return
        except (TypeError, ValueError, NotImplementedError) as error:
            self.causes[entry.type, str(error)] += 1
        for keys in entry.outputs.values():
            self.held |= {key: self._stand_in(key) for key in keys}

    def read(self, key: Key) -> Any:
        if self.held.get(key) is None:
            raise ValueError(f"it reads {key!r}, which nothing before it has made")
        return self.held[key]

    def output(self, name: str, key: Key) -> Iterator[Output]:
        operand = self.held.get(key)
        if operand is None or operand.is_vector:
            if not self.causes:
                self.causes["fetch", f"no op makes a tensor for the output {name!r}"] += 1
            return
        if operand.label is None and name not in self.program.named:
            self.program.rename(operand, name)
        declared = self._declared_type(key)
        is_credible = declared and shapes.compatible(declared.shape, operand.type.shape)
        shape = declared.shape if declared and is_credible else operand.type.shape
        yield Output(name, operand, TensorType(operand.dtype, shape))

    def _adopt(self, key: Key, operand: Any) -> None:
        self.held[key] = operand
        for symbol in operand.symbol if operand.is_vector else [operand.symbol]:
            tensor_type(*symbol.type)  # holds it to the limits
        declared = self.listing.declarations.get(key)
        if declared and declared.stop_gradient and not operand.stop_gradient:
            operand.stop_gradient = True

    def _declared_type(self, key: Key) -> TensorType | None:
        declared = self.listing.declarations.get(key)
        return declared.type if declared and isinstance(declared.type, TensorType) else None

    def _stand_in(self, key: Key) -> Any:
        type = self._declared_type(key)
        return type and self.program.declare(self.program.fresh_name("unknown"), type, "data")


class _Legacy(_Assembler):
    """Each write goes to a new variable, and the last of a name's variables keeps the name."""

    def __init__(self, listing: Listing) -> None:
        super().__init__(listing)
        self.program = legacy.Program()
        self.weights_read: set[Key] = set()

    def definition(self, type: str) -> Definition | None:
        return legacy.LegacyOp.registry.get(type)

    def build(
        self, definition: Any, entry: Entry, attributes: dict[str, Any], origin: Origin
    ) -> dict[Key, Any]:
        block = self.program.global_block()
        inputs = {slot: list(map(self.read, keys)) for slot, keys in entry.inputs.items() if keys}
        args = block.bind(definition, inputs, {n: self._resolved(v) for n, v in attributes.items()})
        build = legacy.Builder(block, origin)
        results = dict(
            zip(
                map(slot_label, definition.outputs),
                as_tuple(build(definition, **args)),
                strict=True,
            )
        )
        self.weights_read.update(
            key for keys in entry.inputs.values() for key in keys if key in self.listing.weights
        )

        made = {}
        for slot, keys in entry.outputs.items():
            variables = list(operands_in(results.get(slot)))
            if keys and len(keys) != len(variables):
                raise ValueError(
                    f"its output {slot} has {len(keys)} variable(s), for {len(variables)} result(s)"
                )
            for key, variable in zip(keys, variables, strict=False):
                if key in self.weights_read and slot not in definition.storage.in_place:
                    raise NotImplementedError(f"it updates {key!r}, which makes the model stateful")
                made[key] = self._named(str(key), self._as_declared(key, variable, build))
        return made

    def _resolved(self, value: Any) -> Any:
        if isinstance(value, list):
            return list(map(self._resolved, value))
        return self.read(value.key) if isinstance(value, Reference) else value

    def _as_declared(self, key: Key, variable: Any, build: legacy.Builder) -> Any:
        """Before Paddle 2.5 there were no 0-D tensors, and such a result had the shape [1]."""
        declared = self._declared_type(key)
        if variable.ndim == 0 and declared and declared.shape == (1,):
            return build("reshape2", variable, shape=(1,))[0]
        return variable

    def _named(self, name: str, variable: Any) -> Any:
        holder = self.program.named.get(name)
        if holder is None or holder.is_written:
            self.program.claim(variable, name)
        return variable


class _Pir(_Assembler):
    def __init__(self, listing: Listing) -> None:
        super().__init__(listing)
        self.program = pir.Program()

    def definition(self, type: str) -> Definition | None:
        """A trailing _ means that Paddle writes the result over the first operand."""
        registry = pir.PirOp.registry
        found = (
            registry.get(type) or registry.get(type.removesuffix("_")) or registry.get(f"{type}_")
        )
        return None if found in (builtin.data, builtin.parameter, builtin.set_parameter) else found

    def build(
        self, definition: Any, entry: Entry, attributes: dict[str, Any], origin: Origin
    ) -> dict[Key, Any]:
        signature = definition.signature
        operands = [self.read(keys[0]) if keys else None for keys in entry.inputs.values()]
        args = [operands] if definition is builtin.combine else operands
        if len(args) != len(signature.inputs):
            raise ValueError(f"it has {len(args)} operand(s), but takes {signature.inputs}")
        bound = signature.bind(args, attributes)
        for name, arg in zip(signature.inputs, args, strict=True):
            if (
                signature.parameters[name].kind is kinds.tensors
                and isinstance(arg, pir.Value)
                and not arg.is_vector
            ):
                raise TypeError(f"{name} must be a vector")
        checked = {name: bound[name] for name in signature.attributes}
        values = self.program.global_block().append(definition, operands, checked, origin).values
        if len(values) != len(entry.outputs):
            raise ValueError(f"it has {len(entry.outputs)} result(s), but makes {len(values)}")

        made = {
            key: v for keys, v in zip(entry.outputs.values(), values, strict=True) for key in keys
        }
        if entry.type == f"{definition.name}_" and operands and operands[0] is not None:
            if operands[0].is_stored:
                raise NotImplementedError(
                    f"it updates {operands[0].name!r}, which makes the model stateful"
                )
            made[entry.inputs[0][0]] = values[0]
        return made
