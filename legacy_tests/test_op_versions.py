"""An op's slots and attributes change only with a checkpoint."""

import re
from pathlib import Path

import pytest

from minigraph.extend import NewAttr, NewInput, Tensor, legacy_op
from minigraph.ir.common.on_demand import Table
from minigraph.ir.legacy import LegacyOp
from minigraph.migration.inventory import forward_ops, signature_text

LINES = Path(__file__).with_name("op_schemas.txt").read_text("utf-8").splitlines()
IN_PADDLE = {
    2: "fill_constant conv2d_transpose",
    1: "conv2d depthwise_conv2d elementwise_add elementwise_div matmul leaky_relu",
    0: "mul matmul_v2 flatten2 reshape2 squeeze2 unsqueeze2 batch_norm relu sigmoid tanh swish "
    "dropout mean reduce_mean elementwise_max fused_conv2d_add_act",
}


def complaint(op, lines):
    now = signature_text(op)
    recorded = {
        int(version): text
        for version, _, text in (line.partition(" ") for line in lines)
        if text.startswith(f"{op.name}(")
    }
    if recorded.get(op.version, now) != now:
        return f"{op.name} has changed, so it needs a checkpoint. It was {recorded[op.version]}"
    for version, text in recorded.items():
        steps = [step for checkpoint in op.checkpoints[version:] for step in checkpoint.steps]
        explained = {getattr(step, "name", None) for step in steps}
        if changed := {part.split("=")[0] for part in parts(text) ^ parts(now)} - explained:
            return f"no checkpoint of {op.name} after version {version} has {sorted(changed)}"
    return None if op.version in recorded else f"run `make generated` to add: {op.version} {now}"


def parts(text):
    return set(re.findall(r"[\w@]+(?:=(?:\[.*?\]|[^,)}]+))?", text))


@pytest.mark.parametrize("op", forward_ops(LegacyOp), ids=lambda op: op.name)
def test_the_op_is_as_recorded(op):
    assert complaint(op, LINES) is None


@pytest.mark.parametrize("version", IN_PADDLE)
def test_the_numbers_are_paddle_s(version):
    assert {LegacyOp.named(name).version for name in IN_PADDLE[version].split()} == {version}


def test_a_change_is_caught_until_a_checkpoint_explains_it(monkeypatch):
    monkeypatch.setattr(LegacyOp, "registry", Table("mine"))

    @legacy_op("mine")
    def op(X: Tensor, Y: Tensor | None = None, *, slope: float = 2.0):
        return X

    lines = ["0 mine(X) -> Out"]
    assert "needs a checkpoint" in complaint(op, lines)
    op.checkpoint("a slope", NewAttr("slope", 1.0))
    assert "after version 0 has ['Y']" in complaint(op, lines)
    op.checkpoint("a second input", NewInput("Y"))
    lines.append(complaint(op, lines).removeprefix("run `make generated` to add: "))
    assert complaint(op, lines) is None
