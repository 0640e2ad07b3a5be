"""What a graph file says, in one form for both formats, before any op is looked up."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from minigraph.core import shapes
from minigraph.core.dtypes import DType
from minigraph.core.types import OPEN, TensorType
from minigraph.formats import limits
from minigraph.ir.common.storage import Release

Key = str | int
"""A legacy variable's name, or a PIR value's number."""

PIR_RELEASES: dict[int, Release] = {1: (3, 0), 2: (3, 1), 3: (3, 2), 4: (3, 3)}
"""The release of Paddle that writes each version of the JSON format."""
LEGACY_RELEASE = (2, 6)


class Reference(NamedTuple):
    """An attribute that names a variable."""

    key: Key


class Unreadable(NamedTuple):
    """An attribute or a variable of a kind that minigraph does not have."""

    kind: str


class Declaration(NamedTuple):
    type: TensorType | list[TensorType] | Unreadable
    stop_gradient: bool = False


@dataclass
class Entry:
    """One op. A PIR op's slots are numbered, and an absent operand's is empty."""

    type: str
    inputs: dict[Any, list[Key]]
    outputs: dict[Any, list[Key]]
    attributes: dict[str, Any]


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
    nested: list[Entry] = field(default_factory=list)
    """The ops in loops and branches."""
    op_versions: dict[str, int] = field(default_factory=dict)

    @property
    def op_counts(self) -> Counter[str]:
        return Counter(entry.type for entry in self.entries + self.nested)

    @property
    def release(self) -> Release:
        """(0, 0) where an old file does not say."""
        if self.ir == "PIR":
            return PIR_RELEASES[self.version]
        return self.version // 10**6, self.version // 1000 % 1000

    @property
    def version_text(self) -> str:
        major, minor = self.release
        if self.ir == "PIR":
            return f"version {self.version}, as Paddle {major}.{minor} writes"
        return f"saved by Paddle {major}.{minor}.{self.version % 1000}" if major else "unversioned"


def tensor_type(dtype: DType, dims: Sequence[int]) -> TensorType:
    limits.require_within(len(dims), limits.RANK, "dimensions in one tensor")
    size = shapes.size([dim for dim in dims if dim > 0])
    limits.require_within(size, limits.ELEMENTS, "elements in one tensor")
    # Some of Paddle's ops multiply an open size, so any negative one is open.
    return TensorType(dtype, tuple(max(dim, OPEN) for dim in dims))
