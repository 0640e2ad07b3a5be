"""An engine scan fails unless it has earned its pass, and fills the dashboard's column."""

from pathlib import Path

import pytest

from minigraph.ir.onnx_rules import ONNX_RULES
from minigraph.migration.dashboard.board import Board
from minigraph.migration.dashboard.page import page
from minigraph.migration.results_file import read_run
from minigraph.ops.nn.activation import leaky_relu_op

pytestmark = pytest.mark.pir

SCAN = """
from minigraph.testing import *

class TestMine(EngineAutoScanTest):
    def sample_program_configs(self):
        for alpha in (0.5, 2.0):
            ops = [OpConfig("leaky_relu", {{"X": ["x"]}}, {{"Out": ["y"]}}, alpha=alpha)]
            x = TensorConfig(data_gen=lambda: np.float32({x}))
            yield ProgramConfig(ops, {{}}, {{"x": x}}, ["y"])

    def test(self):
        {setup}
        self.run_test()
"""


@pytest.fixture
def scan(project):
    def scan(x=(-1, 1), setup="pass", place="cpu"):
        options = f"--place={place}", "--migration-results=r.json", "-Wdefault"
        return project(SCAN.format(x=x, setup=setup), *options)

    return scan


def column(*ops):
    board = Board([read_run(Path("r.json"))])
    words = {row.op.name: row.engines["onnxruntime:cpu"].word for row in board.rows}
    return [words[op] for op in ops]


def test_only_what_was_scanned_is_verified(scan):
    scan().assert_outcomes(passed=1, warnings=0)
    assert column("leaky_relu", "relu", "yolo_box") == ["verified", "not run", "no ONNX rule"]
    assert "8 taken, 0 declined" in page(Board([read_run(Path("r.json"))]), None)


def test_the_stand_in_verifies_nothing(scan):
    scan(place="standin").assert_outcomes(passed=1)
    assert column("leaky_relu") == ["not run"]


def test_a_wrong_rule_diverges_and_its_reproducer_fails_too(scan, project, monkeypatch):
    wrong = ONNX_RULES[leaky_relu_op]._replace(build=lambda onnx, op: onnx("Relu", op.x))
    monkeypatch.setitem(ONNX_RULES, leaky_relu_op, wrong)
    scan().assert_outcomes(failed=1)
    assert column("leaky_relu") == ["diverging"]
    [failure] = read_run(Path("r.json")).other_failures
    result = project(failure.message.partition("as a test:\n")[2], "--place=cpu")
    result.stdout.fnmatch_lines(["*y has changed*", "*1 failed*"])


@pytest.mark.parametrize(
    ("setup", "message"),
    [
        ("self.engine_param.min_subgraph_size = 2", "there are (0, 3) engine and other ops"),
        (
            "self.engine_param.min_subgraph_size = 2; self.expected_counts = lambda *_: (0, 3)",
            "no program was offloaded",
        ),
        ("self.open_axes = lambda _: {'typo': [0]}", "'typo' is not an input"),
        ("self.is_program_valid = lambda _: False", "no program was checked"),
        (
            "self.add_skip_case(lambda *_: 1, IgnoreReasons.TRT_NOT_SUPPORT, 'x')",
            "no program was c",
        ),
        (
            "self.dynamic_shape.min_input_shape = {'x': [1]}; self.create_inference_config()",
            "must name the same inputs",
        ),
    ],
)
def test_an_unsound_scan_fails(scan, setup, message):
    scan(setup=setup).stdout.fnmatch_lines([f"*{message}*", "*1 failed*"])


def test_a_rule_that_fits_only_the_sampled_size_fails(scan, monkeypatch):
    def build(onnx, op):
        return onnx("Slice", onnx("LeakyRelu", op.x, alpha=op.negative_slope), [0], [2])

    monkeypatch.setitem(ONNX_RULES, leaky_relu_op, ONNX_RULES[leaky_relu_op]._replace(build=build))
    scan().stdout.fnmatch_lines(["*the shape is ?2? against ?4?*", "*1 failed*"])


def test_a_slope_on_positive_data_is_reported(scan):
    scan(x=(1, 2)).stdout.fnmatch_lines(["*no value of leaky_relu.alpha changed*"])
