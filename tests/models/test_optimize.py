"""`minigraph optimize` and `run --optimize`."""

from pathlib import Path

import numpy as np
import pytest
from saved import NEW, OLD, assert_as_in_paddle, command, outputs_of, refusal, report

from minigraph import passes
from minigraph.kernels.nn.fused_convolution import conv2d_add_act

pytestmark = pytest.mark.pir


@pytest.mark.parametrize("source", [OLD, NEW])
@pytest.mark.parametrize("out", ["out/net.json", "out/net.pdmodel"])
@pytest.mark.parametrize("fused", ["", "--keep-fused"])
def test_the_result_is_smaller_and_gives_paddle_s_outputs(source, out, fused):
    found = report("optimize", source, "-o", out, fused)
    before, after = (" ".join(ops) for ops in found["ops"].values())
    assert "batch_norm" in before
    assert "batch_norm" not in after
    assert sum(found["ops"]["after"].values()) < sum(found["ops"]["before"].values())
    assert ("fused_conv2d_add_act" in after) == bool(fused)
    assert sum(bool(each["skipped"]) for each in found["passes"]) == (0 if fused else 3)
    assert found["verified"]
    assert found["largest_error"] < 1e-6
    assert found["ops"]["after"] == report("inspect", out)["ops"]
    assert_as_in_paddle(outputs_of(out).values())


def test_it_prints_counts_times_and_why_a_pass_did_nothing():
    words = " ".join(command("optimize old -o out/net.pdmodel").stdout.split())
    for part in ("conv_bn_fuse_pass 1", "--keep-fused", "batch_norm 1 0", "ms before,"):
        assert part in words


def test_only_the_named_passes_run():
    found = report("optimize old -o out/net.pdmodel --pass trt_reshape2_matmul_fuse_pass")
    assert [each["name"] for each in found["passes"]] == ["reshape2_matmul_fuse_pass"]
    assert "batch_norm" in found["ops"]["after"]
    assert "did you mean 'conv_bn_fuse_pass'" in refusal(
        "optimize old -o o.json --pass conv_bn_fuse"
    )


def test_a_wrong_pass_is_named_by_its_op_and_nothing_is_written(scratch_registry):
    @passes.register("forgets_the_slope", roots=["pd_op.leaky_relu"])
    def _(op, rewriter):
        rewriter.replace(op, {op.result(0): rewriter.build("pd_op.relu", op.operand_source(0))})

    [problem] = report("optimize old -o out/net.json", status=1)["problems"]
    assert problem.startswith("leaky_relu (op ")
    assert not Path("out").exists()
    unchecked = command("optimize old -o out/net.json --no-verify")
    assert "NOT VERIFIED" in unchecked.stdout


def test_its_source_is_never_replaced():
    assert "is also an input" in refusal("optimize old --force -o", OLD)


def test_run_applies_every_pass_in_memory(monkeypatch):
    calls, compute = [], conv2d_add_act.compute
    monkeypatch.setattr(conv2d_add_act, "compute", lambda *a: calls.append(a) or compute(*a))
    report("run new --optimize --feed in.npz --out out.npz --place cpu")
    assert len(calls) == 1
    with np.load("out.npz") as outputs:
        assert_as_in_paddle(outputs.values())
