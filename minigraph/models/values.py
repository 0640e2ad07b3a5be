"""A saved model's inner values, with names to cut it at, and which ops each of them needs."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from minigraph.core.array_types import is_array
from minigraph.core.types import TensorType
from minigraph.formats.assembly import Assembler, D
from minigraph.formats.legacy_assembly import LegacyAssembler
from minigraph.formats.listing import Entry, FileValue, Key, Listing, Reference
from minigraph.formats.loading import SavedModel
from minigraph.formats.pir_assembly import PirAssembler
from minigraph.ir import legacy, pir
from minigraph.ir.common.operand import V


class Write(NamedTuple):
    """A value. Its key may be written again: by name in the legacy IR, and in place in PIR."""

    position: int
    """Of its op, among the listing's entries."""
    key: Key


class Dataflow:
    """Among the top-level ops. It errs towards a dependence, and needs no op to be implemented."""

    def __init__(self, listing: Listing) -> None:
        self.listing = listing
        self.reads: list[set[Key]] = []
        """For each op, the buffers that it reads."""
        self.needs: list[set[Write]] = []
        """For each op, what is in those buffers, unless that is an input or a weight."""
        self._buffers: dict[Key, Key] = {}
        self._latest: dict[Key, Write] = {}
        for position, entry in enumerate(listing.entries):
            self._add(position, entry)

    def _add(self, position: int, entry: Entry) -> None:
        for inner in filter(_is_in_place, entry.walk()):
            self._buffers[inner.outputs[0][0]] = self.buffer(inner.inputs[0][0])
        written = [key for inner in entry.walk() for key in _keys(inner.outputs.values())]
        read = [key for inner in entry.walk() for key in _reads(inner)]
        if entry.regions:  # which may not run, and so leave what was there
            read += written
        self.reads.append(buffers := set(map(self.buffer, read)))
        self.needs.append({self._latest[each] for each in buffers if each in self._latest})
        self._latest |= {self.buffer(key): Write(position, key) for key in written}

    def buffer(self, key: Key) -> Key:
        return self._buffers.get(key, key)

    def final(self, key: Key) -> Write | None:
        """What is in its buffer at the end, or None if no op writes there."""
        return self._latest.get(self.buffer(key))

    def behind(self, positions: Iterable[int]) -> set[int]:
        """These ops and all that they need."""
        found = set(positions)
        for position in reversed(range(len(self.needs))):
            if position in found:
                found.update(write.position for write in self.needs[position])
        return found

    def after(self, positions: Iterable[int]) -> set[int]:
        """These ops and all that need them."""
        found = set(positions)
        for position, needs in enumerate(self.needs):
            if any(write.position in found for write in needs):
                found.add(position)
        return found


class Value(NamedTuple):
    name: str
    write: Write
    op: str
    number: int
    """Of its op, as `diff` and errors count."""
    type: TensorType | None
    """None if a blocker hides it."""
    is_blocked: bool
    """Whether it needs an op that cannot be loaded."""
    is_notable: bool
    """Whether it depends on an input, and is used."""


def values_of(saved: SavedModel, flow: Dataflow) -> dict[str, Value]:
    """The tensors that top-level ops make, in order.

    One that is an output, or a legacy variable's last value, has that name. Any other is named
    after its op's number: conv2d@12, split@17.1 for a second result, and x@3 for a variable.
    """
    listing, entries = saved.listing, saved.listing.entries
    survey = (_PirSurvey if listing.ir == "PIR" else _LegacySurvey)(listing)
    survey.assemble(saved.path)
    stuck = set[int]().union(*survey.causes.values())
    blocked = flow.after(
        n for n, e in enumerate(entries) if not stuck.isdisjoint(map(id, e.walk()))
    )
    inputs = {key for _, key in listing.inputs}
    varying = flow.after(n for n, reads in enumerate(flow.reads) if reads & inputs)
    output_names = {flow.final(key): name for name, key in reversed(listing.outputs)}
    used = set(output_names).union(*flow.needs)
    numbers = {id(entry): number for number, entry in enumerate(listing.ops)}

    found = {}
    for position, entry in enumerate(entries):
        for index, key in enumerate(_keys(entry.outputs.values())):
            if (id(entry), key) not in survey.types or key in listing.weights:
                continue
            write, number = Write(position, key), numbers[id(entry)]
            if isinstance(key, str):
                is_last = flow.final(key) == write and key not in inputs
                name = key if is_last else f"{key}@{number}"
            else:
                op = entry.type.rpartition(".")[2].removesuffix("_")
                name = output_names.get(write, f"{op}@{number}{f'.{index}' if index else ''}")
            type, is_notable = survey.types[id(entry), key], position in varying and write in used
            found[name] = Value(
                name, write, entry.type, number, type, position in blocked, is_notable
            )
    return found


class _Survey(Assembler[D, V]):
    """Notes each tensor's type as it is made, since its key may be written again."""

    def __init__(self, listing: Listing) -> None:
        super().__init__(listing)
        self.types: dict[tuple[int, Key], TensorType | None] = {}

    def add(self, entry: Entry) -> None:
        super().add(entry)
        for key in () if entry.is_implied else _keys(entry.outputs.values()):
            if (operand := self.operands.get(key)) is None:
                self.types[id(entry), key] = None
            elif not (operand.is_vector or is_array(operand.dtype)):
                self.types[id(entry), key] = operand.type


class _LegacySurvey(_Survey[legacy.LegacyOp, legacy.Variable], LegacyAssembler): ...


class _PirSurvey(_Survey[pir.PirOp, pir.Value], PirAssembler): ...


def _keys(slots: Iterable[list[Key]]) -> list[Key]:
    return [key for keys in slots for key in keys]


def _reads(entry: Entry) -> Iterator[Key]:
    yield from _keys(entry.inputs.values())
    yield from _keys(region.yielded for region in entry.regions)
    yield from _references(list(entry.attributes.values()))


def _references(value: FileValue) -> Iterator[Key]:
    if isinstance(value, Reference):
        yield value.key
    elif isinstance(value, list):
        for item in value:
            yield from _references(item)


def _is_in_place(entry: Entry) -> bool:
    """Only PIR's slots are numbered. The legacy IR writes in place by naming the same variable."""
    op = pir.PirOp.registry.get(entry.type) or pir.PirOp.registry.get(f"{entry.type}_")
    updates = entry.type.endswith("_") or bool(op and op.storage.in_place)
    return updates and bool(entry.inputs.get(0) and entry.outputs.get(0))
