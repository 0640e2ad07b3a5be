"""What a program is in either IR."""

import threading
from collections.abc import Collection, Mapping, Sequence
from typing import ClassVar, Literal, Self

from minigraph.core.types import TensorType
from minigraph.ir.common.block import BlockLike
from minigraph.ir.common.names import Names
from minigraph.ir.common.open_blocks import OpenBlocks
from minigraph.ir.common.operand import Operand, V
from minigraph.ir.common.origin import Origins
from minigraph.ir.common.plan_cache import PlanCache
from minigraph.ir.common.transaction import on_failure
from minigraph.kernels.devices import Device
from minigraph.runtime.ownership import BUILT
from minigraph.runtime.plan import Plan
from minigraph.runtime.trace import Trace

Source = Literal["data", "parameter", "state"]

_first_trace = threading.Lock()


class BaseProgram:
    ir: ClassVar[str]

    def __init__(self) -> None:
        self.random_seed = 0
        """If not 0, this program's seed, in place of the one from `seed()`."""
        self.startup: BaseProgram | None = None
        """The program that initialises this one's parameters."""
        self.owner = BUILT
        """Whose weights it reads, where several models in a scope have one name."""
        self.names: Names[Operand] = Names()
        self.origins = Origins()
        self.open_blocks = OpenBlocks()
        self._plans: PlanCache | None = None
        self._cloned_from: dict[Operand, Operand] = {}

    # What each IR does its own way. Not abstract, since to a type checker `static.Program()`
    # makes one of these.

    def global_block(self) -> BlockLike:
        raise NotImplementedError

    def current_block(self) -> BlockLike:
        """The block that new ops go to."""
        raise NotImplementedError

    @property
    def blocks(self) -> Sequence[BlockLike]:
        """Each before those inside it."""
        raise NotImplementedError

    def declare(self, name: str, type: TensorType, source: Source) -> Operand:
        """Add an input: one that is fed, or one that the scope keeps."""
        raise NotImplementedError

    def rewrite(self, target: Operand, fresh: Operand) -> None:
        """Change `target` in place: later reads get `fresh`, a result of the last op."""
        raise NotImplementedError

    def persist(self, operand: Operand) -> None:
        """Have each run leave `operand` in the scope, under its name."""
        raise NotImplementedError

    def differentiate(
        self,
        targets: Sequence[tuple[Operand, Operand | None]],
        inputs: Sequence[Operand],
        frozen: Collection[Operand],
    ) -> Sequence[Operand | None]:
        """Append a backward graph from `targets`, each with its gradient or None for ones."""
        raise NotImplementedError

    def _copy_into(self, copy: Self, for_test: bool) -> None:
        """Fill the empty `copy`, and map this program's values to its own."""
        raise NotImplementedError

    def lower(self, trace: Trace) -> Trace:
        raise NotImplementedError

    # Paddle's interface.

    def clone(self, for_test: bool = False) -> Self:
        """A copy, in which this program's values can be fetched too.

        With `for_test` it has no backward or optimizer ops, and every `is_test` is set.
        """
        copy = type(self)()
        copy.inherit(self)
        copy.startup = self.startup
        self._copy_into(copy, for_test)
        return copy

    def list_vars(self) -> Sequence[Operand]:
        return list(self.names.values())

    def all_parameters(self) -> list[Operand]:
        return [operand for operand in self.names.values() if operand.is_parameter]

    def block(self, index: int) -> BlockLike:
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

    # Naming.

    def find(self, name: str) -> Operand:
        return self.names[name]

    def rename(self, operand: Operand, name: str | None) -> None:
        if name == operand.label:
            return
        if name in self.names:
            raise ValueError(f"this program already has a {name!r}; choose another name")
        on_failure(BaseProgram._relabel, self, operand, operand.label)
        self._relabel(operand, name)

    def rename_uniquely(self, operand: Operand, wanted: str) -> None:
        self.rename(operand, self.names.fresh(wanted) if wanted in self.names else wanted)

    def claim(self, operand: Operand, name: str) -> None:
        """Rename `operand`, taking the name from a temporary that happens to have it."""
        holder = self.names.get(name, operand)
        if holder is not operand:
            self.rename(holder, self.names.fresh(name))
        self.rename(operand, name)

    def _relabel(self, operand: Operand, name: str | None) -> None:
        if operand.label is not None:
            del self.names[operand.label]
        if name is not None:
            self.names[name] = operand
        operand.label = name
        self.changed()

    # Clones and translations.

    def inherit(self, source: "BaseProgram") -> None:
        """Take `source`'s seed and weights, and go on from its counts of names and streams."""
        self.random_seed, self.owner = source.random_seed, source.owner
        self.origins = Origins(source.origins.stream_count)
        self.names.counts = source.names.counts.copy()

    def map_values(self, source: "BaseProgram", values: Mapping[V, V]) -> None:
        """Map the source program's values to this clone's, and so those of its own source."""
        own: dict[Operand, Operand] = dict(values.items())
        older = {old: own[new] for old, new in source._cloned_from.items() if new in own}
        self._cloned_from = older | own

    def has(self, operand: Operand) -> bool:
        return operand.program is self or operand in self._cloned_from

    def resolve(self, operand: V) -> V:
        """`operand`, or its copy in this clone. It goes by identity, never by name."""
        if operand.program is self:
            return operand
        if isinstance(copy := self._cloned_from.get(operand), type(operand)):
            return copy
        if operand.program.ir != self.ir:
            raise TypeError(
                f"{operand.name!r} belongs to a {operand.program.ir} program, but this one is "
                f"{self.ir}; use one IR, or translate that program and go by name"
            )
        raise ValueError(
            f"{operand.name!r} belongs to another program; "
            "use it under that program's program_guard, and run that program to fetch it"
        )

    # Running.

    def changed(self) -> None:
        self._plans = None

    def trace(self) -> Trace:
        return self._lowered().trace

    def plan(self, fetches: Sequence[Operand], device: Device) -> tuple[Trace, Plan]:
        plans = self._plans or self._lowered()
        return plans.trace, plans.plan(fetches, device)

    def _lowered(self) -> PlanCache:
        if (plans := self._plans) is None:
            lowered = PlanCache(self.lower(Trace()), self.open_blocks)
            with _first_trace:  # a plan fits only its own trace, so threads must agree on one
                plans = self._plans = self._plans or lowered
        return plans


def mark_source(operand: Operand, source: Source) -> None:
    operand.is_data = source == "data"
    operand.is_stored = source != "data"
    operand.is_parameter = source == "parameter"
    operand.stops = source != "parameter"


def source_of(operand: Operand) -> Source:
    return "parameter" if operand.is_parameter else "state" if operand.is_stored else "data"


def for_testing(attributes: dict[str, object]) -> dict[str, object]:
    return attributes | {"is_test": True} if "is_test" in attributes else attributes
