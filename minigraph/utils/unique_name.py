"""Names for parameters. Programs share a scope, so these are unique in the whole process."""

import threading
from collections import Counter
from contextlib import AbstractContextManager
from contextvars import ContextVar

from minigraph.core.scoping import bound
from minigraph.ir.common.transaction import on_failure

__all__ = ["generate", "guard"]


class _Generator:
    def __init__(self, prefix: str = "") -> None:
        self._prefix = prefix
        self._counts: Counter[str] = Counter()
        self._lock = threading.Lock()

    def next(self, key: str) -> str:
        with self._lock:
            number = self._counts[key]
            self._counts[key] += 1
        on_failure(self._give_back, key, number)
        return f"{self._prefix}{key}_{number}"

    def _give_back(self, key: str, number: int) -> None:
        with self._lock:
            if self._counts[key] == number + 1:  # or else another thread has taken the next one
                self._counts[key] = number


_process_generator = _Generator()
_generator = ContextVar("unique_name", default=_process_generator)


def generate(key: str) -> str:
    """The key and a number: fc_0 for "fc", then fc_1."""
    return _generator.get().next(key)


def guard(new_generator: str | None = None) -> AbstractContextManager[None]:
    """Count from 0 again, so that a model built twice has the same parameters. Takes a prefix."""
    return bound(_generator, _Generator(new_generator or ""))
