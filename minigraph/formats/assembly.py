"""From a listing to a program, going on past each op that blocks, so as to name them all."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from minigraph.core import shapes
from minigraph.core.errors import Location
from minigraph.core.types import TensorType
from minigraph.formats.listing import Entry, Key, Listing, Unreadable, tensor_type
from minigraph.formats.model import Model, Output
from minigraph.ir.common.definition import Definition
from minigraph.ir.common.program import Origin, Source
from minigraph.ir.common.transaction import atomic


class Blocker(NamedTuple):
    op: str
    reason: str
    times: int

    def __str__(self) -> str:
        return f"{self.op}{f' ({self.times} times)' * (self.times > 1)}: {self.reason}"


class OpNumber(Location):
    def __str__(self) -> str:
        return f"op {self.line} of {self.file}"


class Assembler(ABC):
    program: Any

    def __init__(self, listing: Listing) -> None:
        self.listing = listing
        self.held: dict[Key, Any] = {}
        """What each key stands for so far: None after a blocked op that leaves its type unknown."""
        self.causes: Counter[tuple[str, str]] = Counter()

    def assemble(self, path: Path) -> tuple[Model, list[Blocker]]:
        """A model without its weights, which is of use only if there is no blocker."""
        listing = self.listing
        inputs = [self.declare(name, key, "data") for name, key in listing.inputs]
        for name, key in listing.weights.items():
            self.declare(name, key, "parameter")
        for number, entry in enumerate(listing.entries):
            self.add(entry, Origin(OpNumber(str(path), number), "forward"))
        for entry in listing.nested:
            self.look_up(entry)
        outputs = [output for end in listing.outputs for output in self.output(*end)]
        blockers = [Blocker(*cause, times) for cause, times in self.causes.items()]
        return Model(self.program, inputs, outputs), blockers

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
            self.causes[entry.type, "it is not implemented"] += 1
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
        declared = self.declared_type(key)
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

    def declared_type(self, key: Key) -> TensorType | None:
        declared = self.listing.declarations.get(key)
        return declared.type if declared and isinstance(declared.type, TensorType) else None

    def _stand_in(self, key: Key) -> Any:
        type = self.declared_type(key)
        return type and self.program.declare(self.program.fresh_name("unknown"), type, "data")
