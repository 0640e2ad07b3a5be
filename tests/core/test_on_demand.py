"""An op is the same whichever modules have been imported before it, and whichever have not."""

import json
import subprocess
import sys

import pytest

from minigraph.ir.common.on_demand import INDEX_FILE, OPS, load_every_op

PREAMBLE = """
import importlib, json, sys
import numpy as np
import minigraph as paddle
from minigraph.ir import legacy, pir
from minigraph.ir.common import on_demand
from minigraph.ir.rules import RULES
"""

IMPORTING = """
def how_it_runs(op):
    others = [each.name for each in (op.grad_op, *op.counterparts) if each]
    return others, op in RULES, bool(op.gradient_rule), op.differentiable, op.is_for_inference

def defined():
    return [*legacy.LegacyOp.registry.so_far.values(), *pir.PirOp.registry.so_far.values()]

at_first = {}
for module in ["minigraph", *sys.argv[1:]]:
    importlib.import_module(module)
    assert not on_demand._has_every_op, module
    at_first = {op: how_it_runs(op) for op in defined()} | at_first
on_demand.load_every_op()
assert [op for op, was in at_first.items() if how_it_runs(op) != was] == []
print(json.dumps({repr(op): [
    [getattr(entry, "what", None) or getattr(entry, "note", None) for entry in op.history],
    [(rule.kind, rule.cause.what) for rule in sorted(op.release_rules, key=lambda r: r.kind)],
] for op in defined()}))
"""


def in_a_new_process(source, *arguments):
    command = [sys.executable, "-c", PREAMBLE + source, *arguments]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout or "null")


def test_an_op_is_whole_with_its_own_module_and_its_rules_keep_their_order():
    load_every_op()
    modules = [name for name in sys.modules if name.startswith(OPS)]  # each after its imports
    index = json.loads(INDEX_FILE.read_bytes())
    on_demand = sorted({name for table in index.values() for name in table.values()})
    usual = in_a_new_process(IMPORTING)
    assert in_a_new_process(IMPORTING, *reversed(on_demand)) == usual
    assert in_a_new_process(IMPORTING, *modules) == usual


def test_a_program_imports_only_the_ops_that_it_uses():
    loaded = in_a_new_process("""
x = paddle.static.data("x", [2])
x.stop_gradient = False
[slope] = paddle.static.gradients((x * x).tile([2]) + paddle.nn.functional.relu(x)[0], x)
program, values = paddle.pir.translate(x.program)
[found] = paddle.static.Executor().run(program, {"x": [1, 2]}, [values[slope]])
assert found.tolist() == [8, 8], found
print(json.dumps(list(sys.modules)))
""")
    assert f"{OPS}.manipulation.tile" in loaded
    assert [name for name in loaded if name.endswith(("ops.nn.rnn", "predictor", "passes"))] == []


@pytest.mark.parametrize(
    "source",
    [
        "from minigraph.ir.exports import EXPORTS; EXPORTS['paddle'].index = {}; paddle.tile",
        "from minigraph.testing import Call; Call('1').differs('Zero-size operands work')",
        "assert legacy.LegacyOp.named('tile').release_rules",
        "assert {'tile', 'static'} < {*dir(paddle)} and not hasattr(paddle, 'tiles')",
    ],
)
def test_what_the_index_does_not_answer_is_looked_for_everywhere(source):
    in_a_new_process(f"{source}; assert on_demand._has_every_op")
