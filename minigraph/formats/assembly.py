"""From a listing to a program, going on past each op that blocks, so as to name them all."""

from abc import ABC, abstractmethod
from collections import ChainMap
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from minigraph.core import shapes
from minigraph.core.array_types import Disagreement, is_array
from minigraph.core.errors import Location
from minigraph.core.scoping import collector_paused
from minigraph.core.types import TensorType
from minigraph.formats.listing import Entry, Key, Listing, Region, Unreadable, tensor_type
from minigraph.formats.model import Model, Output
from minigraph.ir.common.definition import Definition
from minigraph.ir.common.origin import Origin
from minigraph.ir.common.program import Source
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


class _Blind(Exception):
    """What an op reads comes from one that is blocked."""


class Assembler(ABC):
    program: Any

    def __init__(self, listing: Listing) -> None:
        self.listing = listing
        self.held: ChainMap[Key, Any] = ChainMap()
        """What each key stands for so far: None after a blocked op that leaves its type unknown."""
        self.causes: dict[tuple[str, str], set[int]] = {}
        """For an op and a reason, the ops that it blocks. A loop's are met more than once."""
        self._numbers = {id(entry): number for number, entry in enumerate(listing.ops)}
        self._path = ""

    @collector_paused()
    def assemble(self, path: Path) -> tuple[Model, list[Blocker]]:
        """A model without its weights, which is of use only if there is no blocker."""
        listing, self._path = self.listing, str(path)
        inputs = [self.declare(name, key, "data") for name, key in listing.inputs]
        for name, key in listing.weights.items():
            self.declare(name, key, "parameter")
        for entry in listing.entries:
            self.add(entry)
        outputs = [output for end in listing.outputs for output in self.output(*end)]
        blockers = [Blocker(*cause, len(ops)) for cause, ops in self.causes.items()]
        return Model(self.program, inputs, outputs), blockers

    @abstractmethod
    def definition(self, type: str) -> Definition | None: ...

    @abstractmethod
    def build(
        self, definition: Any, entry: Entry, attributes: dict[str, Any], origin: Origin
    ) -> dict[Key, Any]:
        """Append the op, and return what it makes of each key."""

    @abstractmethod
    def placeholder(self, type: TensorType, origin: Origin) -> Any: ...

    def blocked(self, op: str, reason: str, culprit: object = None) -> None:
        self.causes.setdefault((op, reason), set()).add(id(culprit))

    def inside(
        self, region: Region, bindings: Mapping[Key, Any], results: Sequence[Key]
    ) -> list[Any]:
        """Builds a region's ops in the block that is open, and returns what `results` then hold."""
        self.held = self.held.new_child(dict(bindings))
        try:
            for entry in region.entries:
                self.add(entry)
            return list(map(self.read, results))
        finally:
            self.held = self.held.parents

    def without_dummies(
        self, region: Region, values: dict[Key, Any], origin: Origin, attempt: Callable[[], Any]
    ) -> Any:
        """Paddle puts any number in a variable that a region only writes. It gets its type here."""
        replaced = set()
        while True:
            try:
                return atomic(attempt)()
            except Disagreement as found:
                key = list(values)[found.position]
                if key in replaced or region.reads_first(key):
                    raise
                replaced.add(key)
                values[key] = self.placeholder(found.inner, origin)

    def declare(self, name: str, key: Key, source: Source) -> Any:
        declared = self.listing.declarations.get(key)
        if declared is None or name in self.program.names:
            raise ValueError(
                f"it is damaged: {name!r} is declared {'twice' if declared else 'nowhere'}"
            )
        self.held[key] = None
        if isinstance(declared.type, TensorType) and not is_array(declared.type.dtype):
            self.held[key] = self.program.declare(name, declared.type, source)
            self.held[key].stop_gradient = declared.stop_gradient
        else:
            self.blocked(source, f"{name!r} is not a tensor of a supported dtype")
        return self.held[key]

    def look_up(self, entry: Entry) -> tuple[Any, dict[str, Any]] | None:
        """The op's definition and the attributes that it takes, unless something blocks."""
        definition = self.definition(entry.type)
        if definition is None:
            self.blocked(entry.type, "it is not implemented", entry)
            return None
        own = {n: v for n, v in entry.attributes.items() if n in definition.signature.attributes}
        reasons = [f"its {n} is {v.kind}" for n, v in own.items() if isinstance(v, Unreadable)]
        for name, value in entry.attributes.items():
            try:
                if name not in own and not definition.does_without(name, value):
                    reasons.append(f"the attribute {name} is not supported")
            except NotImplementedError as error:
                reasons.append(str(error))
        for reason in reasons:
            self.blocked(entry.type, reason, entry)
        return None if reasons else (definition, own)

    def add(self, entry: Entry) -> None:
        found = self.look_up(entry)
        origin = Origin(OpNumber(self._path, self._numbers.get(id(entry), 0)), "forward")
        is_blind = any(self.held.get(k, 0) is None for keys in entry.inputs.values() for k in keys)
        try:
            if found and not is_blind:
                made = atomic(self.build)(found[0], entry, found[1], origin)
                for key, operand in made.items():
                    self._adopt(key, operand)
                return
        except (TypeError, ValueError, NotImplementedError) as error:
            self.blocked(entry.type, str(error), entry)
        except _Blind:
            pass
        for region in entry.regions:
            for inner in region.walk():
                self.look_up(inner)
        for keys in entry.outputs.values():
            self.held.update({key: self._stand_in(key) for key in keys})

    def read(self, key: Key) -> Any:
        if self.held.get(key, 0) is None:
            raise _Blind
        if key not in self.held:
            raise ValueError(f"it reads {key!r}, which nothing before it has made")
        return self.held[key]

    def output(self, name: str, key: Key) -> Iterator[Output]:
        operand = self.held.get(key)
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
        return type and self.program.declare(self.program.names.fresh("unknown"), type, "data")
