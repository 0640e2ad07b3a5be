"""What a graph file says, in one form for both formats, before any op is looked up."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from minigraph.core import shapes
from minigraph.core.dtypes import DType
from minigraph.core.types import OPEN, TensorType
from minigraph.formats import limits
from minigraph.formats.dating import release_by_op_versions
from minigraph.ir.common.history import Release

Key = str | int
"""A legacy variable's name, or a PIR value's number."""
Slots = dict[str | int, list[Key]]
"""By a legacy slot's name, or by a PIR operand's position. An absent operand's is empty."""

PIR_RELEASES: dict[int, Release] = {1: (3, 0), 2: (3, 1), 3: (3, 2), 4: (3, 3)}
"""The release of Paddle that writes each version of the JSON format."""
LEGACY_RELEASE = (2, 6)


def release_of(ir: str, pir_version: int) -> Release:
    """The one that we write a file for."""
    return PIR_RELEASES[pir_version] if ir == "PIR" else LEGACY_RELEASE


class Reference(NamedTuple):
    """An attribute that names a variable."""

    key: Key


class Unreadable(NamedTuple):
    """An attribute or a variable of a kind that minigraph does not have."""

    kind: str


FileValue = complex | str | bytes | DType | Reference | Unreadable | Sequence["FileValue"] | None
"""An attribute's value, as a file gives it."""


class Declaration(NamedTuple):
    type: TensorType | list[TensorType | Unreadable] | Unreadable
    stop_gradient: bool = False


@dataclass
class Entry:
    """One op."""

    type: str
    inputs: Slots
    outputs: Slots
    attributes: dict[str, FileValue]
    regions: list["Region"] = field(default_factory=list)
    is_implied: bool = False
    """Whether it stands for something that the file says without an op."""

    def walk(self) -> Iterator["Entry"]:
        yield self
        for region in self.regions:
            yield from region.walk()


@dataclass
class Region:
    entries: list[Entry] = field(default_factory=list)
    arguments: list[Key] = field(default_factory=list)
    yielded: list[Key] = field(default_factory=list)
    own: set[Key] = field(default_factory=set)
    """The variables that a legacy block and those in it declare."""

    def walk(self) -> Iterator[Entry]:
        return (inner for entry in self.entries for inner in entry.walk())

    def reads_first(self, key: Key) -> bool:
        """Whether `key` is live on entry."""
        for entry in self.entries:
            if any(key in keys for inner in entry.walk() for keys in inner.inputs.values()):
                return True
            if not entry.regions and any(key in keys for keys in entry.outputs.values()):
                return False
        return key in self.yielded


@dataclass
class Listing:
    ir: str
    version: int
    """The number in the file: a release such as 2006002, or a version of the JSON format."""
    declarations: dict[Key, Declaration] = field(default_factory=dict)
    inputs: list[tuple[str, Key]] = field(default_factory=list)
    outputs: list[tuple[str, Key]] = field(default_factory=list)
    weights: dict[str, Key] = field(default_factory=dict)
    entries: list[Entry] = field(default_factory=list)
    """Without the ops that only declare an input, a weight or an output."""
    op_versions: dict[str, int] = field(default_factory=dict)

    @property
    def ops(self) -> list[Entry]:
        """Each followed by those in its regions."""
        return [entry for entry in Region(self.entries).walk() if not entry.is_implied]

    @property
    def op_counts(self) -> Counter[str]:
        return Counter(entry.type for entry in self.ops)

    @property
    def release(self) -> Release:
        """(0, 0) for a file of Paddle 1 that does not say."""
        if self.ir == "PIR":
            return PIR_RELEASES[self.version]
        if not self.version:
            return release_by_op_versions(self.op_versions)
        return self.version // 10**6, self.version // 1000 % 1000

    @property
    def version_text(self) -> str:
        major, minor = self.release
        if self.ir == "PIR":
            return f"version {self.version}, as Paddle {major}.{minor} writes"
        if not self.version:
            return f"unversioned, and read as Paddle {f'{major}.{minor}' if major else 1}'s"
        return f"saved by Paddle {major}.{minor}.{self.version % 1000}"


def tensor_type(dtype: DType, dims: Sequence[int]) -> TensorType:
    limits.require_within(len(dims), limits.RANK, "dimensions in one tensor")
    size = shapes.size([dim for dim in dims if dim > 0])
    limits.require_within(size, limits.ELEMENTS, "elements in one tensor")
    # Some of Paddle's ops multiply an open size, so any negative one is open.
    return TensorType(dtype, tuple(max(dim, OPEN) for dim in dims))
