"""What would have crossed between host and device."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

from minigraph.core.scoping import bound
from minigraph.core.types import Shape


@dataclass
class Traffic:
    uploads: list[Shape] = field(default_factory=list)
    downloads: list[Shape] = field(default_factory=list)
    copies: list[int] = field(default_factory=list)
    """The bytes of each memcpy on the device."""
    syncs: int = 0
    """How often the host waited for one number, by `item`, `bool` or the like."""
    launches: list[str] = field(default_factory=list)
    """The raw kernels that ran."""
    graphs: int = 0
    """How many CUDA graphs were launched."""


_recorded: ContextVar[Traffic | None] = ContextVar("recorded_traffic", default=None)


def current() -> Traffic:
    """Where to note an event: outside `recording`, in a record that nobody keeps."""
    return _recorded.get() or Traffic()


@contextmanager
def recording() -> Iterator[Traffic]:
    """The traffic of this thread, within the block."""
    traffic = Traffic()
    with bound(_recorded, traffic):
        yield traffic
