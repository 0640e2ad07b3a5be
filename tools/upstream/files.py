"""Which of a checkout's test files are for ops that minigraph has."""

import re
from pathlib import Path

import minigraph
from minigraph.ir.legacy import LegacyOp
from minigraph.ir.pir import PirOp

_FOLDERS = (
    "test/legacy_test",
    "test/deprecated/legacy_test",
    "python/paddle/fluid/tests/unittests",
)
_FAMILIES = ("compare", "logical", "math_op_patch_pir")
"""Files that compute their op's name, or call operators alone."""


def files_of_tests(checkout: Path) -> list[Path]:
    return [file for folder in _FOLDERS for file in sorted((checkout / folder).glob("test_*.py"))]


def files_for_our_ops(checkout: Path) -> list[Path]:
    """Those that set `op_type` to one, or are named after one."""
    names = {*LegacyOp.registry, *(name.removeprefix("pd_op.") for name in PirOp.registry)}
    names |= {*_FAMILIES, *minigraph.nn.functional.__all__}

    def is_ours(file: Path) -> bool:
        subject = re.sub(r"^test_|(_op)?(_deprecated)?$", "", file.stem)
        types = re.findall(rb"""\bop_type\s*=\s*["'](\w+)""", file.read_bytes())
        if types:
            return any(name.decode() in LegacyOp.registry for name in types) or subject in _FAMILIES
        return subject in names and ("_op" in file.stem)

    return list(filter(is_ours, files_of_tests(checkout)))
