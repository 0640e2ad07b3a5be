"""What outlives a run: parameters, optimizer state, and the count of random draws."""

from collections.abc import Iterable, Iterator, Mapping, MutableMapping
from contextlib import contextmanager
from contextvars import ContextVar

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from minigraph.core import seeding
from minigraph.core.places import Place
from minigraph.core.scoping import bound
from minigraph.kernels.devices import to_host
from minigraph.runtime.ownership import Holdings, Ledger, Owner, lock
from minigraph.tracing import Array


class Scope:
    """Arrays by name. Each stays on the device that last used it."""

    def __init__(self) -> None:
        self.arrays: dict[str, Array] = {}
        """What each name shows. A program reads `arrays_of` its owner."""
        self._ledger: Ledger | None = None
        self._runs = (seeding.current(), 0)

    @classmethod
    def holding(cls, arrays: dict[str, Array], run_count: int) -> "Scope":
        scope = cls()
        scope.arrays, scope._runs = arrays, (seeding.current(), run_count)
        return scope

    def arrays_of(self, owner: Owner) -> MutableMapping[str, Array]:
        return self.arrays if self._ledger is None else Holdings(self.arrays, self._ledger, owner)

    def read(self, owner: Owner, names: Iterable[str]) -> dict[str, Array]:
        """Those that have a value, all from one moment, whatever other threads are storing."""
        with lock:
            is_contested = self._ledger is not None and self._ledger.displaced
            arrays = self.arrays_of(owner) if is_contested else self.arrays
            return {name: arrays[name] for name in names if name in self.arrays}

    def load(self, weights: Mapping[str, Array]) -> Owner:
        """Add a model's weights, and leave every other program its own."""
        with lock:
            self._ledger = self._ledger or Ledger()
            self.arrays_of(owner := Owner(weights)).update(weights)
        return owner

    def keep(
        self, owner: Owner, updates: Mapping[str, Array], moved: Mapping[str, tuple[Array, Array]]
    ) -> None:
        """The end of a run. What it only `moved` to its device must not undo another's update."""
        with lock:
            arrays = self.arrays_of(owner)
            for name, (before, after) in moved.items():
                home = arrays.home(name) if isinstance(arrays, Holdings) else arrays
                if home.get(name) is before:
                    home[name] = after
            arrays.update(updates)

    def var(self, name: str) -> "ScopeEntry":
        """The entry called `name`, which need not hold anything yet."""
        return ScopeEntry(self, name)

    def find_var(self, name: str) -> "ScopeEntry | None":
        return self.var(name) if name in self.arrays else None

    def local_var_names(self) -> list[str]:
        return list(self.arrays)

    @property
    def run_count(self) -> int:
        """How many runs have drawn random numbers here since the last `seed()`."""
        counted_under, count = self._runs
        return count if counted_under is seeding.current() else 0

    def take_run(self) -> int:
        """A number that no other run has, not even one under way in another thread."""
        with lock:
            self._runs = (seeding.current(), (number := self.run_count) + 1)
        return number

    def give_back_run(self, number: int) -> None:
        """After a failure, unless a later number has been taken."""
        with lock:
            if self.run_count == number + 1:
                self._runs = (seeding.current(), number)


class ScopeEntry:
    """Paddle's way in and out of a scope: `np.array(entry.get_tensor())`, and `set`. Both copy."""

    def __init__(self, scope: Scope, name: str) -> None:
        self._arrays = scope.arrays
        self._name = name

    def get_tensor(self) -> "ScopeEntry":
        return self

    def set(self, array: ArrayLike, place: Place | None = None) -> None:
        """Replace the value. It moves to a device when a program there first reads it."""
        copy = np.array(array, order="C")
        with lock:
            self._arrays[self._name] = copy

    def shape(self) -> list[int]:
        return list(self._held().shape)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Array:
        return np.array(to_host(self._held()), dtype=dtype)

    def _held(self) -> Array:
        if self._name not in self._arrays:
            raise ValueError(f"{self._name!r} has no value in this scope yet")
        return self._arrays[self._name]


_process_scope = Scope()
_scope = ContextVar("scope", default=_process_scope)


def global_scope() -> Scope:
    return _scope.get()


def require_scope(scope: object) -> Scope:
    if not isinstance(scope, Scope):
        raise TypeError(f"expected a Scope, but got {type(scope).__name__}")
    return scope


@contextmanager
def scope_guard(scope: Scope) -> Iterator[None]:
    """Make `scope` the one that `global_scope()` returns and executors use."""
    with bound(_scope, require_scope(scope)):
        yield
