"""The dtypes of each release's CPU kernels, by legacy op. `make catalogue` rewrites the file."""

import json
from functools import cache
from pathlib import Path

from minigraph.core.dtypes import DType
from minigraph.ir.common.history import Release

FILE = Path(__file__).with_suffix(".json")


@cache
def _table() -> dict[str, dict[str, str]]:
    """An op has an entry, such as "3.1", for each release in which its dtypes changed."""
    table: dict[str, dict[str, str]] = json.loads(FILE.read_bytes())
    return table


def has_kernel(op: str, dtype: DType, release: Release) -> bool:
    entries = _table().get(op, {}).items()
    so_far = [names for since, names in entries if tuple(map(int, since.split("."))) <= release]
    return bool(so_far) and dtype.short_name in so_far[-1].split()
