"""Every value of a run, in the memory of a few."""

from collections.abc import Callable, Container, Iterator, Mapping
from typing import Generic, TypeVar

from minigraph.core.types import HostArray

K = TypeVar("K")
S = TypeVar("S")

BYTES = 48 * 2**20
"""What a window holds, unless that is less than three of its largest array."""
_SMALL = 1024


class Window(Mapping[K, HostArray], Generic[K, S]):
    """Holds the latest arrays of a run, and a summary of each that it has let go.

    One that has gone is computed again. To read all in the order of the run takes one more run.
    """

    def __init__(
        self,
        run: Callable[[], Iterator[tuple[K, HostArray]]],
        lasting: Container[K],
        summarise: Callable[[HostArray], S],
    ) -> None:
        """`run` gives the same arrays in the same order each time. Those of `lasting` stay."""
        self._run, self._lasting, self._summarise = run, lasting, summarise
        self._kept: dict[K, HostArray] = {}
        self._recent: dict[K, HostArray] = {}
        self._summaries: dict[K, S] = {}
        self._room, self._held = BYTES, 0
        self._positions: dict[K, int] = {}
        self.shapes: dict[K, tuple[int, ...]] = {}
        for position, (key, array) in enumerate(run()):
            self._positions[key], self.shapes[key] = position, array.shape
            self._admit(key, array)
        self._rerun: Iterator[tuple[K, HostArray]] = iter(())
        self._reached = len(self._positions)

    def holds(self, key: K) -> bool:
        return key in self._kept or key in self._recent

    def summary(self, key: K) -> S:
        if key not in self._summaries:
            self._summaries[key] = self._summarise(self[key])
        return self._summaries[key]

    def __getitem__(self, key: K) -> HostArray:
        if not self.holds(key) and self._positions[key] <= self._reached:
            self._rerun = self._run()
        while not self.holds(key):
            made, array = next(self._rerun)
            self._reached = self._positions[made]
            self._admit(made, array)
        return self._kept[key] if key in self._kept else self._recent[key]

    def __contains__(self, key: object) -> bool:
        return key in self._positions

    def __iter__(self) -> Iterator[K]:
        return iter(self._positions)

    def __len__(self) -> int:
        return len(self._positions)

    def _admit(self, key: K, array: HostArray) -> None:
        if key in self._lasting or array.nbytes <= _SMALL:
            # A small view would keep all of its base.
            self._kept[key] = array if array.nbytes > _SMALL else array.copy()
            return
        self._held += array.nbytes * (self._recent.pop(key, None) is None)
        self._recent[key], self._room = array, max(self._room, 3 * array.nbytes)
        while self._held > self._room:
            self.summary(oldest := next(iter(self._recent)))
            self._held -= self._recent.pop(oldest).nbytes
