"""What outlives a run: parameters, optimizer state, and the count of random draws."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from minigraph.core import seeding
from minigraph.core.places import Place
from minigraph.core.scoping import bound
from minigraph.kernels.devices import to_host
from minigraph.kernels.tracing import Array


class Scope:
    """Arrays by name. Each stays on the device that last used it."""

    def __init__(self) -> None:
        self.arrays: dict[str, Array] = {}
        self._runs = (seeding.current(), 0)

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

    @run_count.setter
    def run_count(self, count: int) -> None:
        self._runs = (seeding.current(), count)


class ScopeEntry:
    """Paddle's way in and out of a scope: `np.array(entry.get_tensor())`, and `set`. Both copy."""

    def __init__(self, scope: Scope, name: str) -> None:
        self._arrays = scope.arrays
        self._name = name

    def get_tensor(self) -> "ScopeEntry":
        return self

    def set(self, array: ArrayLike, place: Place | None = None) -> None:
        """Replace the value. It moves to a device when a program there first reads it."""
        self._arrays[self._name] = np.array(array, order="C")

    def shape(self) -> list[int]:
        return list(self._held().shape)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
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
