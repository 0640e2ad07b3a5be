"""The commands with ONNX and an engine."""

import sys
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest
from saved import NEW, OLD, assert_as_in_paddle, command, refusal, report, save

import minigraph as paddle
from minigraph.ir.onnx_rules import ONNX_RULES
from minigraph.offload import OnnxRuntime
from minigraph.ops.nn.activation import leaky_relu_op

pytestmark = pytest.mark.pir


@pytest.fixture
def slope_is_lost(monkeypatch):
    wrong = ONNX_RULES[leaky_relu_op]._replace(build=lambda onnx, op: onnx("Relu", op.x))
    monkeypatch.setitem(ONNX_RULES, leaky_relu_op, wrong)


def exportable(path="m.json"):
    def net(x, gain):
        y = paddle.nn.functional.leaky_relu(x * gain, 0.25)
        return [paddle.tanh(paddle.exp(y) - 2), (y + x).mean(1)]

    return save(path, net, **{"图/x": ([-1, -1],), "gain": ([-1, 1],)})


@pytest.mark.parametrize("source", ["m.json", "m.pdmodel"])
def test_an_export_keeps_its_interface_and_its_open_sizes(source):
    found = report("convert", exportable(source), "-o out/m.onnx")
    assert (found["verified"], found["written"]) == (True, ["out/m.onnx"])
    onnx.checker.check_model("out/m.onnx", full_check=True)
    session, facts = onnxruntime.InferenceSession("out/m.onnx"), report("inspect", source)
    for side, ends in (("inputs", session.get_inputs()), ("outputs", session.get_outputs())):
        assert [end.name for end in ends] == [end["name"] for end in facts[side]]
    x = np.full((5, 3), -2, "float32")
    assert session.run(None, {"图/x": x, "gain": -x[:, :1]})[1].tolist() == [-3] * 5
    assert "it exists; --force" in refusal("convert", source, "-o out/m.onnx")


def test_a_wrong_export_is_named_by_its_op_and_not_written(slope_is_lost):
    [problem] = report("convert", exportable(), "-o m.onnx", status=1)["problems"]
    assert problem.startswith("pd_op.leaky_relu (op ")
    assert not Path("m.onnx").exists()
    assert "NOT VERIFIED" in command("convert m.json -o m.onnx --no-verify").stdout


@pytest.mark.parametrize("source", [OLD, NEW])
def test_run_offloads_what_it_can_and_says_what_not(source):
    how = "--engine onnxruntime --optimize --deny pool2d"
    found = report("run", source, how, "--feed in.npz --out out.npz")
    assert found["engine"]["subgraphs"] == 3
    assert [miss["op"] for miss in found["engine"]["left_behind"]] == ["pd_op.pool2d"] * 2
    with np.load("out.npz") as outputs:
        assert_as_in_paddle(outputs.values())
    assert "it is on the deny list" in command("run old --engine onnxruntime --deny softmax").stdout


RANGES = " ".join(
    f"--{end}-shape picture={n},2,6,6 --{end}-shape gain={n},1"
    for end, n in (("min", 1), ("opt", 3), ("max", 4))
)


def test_a_range_gives_the_generated_input_its_shape():
    assert report("run old --engine onnxruntime", RANGES)["inputs"][0]["shape"] == [3, 2, 6, 6]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("convert old -o m.onnx --target 3.0", "must be onnx"),
        (f"run old --engine onnxruntime {RANGES} --feed in.npz", "outside the range"),
        ("run old --engine onnxruntime --min-shape gain=1,1", "must name the same inputs"),
        ("run old --deny relu", "need --engine"),
        ("diff old", "either a second model or --engine"),
        ("diff old new --engine onnxruntime", "either a second model or --engine"),
        ("diff old --engine onnxruntime --grad", "cannot go with --engine"),
        ("diff old --engine onnxruntime --min-subgraph-size 99", "the engine takes no op"),
    ],
)
def test_refusals(arguments, message):
    assert message in refusal(arguments)


def test_an_op_without_a_rule_is_refused_by_name():
    source = save("m.json", lambda x: x.cumprod(0), x=([3],))
    assert "pd_op.cumprod: it has no ONNX rule" in refusal("convert", source, "-o m.onnx")


def test_without_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "onnx", None)
    assert "extra 'onnx'" in refusal("convert old -o m.onnx")


def test_diff_finds_nothing_within_the_limit_and_rounding_beyond_it():
    assert report("diff old --engine onnxruntime")["compared"] > 15
    assert not report("diff old --engine onnxruntime --atol 0", status=1)["same"]


def test_diff_names_the_op_whose_rule_is_wrong(slope_is_lost):
    first = report("diff old --engine onnxruntime", status=1)["first_difference"]
    assert (first["op"], first["location"]) == ("leaky_relu", f"op 4 of {OLD}")


def test_diff_narrows_a_fault_that_shows_only_where_ops_are_fused(monkeypatch):
    compile = OnnxRuntime.compile

    def fusing_wrongly(self, model, ranges):
        """An Exp goes wrong if nothing else wants its input."""
        outputs = {end.name for end in model.graph.output}
        for node in model.graph.node:
            if node.op_type == "Exp" and node.input[0] not in outputs:
                node.op_type = "Abs"
        return compile(self, model, ranges)

    monkeypatch.setattr(OnnxRuntime, "compile", fusing_wrongly)
    found = report("diff", exportable(), "--engine onnxruntime", status=1)
    assert found["first_difference"]["op"] == "pd_op.exp"
    assert "only where the engine fuses" in found["notes"][0]


def test_the_root_of_a_tiny_sigmoid_survives_export():
    def net(x):
        return [paddle.sqrt(paddle.nn.functional.sigmoid(x) * 2)]

    report("convert", save("m.json", net, x=([-1],)), "-o m.onnx")
    x = np.float32([-30, -16, 0])
    [out] = onnxruntime.InferenceSession("m.onnx").run(None, {"x": x})
    np.testing.assert_allclose(out, np.sqrt(2 / (1 + np.exp(-x))), rtol=1e-5)


def chaotic(x):
    y = paddle.tanh(x)
    for _ in range(12):
        y = paddle.sin(y * 9)
    return paddle.nn.functional.leaky_relu(y, 0.25)


def test_a_model_that_magnifies_rounding_is_exported_if_each_op_is_right():
    [warning] = report("convert", save("m.json", chaotic, x=([64],)), "-o m.onnx")["warnings"]
    assert "each op agrees by itself" in warning


def test_magnified_rounding_hides_no_wrong_rule(slope_is_lost):
    found = report("convert", save("m.json", chaotic, x=([64],)), "-o m.onnx", status=1)
    assert found["problems"][0].startswith("pd_op.leaky_relu (op ")


def test_the_runtime_s_own_error_is_not_taken_for_rounding():
    def net(x):
        shares = paddle.nn.functional.sigmoid(0.3 * x - 17)
        return shares / shares.sum()

    assert report("convert", save("m.json", net, x=([64],)), "-o m.onnx", status=1)["problems"]
