"""Importing the modules that define ops outside minigraph."""

import importlib
import os
import sys
from collections.abc import Iterable
from importlib.metadata import entry_points

ENTRY_POINTS = "minigraph.ops"


def import_installed() -> None:
    """Those that installed packages name in their entry points."""
    for entry in sorted(entry_points(group=ENTRY_POINTS), key=lambda entry: entry.name):
        _import(entry.module, f", which the entry point {entry.name!r} of {ENTRY_POINTS} names")


def import_named(modules: Iterable[str]) -> None:
    """The current folder counts, as it does for `python -m`."""
    for module in modules:
        if os.getcwd() not in sys.path:
            sys.path.insert(0, os.getcwd())
        _import(module)


def _import(module: str, why: str = "") -> None:
    try:
        importlib.import_module(module)
    except Exception as error:
        raise ValueError(f"cannot import {module}{why}: {error!r}") from None
