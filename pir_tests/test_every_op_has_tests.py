"""`make test` also demands that their results make every op complete."""

import importlib
import re
from pathlib import Path

import pytest

from minigraph.ir.legacy import LegacyOp
from minigraph.ir.pir import PirOp
from minigraph.migration.inventory import Port, forward_ops

ROOT = Path(__file__).parents[1]
FILES = sorted(path.relative_to(ROOT) for path in ROOT.glob("legacy_tests/*/test_*.py"))


def classes_for(op):
    modules = [importlib.import_module(".".join(path.with_suffix("").parts)) for path in FILES]
    members = (member for module in modules for member in vars(module).values())
    return [member for member in members if getattr(member, "op_type", None) == op.name]


@pytest.mark.parametrize("op", forward_ops(LegacyOp), ids=lambda op: op.name)
def test_an_op_is_ported_and_tested_and_so_is_its_onnx_rule(op):
    classes = classes_for(op)
    assert (Port(op).lacks, bool(classes)) == ([], True)
    assert any(hasattr(cls, "test_onnx") for cls in classes) == Port(op).has_onnx_rule


def test_every_pir_op_stands_for_a_legacy_one_or_has_a_test_of_its_own():
    counterparts = {pir for op in forward_ops(LegacyOp) for pir in op.counterparts}
    source = "".join(path.read_text("utf-8") for path in ROOT.glob("*_tests/**/test_*.py"))
    named = set(re.findall(r"\b(?:pd_op|builtin|cf)\.\w+", source))
    named |= {f"pd_op.{name}" for name in re.findall(r"_C_ops\.(\w+)", source)}
    assert [op.name for op in set(forward_ops(PirOp)) - counterparts if op.name not in named] == []
