"""`make test` also demands that their results make every op complete."""

import re
from pathlib import Path

import pytest

from minigraph.ir.legacy import LegacyOp
from minigraph.ir.pir import PirOp
from minigraph.migration.inventory import Port, forward_ops

ROOT = Path(__file__).parents[1]


def source_of(folder):
    return "".join(path.read_text("utf-8") for path in (ROOT / folder).rglob("test_*.py"))


def test_every_legacy_op_has_an_op_test():
    source = source_of("legacy_tests")
    assert [op.name for op in forward_ops(LegacyOp) if f'"{op.name}"' not in source] == []


def test_every_pir_op_stands_for_a_legacy_one_or_has_a_test_of_its_own():
    counterparts = {pir for op in forward_ops(LegacyOp) for pir in Port(op).pir_ops}
    named = set(re.findall(r"\b(?:pd_op|builtin|cf)\.\w+", source_of("pir_tests")))
    named |= {f"pd_op.{name}" for name in re.findall(r"_C_ops\.(\w+)", source_of("legacy_tests"))}
    assert [op.name for op in set(forward_ops(PirOp)) - counterparts if op.name not in named] == []


@pytest.mark.parametrize("op", forward_ops(LegacyOp), ids=lambda op: op.name)
def test_a_port_is_whole(op):
    assert Port(op).lacks == []
