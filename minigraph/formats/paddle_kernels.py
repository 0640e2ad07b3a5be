"""The dtypes of each release's CPU kernels, by legacy op. `make catalogue` rewrites the file."""

import json
from functools import cache
from pathlib import Path

from minigraph.core.dtypes import DType, bool_, float16
from minigraph.ir.common.definition import Definition
from minigraph.ir.common.history import Release

FILE = Path(__file__).with_suffix(".json")
_UNREACHABLE_IN_PADDLE_2 = {("flatten_contiguous_range", bool_), ("reduce_sum", float16)}
"""They are listed, but the op never picks them."""


@cache
def _table() -> dict[str, dict[str, str]]:
    """An op has an entry, such as "3.1", for each release in which its dtypes changed."""
    table: dict[str, dict[str, str]] = json.loads(FILE.read_bytes())
    return table


def has_kernel(op: str, dtype: DType, release: Release) -> bool:
    if release < (3, 0) and (op, dtype) in _UNREACHABLE_IN_PADDLE_2:
        return False
    entries = _table().get(op, {}).items()
    so_far = [names for since, names in entries if tuple(map(int, since.split("."))) <= release]
    return bool(so_far) and dtype.short_name in so_far[-1].split()


def legacy_name(op: Definition) -> str:
    """By which the table knows an op of either IR."""
    forms = (form for form in (op, *op.counterparts) if form.ir == "legacy")
    return next((form.name for form in forms if not getattr(form, "retired", False)), op.name)


def is_absent(op: Definition, dtype: DType, release: Release) -> bool:
    """Whether the release has kernels for the op, but not this one."""
    name = "shape64" if op.name == "pd_op.shape64" else legacy_name(op)
    return name in _table() and not has_kernel(name, dtype, release)


def is_lost(op: Definition, dtype: DType, source: Release, target: Release) -> bool:
    """Whether the source's release has this kernel, and the target lacks it."""
    name = legacy_name(op)
    names = (name, "shape64") if name == "shape" else (name,)  # what Paddle 3 exports instead
    had, has = (any(has_kernel(n, dtype, each) for n in names) for each in (source, target))
    return had and not has
