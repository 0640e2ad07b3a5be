"""From a listing to a program, going on past each op that blocks, so as to name them all."""

from abc import ABC, abstractmethod
from collections import ChainMap
from collections.abc import Callable, Collection, Iterator, Mapping, MutableMapping, Sequence
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

from minigraph.core import shapes
from minigraph.core.array_types import Disagreement, is_array
from minigraph.core.errors import Location
from minigraph.core.progress import counted
from minigraph.core.scoping import collector_paused
from minigraph.core.types import TensorType
from minigraph.formats.annotations import annotations_on, is_annotation
from minigraph.formats.dummies import accumulated_from
from minigraph.formats.listing import (
    Entry,
    FileValue,
    Key,
    Listing,
    Region,
    Unreadable,
    tensor_type,
)
from minigraph.formats.model import Model, Output
from minigraph.ir.common.definition import Definition
from minigraph.ir.common.operand import Operand, V
from minigraph.ir.common.origin import Origin
from minigraph.ir.common.program import BaseProgram, Source
from minigraph.ir.common.releases import Cause, Passage
from minigraph.ir.common.substitutes import Substitute
from minigraph.ir.common.transaction import atomically

D = TypeVar("D", bound=Definition)


class Blocker(NamedTuple):
    op: str
    reason: str
    times: int

    def __str__(self) -> str:
        times = f" ({self.times} times)" if self.times > 1 else ""
        return f"{self.op}{times}: {self.reason}"


class OpNumber(Location):
    def __str__(self) -> str:
        return f"op {self.line} of {self.file}"


class _UnknownOperand(Exception):
    """An operand comes from a blocked op, and its type is unknown."""


