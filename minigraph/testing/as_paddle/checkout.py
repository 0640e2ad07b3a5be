"""What a test file takes from the checkout that it lies in."""

import re
from functools import cache
from pathlib import Path

from minigraph.ir import legacy, pir
from minigraph.ir.context import IR


def import_paths(file: Path) -> list[Path]:
    """Its folder; and as in Paddle's build, the harness's and those that tests share."""
    if not (harness := _harness(file.parent)):
        return [file.parent]
    tests = harness.parents[1]
    shared = tests, tests / "deprecated/legacy_test", tests / "rnn"
    return list(dict.fromkeys([file.parent, harness.parent, *shared]))


def default_ir(file: Path) -> IR:
    """Paddle's default at that revision. It became PIR when the harness took up `OldIrGuard`."""
    if "deprecated" in file.parent.parts[-2:]:
        return legacy.Program
    if harness := _harness(file.parent):
        return pir.Program if b"OldIrGuard" in _source(harness) else legacy.Program
    is_old = any(
        name in _source(file) for name in (b"test_with_pir_api", b"eager_op_test", b"fluid")
    )
    return legacy.Program if is_old else pir.Program


@cache
def runs_pir(file: Path) -> bool:
    asks_for_it = re.search(rb"\bIrGuard|test_with_pir_api", _source(file))
    return bool(asks_for_it) or default_ir(file) is pir.Program


@cache
def _harness(folder: Path) -> Path | None:
    nearby = [folder, *(above / "legacy_test" for above in folder.parents[:3])]
    candidates = (place / name for place in nearby for name in ("op_test.py", "eager_op_test.py"))
    return next(filter(Path.is_file, candidates), None)


_source = cache(Path.read_bytes)
