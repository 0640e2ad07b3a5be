"""Importing an op's module when the op, its API function or its method is first asked for.

`make generated` writes the index of which module has what. It only saves time: whatever it does
not list is looked for in every module.
"""

import importlib
import json
import pkgutil
import sys
from collections.abc import Iterator, Mapping, MutableMapping
from contextvars import ContextVar
from pathlib import Path
from types import FrameType
from typing import TypeVar

from minigraph.core.scoping import bound, collector_paused

K = TypeVar("K")
V = TypeVar("V")

OPS = "minigraph.ops"
INDEX_FILE = Path(__file__).parents[2] / "ops/index.json"
_INDEX: dict[str, dict[str, str]] = json.loads(INDEX_FILE.read_bytes())
"""For each table's title, the module that adds each name."""

_is_loading = ContextVar("is_loading", default=False)
_has_every_op = False


def load_every_op() -> None:
    global _has_every_op
    if _has_every_op or _is_loading.get():
        return
    with bound(_is_loading, True), collector_paused():
        found = pkgutil.walk_packages([str(INDEX_FILE.parent)], f"{OPS}.")
        # The predictor's rules come last, as they hang on ops of every family.
        for name in sorted((each.name for each in found), key=lambda name: ".predictor" in name):
            importlib.import_module(name)
    _has_every_op = True


class Table(MutableMapping[K, V]):
    """What the modules of ops add to. Reading it imports those that the answer depends on."""

    def __init__(self, title: str) -> None:
        self.title = title
        self.so_far: dict[K, V] = {}
        self.modules: dict[K, str] = {}
        """The module that was being imported when each key was added."""
        self.index: Mapping[object, str] = dict(_INDEX.get(title, {}).items())

    def __getitem__(self, key: K) -> V:
        if not _has_every_op:
            if key in self.index:  # even if it is there: another thread may be amid its module
                importlib.import_module(self.index[key])
            if key not in self.so_far:
                load_every_op()
        return self.so_far[key]

    def __setitem__(self, key: K, value: V) -> None:
        self.so_far[key], self.modules[key] = value, _module_being_imported()

    def __delitem__(self, key: K) -> None:
        del self.so_far[key]

    def __iter__(self) -> Iterator[K]:
        load_every_op()
        return iter(self.so_far)

    def __len__(self) -> int:
        load_every_op()
        return len(self.so_far)

    def __or__(self, other: Mapping[K, V]) -> dict[K, V]:
        return {**self, **other}


def _module_being_imported() -> str:
    frame: FrameType | None = sys._getframe()
    while frame and frame.f_code.co_name != "<module>":
        frame = frame.f_back
    return str(frame and frame.f_globals.get("__name__"))
