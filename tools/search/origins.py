"""The rows of the ops' tables, from which the search sets out."""

import importlib
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from minigraph.ir.legacy import LegacyOp
from minigraph.testing.tables.classes import Table
from tools.interpreters import ROOT


def table_of(op: LegacyOp) -> type[Table] | None:
    """None for control flow and tensor arrays, whose cases are whole programs."""
    files = (file for file, text in _sources().items() if f'"{op.name}"' in text)
    return next((t for file in files for t in _tables_in(file) if t.tested.op is op), None)


@cache
def _sources() -> dict[Path, str]:
    files = sorted((ROOT / "legacy_tests").rglob("test_*.py"))
    return {file: file.read_text() for file in files}


def _tables_in(file: Path) -> Iterator[type[Table]]:
    module = importlib.import_module(".".join(file.relative_to(ROOT).with_suffix("").parts))
    for value in vars(module).values():
        if isinstance(value, type) and issubclass(value, Table) and hasattr(value, "tested"):
            yield value
