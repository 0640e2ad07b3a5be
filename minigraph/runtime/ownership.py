"""Keeping apart the weights of models that share a scope and a parameter's name.

A name shows what was last loaded or written under it, as in Paddle. The value that this displaces
is kept for the programs that it belongs to, for as long as any of them lives.
"""

import threading
from collections.abc import Iterable, Iterator, MutableMapping
from weakref import WeakKeyDictionary, ref

from minigraph.tracing import Array

lock = threading.RLock()
"""For every change of a scope, none of which takes long."""


class Owner:
    """One loading of a model, which its program shares with its clones and translations."""

    def __init__(self, names: Iterable[str] = ()) -> None:
        self.names = frozenset(names)


BUILT = Owner()
"""Stands for all programs that were not loaded. They share by name, as startup and main must."""


class Ledger:
    def __init__(self) -> None:
        self.holders: dict[str, ref[Owner]] = {}
        """Whose value each name shows, if not that of `BUILT`."""
        self.displaced = WeakKeyDictionary[Owner, dict[str, Array]]()


class Holdings(MutableMapping[str, Array]):
    """A scope's arrays as one owner's programs see them."""

    def __init__(self, shown: dict[str, Array], ledger: Ledger, owner: Owner) -> None:
        self._shown, self._ledger, self._owner = shown, ledger, owner

    def _owner_of(self, name: str) -> Owner:
        """What is added to a loaded program, such as an optimizer's state, is built."""
        return self._owner if name in self._owner.names else BUILT

    def home(self, name: str) -> dict[str, Array]:
        displaced = self._ledger.displaced.get(self._owner_of(name), {})
        return displaced if name in displaced else self._shown

    def __getitem__(self, name: str) -> Array:
        with lock:
            return self.home(name)[name]

    def __setitem__(self, name: str, array: Array) -> None:
        owner, holders, displaced = (
            self._owner_of(name),
            self._ledger.holders,
            self._ledger.displaced,
        )
        with lock:
            holder = holders[name]() if name in holders else BUILT
            if holder is not owner:
                if holder is not None and name in self._shown:
                    displaced.setdefault(holder, {})[name] = self._shown[name]
                displaced.get(owner, {}).pop(name, None)
                holders[name] = ref(owner)
            self._shown[name] = array

    def __delitem__(self, name: str) -> None:
        with lock:
            del self.home(name)[name]

    def __iter__(self) -> Iterator[str]:
        return iter(list(self._shown))

    def __len__(self) -> int:
        return len(self._shown)
