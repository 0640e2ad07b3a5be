"""What a program is in either IR: names, random streams, and a cache of its plans."""

import itertools
import threading
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from operator import setitem
from typing import Any, ClassVar, Literal, NamedTuple, Self

from minigraph.core.array_types import is_array
from minigraph.core.errors import Location, suggestion, user_location
from minigraph.core.types import TensorType
from minigraph.ir.common.definition import Definition
from minigraph.ir.common.inferring import Inferrer
from minigraph.ir.common.operand import Operand
from minigraph.ir.common.transaction import on_failure, update
from minigraph.kernels.devices import Device
from minigraph.runtime.ownership import BUILT
from minigraph.runtime.plan import Plan
from minigraph.runtime.replay import plan_for
from minigraph.runtime.trace import Trace

Role = Literal["forward", "backward", "optimize"]
Source = Literal["data", "parameter", "state"]

_first_trace = threading.Lock()


class Origin(NamedTuple):
    """What an op keeps through cloning and translation."""

    location: Location
    role: Role
    stream: int | None = None
    """A random op's number among those of its program."""

    def backward(self) -> "Origin":
        return Origin(self.location, "backward", self.stream)


class BaseProgram(ABC):
    ir: ClassVar[str]

    def __init__(self) -> None:
        self.random_seed = 0
        """If not 0, this program's seed, in place of the one from `seed()`."""
        self.role: Role = "forward"
        self.stream_count = 0
        self.startup: BaseProgram | None = None
        """The program that initialises this one's parameters."""
        self.owner = BUILT
        """Whose weights it reads, where several models in a scope have one name."""
        self.named: dict[str, Any] = {}
        self.open_blocks: list[Any] = []
        """The regions that are being built, innermost last."""
        self.inferrer = Inferrer()
        self._name_counts: dict[str, int] = {}
        self._cloned_from: dict[Operand, Operand] = {}
        self._trace: Trace | None = None
        self._plans: dict[tuple[object, ...], Plan] = {}

    # What each IR does its own way.

    @abstractmethod
    def global_block(self) -> Any: ...

    @abstractmethod
    def declare(self, name: str, type: TensorType, source: Source) -> Operand:
        """Add an input: one that is fed, or one that the scope keeps."""

    @abstractmethod
    def rewrite(self, target: Operand, fresh: Operand) -> None:
        """From here on `target` means `fresh`, a result of the last op."""

    @abstractmethod
    def persist(self, operand: Operand) -> None:
        """Have each run leave `operand` in the scope, under its name."""

    @abstractmethod
    def differentiate(
        self,
        targets: Sequence[tuple[Operand, Operand | None]],
        inputs: Sequence[Operand],
        frozen: Collection[Operand],
    ) -> list[Any]:
        """Append a backward graph from `targets`, each with its gradient or None for ones."""

    @abstractmethod
    def _copy_into(self, copy: Self, for_test: bool) -> dict[Any, Any]: ...

    @abstractmethod
    def lower(self, trace: Trace) -> Trace: ...

    # Paddle's interface.

    def clone(self, for_test: bool = False) -> Self:
        """A copy, in which this program's values can be fetched too.

        With `for_test` it has no backward or optimizer ops, and every `is_test` is set.
        """
        copy = type(self)()
        copy.inherit(self)
        copy.startup = self.startup
        copy.succeed(self, self._copy_into(copy, for_test))
        return copy

    def list_vars(self) -> list[Any]:
        return list(self.named.values())

    def all_parameters(self) -> list[Any]:
        return [operand for operand in self.named.values() if operand.is_parameter]

    def current_block(self) -> Any:
        return self.open_blocks[-1] if self.open_blocks else self.global_block()

    @property
    def blocks(self) -> list[Any]:
        """Each before those inside it."""
        top = self.global_block()
        return [top, *(block for op in top.walk() for block in op.regions)]

    def block(self, index: int) -> Any:
        return self.blocks[index]

    @property
    def num_blocks(self) -> int:
        return len(self.blocks)

    @property
    def desc(self) -> Self:
        """Paddle's translator takes `program.desc`; here a program is its own description."""
        return self

    def __deepcopy__(self, memo: object) -> Self:
        return self.clone()

    # Names.

    def fresh_name(self, prefix: str, suffix: str = "") -> str:
        counts = self._name_counts
        number = counts.get(prefix, 0)
        on_failure(setitem, counts, prefix, number)
        while (name := f"{prefix}_{number}{suffix}") in self.named:
            number += 1
        counts[prefix] = number + 1
        return name

    def result_names(self, op: str) -> Iterator[str]:
        """mean_0.tmp_0, mean_0.tmp_1 and so on, for the results of one op."""
        yield (first := self.fresh_name(op, ".tmp_0"))
        for number in itertools.count(1):
            if (name := f"{first[:-1]}{number}") not in self.named:
                yield name

    def rename(self, operand: Operand, name: str | None) -> None:
        if name == operand.label:
            return
        if name in self.named:
            raise ValueError(f"this program already has a {name!r}; choose another name")
        on_failure(BaseProgram._relabel, self, operand, operand.label)
        self._relabel(operand, name)

    def rename_uniquely(self, operand: Operand, wanted: str) -> None:
        self.rename(operand, self.fresh_name(wanted) if wanted in self.named else wanted)

    def claim(self, operand: Operand, name: str) -> None:
        """Rename `operand`, taking the name from a temporary that happens to have it."""
        holder = self.named.get(name, operand)
        if holder is not operand:
            self.rename(holder, self.fresh_name(name))
        self.rename(operand, name)

    def _relabel(self, operand: Operand, name: str | None) -> None:
        if operand.label is not None:
            del self.named[operand.label]
        if name is not None:
            self.named[name] = operand
        operand.label = name
        self.changed()

    def find(self, name: str) -> Any:
        if name not in self.named:
            raise ValueError(f"this program has no {name!r}; {suggestion(name, self.named)}")
        return self.named[name]

    def has(self, operand: Operand) -> bool:
        return operand.program is self or operand in self._cloned_from

    def resolve(self, operand: Operand) -> Any:
        """`operand` as this program's own. Identity decides, so a shared name proves nothing."""
        if operand.program is self:
            return operand
        if operand in self._cloned_from:
            return self._cloned_from[operand]
        if operand.program.ir != self.ir:
            raise TypeError(
                f"{operand.name!r} belongs to a {operand.program.ir} program, but this one is "
                f"{self.ir}; use one IR, or translate that program and go by name"
            )
        raise ValueError(
            f"{operand.name!r} belongs to another program; "
            "use it under that program's program_guard, and run that program to fetch it"
        )

    # Provenance.

    def inherit(self, source: "BaseProgram") -> None:
        """Carry on where `source` stands, as its clone or its translation."""
        self.random_seed, self.stream_count = source.random_seed, source.stream_count
        self.owner = source.owner
        self._name_counts = source._name_counts.copy()

    def succeed(self, source: "BaseProgram", values: dict[Any, Any]) -> None:
        """Let these of `source`'s values, and those that it took over, stand for its own."""
        inherited = {old: values[own] for old, own in source._cloned_from.items() if own in values}
        self._cloned_from = inherited | values

    def origin_for(self, definition: Definition, inherited: Origin | None) -> Origin:
        location, role, stream = inherited or (user_location(), self.role, None)
        if not definition.signature.is_random:
            return inherited if inherited and stream is None else Origin(location, role)
        if stream is None:
            stream = self.stream_count
        update(self, "stream_count", max(self.stream_count, stream + 1))
        return Origin(location, role, stream)

    @contextmanager
    def in_role(self, role: Role) -> Iterator[None]:
        outer, self.role = self.role, role
        try:
            yield
        finally:
            self.role = outer

    @contextmanager
    def inside(self, block: Any) -> Iterator[None]:
        self.open_blocks.append(block)
        try:
            yield
        finally:
            self.open_blocks.pop()

    def require_visible(self, operand: Operand) -> None:
        if operand.block.parent is not None and operand.block not in self.open_blocks:
            raise ValueError(
                f"{operand!r} exists only inside its branch or loop body; return it from there"
            )

    # Running.

    def changed(self) -> None:
        if self._trace is not None:
            self._trace, self._plans = None, {}

    def trace(self) -> Trace:
        if self._trace is None:
            lowered = self.lower(Trace())
            with _first_trace:  # a plan fits only its own trace, so threads must agree on one
                self._trace = self._trace or lowered
        return self._trace

    def plan(self, fetches: Sequence[Operand], device: Device) -> tuple[Trace, Plan]:
        trace, key = self.trace(), (device, *map(id, fetches))  # `==` would add an op
        if key not in self._plans:
            self._plans[key] = plan_for(trace, [self._root(trace, f) for f in fetches], device)
        return trace, self._plans[key]

    def _root(self, trace: Trace, fetch: Operand) -> Any:
        self.require_visible(fetch)
        if not fetch.is_vector and fetch.symbol and is_array(fetch.dtype):
            raise ValueError(f"{fetch!r} cannot be fetched; use tensor_array_to_tensor")
        if fetch not in trace.values:
            raise ValueError(f"{fetch!r} holds no tensor, so it cannot be fetched")
        return trace.values[fetch]


def mark_source(operand: Operand, source: Source) -> None:
    operand.is_data = source == "data"
    operand.is_stored = source != "data"
    operand.is_parameter = source == "parameter"
    operand.stops = source != "parameter"


def source_of(operand: Operand) -> Source:
    return "parameter" if operand.is_parameter else "state" if operand.is_stored else "data"


def for_testing(attributes: dict[str, Any]) -> dict[str, Any]:
    return attributes | {"is_test": True} if "is_test" in attributes else attributes