class Assembler(ABC, Generic[D, V]):
    """`D` is the IR's class of op definitions, and `V` that of its operands."""

    program: BaseProgram

    def __init__(self, listing: Listing, as_saved: Collection[Cause] = ()) -> None:
        self.listing = listing
        self.passage = Passage(listing.release, "reading", as_saved)
        self.operands: MutableMapping[Key, V | None] = {}
        """Each key's current operand, or None after a blocked op that leaves its type unknown."""
        self.causes: dict[tuple[str, str], set[int]] = {}
        """For an op and a reason, the ops that it blocks. A loop's are met more than once."""
        self._numbers = {id(entry): number for number, entry in enumerate(listing.ops)}
        self._path = ""

    @collector_paused()
    def assemble(self, path: Path) -> tuple[Model, list[Blocker]]:
        """A model without its weights, which is of use only if there is no blocker."""
        listing, self._path = self.listing, str(path)
        declared = [self.declare(name, key, "data") for name, key in listing.inputs]
        inputs: list[Operand] = [operand for operand in declared if operand is not None]
        for name, key in listing.weights.items():
            self.declare(name, key, "parameter")
        for entry in counted(listing.entries, "op"):
            self.add(entry)
        outputs = [output for end in listing.outputs for output in self.output(*end)]
        blockers = [Blocker(*cause, len(ops)) for cause, ops in self.causes.items()]
        return Model(self.program, inputs, outputs), blockers

    @abstractmethod
    def definition(self, type: str) -> D | None: ...

    @abstractmethod
    def build(
        self,
        definition: D | Substitute,
        entry: Entry,
        attributes: dict[str, FileValue],
        origin: Origin,
    ) -> dict[Key, V]:
        """Append the op, and return what it makes of each key."""

    @abstractmethod
    def placeholder(self, type: TensorType, origin: Origin, number: float = 0) -> V: ...

    @abstractmethod
    def new_input(self, name: str, type: TensorType, source: Source) -> V: ...

    def blocked(self, op: str, reason: str, entry: Entry | None = None) -> None:
        self.causes.setdefault((op, reason), set()).add(id(entry))

    def build_region(
        self, region: Region, bindings: Mapping[Key, V], results: Sequence[Key]
    ) -> list[V]:
        """Builds a region's ops in the block that is open, and returns what `results` then hold."""
        outer = self.operands
        self.operands = ChainMap(dict(bindings), outer)
        try:
            for entry in region.entries:
                self.add(entry)
            return list(map(self.read, results))
        finally:
            self.operands = outer

    def with_settled_types(
        self,
        region: Region,
        values: dict[Key, V],
        origin: Origin,
        attempt: Callable[[], list[V]],
        dummies: Collection[Key] = (),
    ) -> list[V]:
        """Paddle lets a region change a variable's type, so this retypes its first value.

        That is a dummy, or what the region only overwrites, or a number as in `total = 0`.
        """
        replaced = set()
        while True:
            try:
                return atomically(attempt)
            except Disagreement as found:
                key, type = list(values)[found.position], found.inner
                if key in replaced:
                    raise
                replaced.add(key)
                if key in dummies or not region.reads_first(key):
                    values[key] = self.placeholder(type, origin)
                elif (number := accumulated_from(values[key], type, region, key)) is not None:
                    single = TensorType(type.dtype, (1,) * len(type.shape))
                    values[key] = self.placeholder(single, origin, number)
                else:
                    raise

    def declare(self, name: str, key: Key, source: Source) -> V | None:
        declared = self.listing.declarations.get(key)
        if declared is None or name in self.program.names:
            raise ValueError(
                f"it is damaged: {name!r} is declared {'twice' if declared else 'nowhere'}"
            )
        operand = None
        if isinstance(declared.type, TensorType) and not is_array(declared.type.dtype):
            operand = self.new_input(name, declared.type, source)
            operand.stop_gradient = declared.stop_gradient
        else:
            self.blocked(source, f"{name!r} is not a tensor of a supported dtype")
        self.operands[key] = operand
        return operand

    def look_up(self, entry: Entry) -> tuple[D | Substitute, dict[str, FileValue]] | None:
        """The op's definition and the attributes that it takes, unless something blocks."""
        definition: D | Substitute | None = self.definition(entry.type)
        reasons = _objections(definition, entry) if definition else ["it is not implemented"]
        if reasons and (substitute := Substitute.of(entry.type, self.passage.release)):
            definition, reasons = substitute, _objections(substitute, entry)
        for reason in reasons:
            self.blocked(entry.type, reason, entry)
        if reasons or definition is None:
            return None
        own = definition.signature.attributes
        return definition, {name: v for name, v in entry.attributes.items() if name in own}

    def add(self, entry: Entry) -> None:
        found = self.look_up(entry)
        location = OpNumber(self._path, self._numbers.get(id(entry), 0))
        origin = Origin(location, "forward", annotations=found and annotations_on(entry, found[0]))
        reads = (key for keys in entry.inputs.values() for key in keys)
        is_unknown = any(key in self.operands and self.operands[key] is None for key in reads)
        try:
            if found and not is_unknown:
                made = atomically(self.build, found[0], entry, found[1], origin)
                for key, operand in made.items():
                    self._adopt(key, operand)
                return
        except (TypeError, ValueError, NotImplementedError) as error:
            self.blocked(entry.type, str(error), entry)
        except _UnknownOperand:
            pass
        for region in entry.regions:
            for inner in region.walk():
                self.look_up(inner)
        for keys in entry.outputs.values():
            self.operands.update({key: self._stand_in(key) for key in keys})

    def read(self, key: Key) -> V:
        if key not in self.operands:
            raise ValueError(f"it reads {key!r}, which nothing before it has made")
        if (operand := self.operands[key]) is None:
            raise _UnknownOperand
        return operand

    def output(self, name: str, key: Key) -> Iterator[Output]:
        operand = self.operands.get(key)
        if operand is None or operand.is_vector or is_array(operand.dtype):
            if not self.causes:
                self.blocked("fetch", f"no op makes a tensor for the output {name!r}")
            return
        if operand.label is None and name not in self.program.names:
            self.program.rename(operand, name)
        declared = self.declared_type(key)
        is_credible = declared and shapes.compatible(declared.shape, operand.type.shape)
        shape = declared.shape if declared and is_credible else operand.type.shape
        yield Output(name, operand, TensorType(operand.dtype, shape))

    def _adopt(self, key: Key, operand: V) -> None:
        self.operands[key] = operand
        for symbol in operand.symbol if operand.is_vector else [operand.symbol]:
            tensor_type(*symbol.type)  # holds it to the limits
        declared = self.listing.declarations.get(key)
        if declared and declared.stop_gradient and not operand.stop_gradient:
            operand.stop_gradient = True

    def declared_type(self, key: Key) -> TensorType | None:
        declared = self.listing.declarations.get(key)
        return declared.type if declared and isinstance(declared.type, TensorType) else None

    def _stand_in(self, key: Key) -> V | None:
        """An input in place of a blocked op's result, so that its users can still be checked."""
        type = self.declared_type(key)
        return self.new_input(self.program.names.fresh("unknown"), type, "data") if type else None


def _objections(definition: Definition, entry: Entry) -> list[str]:
    """Why an op cannot have the entry's attributes."""
    reasons = []
    for name, value in entry.attributes.items():
        try:
            if name not in definition.signature.attributes:
                if not (definition.does_without(name, value) or is_annotation(name, value)):
                    reasons.append(f"the attribute {name} is not supported")
            elif isinstance(value, Unreadable):
                reasons.append(f"its {name} is {value.kind}")
        except NotImplementedError as error:
            reasons.append(str(error))
    return reasons
