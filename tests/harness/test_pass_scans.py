"""A scan fails unless it has earned its pass."""

from pathlib import Path

import pytest

from minigraph.migration.dashboard.board import Board
from minigraph.migration.results_file import read_run

pytestmark = pytest.mark.pir

SCAN = """
from hypothesis import strategies as st
from minigraph import passes
from minigraph.testing import *

@passes.register("mine", roots=["pd_op.leaky_relu"], capability={capability})
def _(op, rewriter):
    passes.require(op.attrs()["negative_slope"] <= {limit}, "it has a slope")
    rewriter.replace(op, {{op.result(0): rewriter.build("pd_op.relu", op.operand_source(0))}})

class TestMine(PassAutoScanTest):
    def sample_program_config(self, draw):
        size, alpha = draw(st.integers(1, 9)), draw(st.sampled_from({slopes}))
        x = TensorConfig(data_gen=lambda: np.float32({x} * size))
        ops = [OpConfig("leaky_relu", {{"X": ["x"]}}, {{"Out": ["y"]}}, alpha=alpha)]
        return ProgramConfig(ops, {{}}, {{"x": x}}, ["y"])

    def sample_predictor_configs(self, program):
        ops = ["relu" if program.ops[0].attrs["alpha"] <= {limit} else "{other}"]
        yield self.create_inference_config({config}), ops, {limits}

    {method}

    def test(self):
        self.run_and_statis(max_examples=30, min_success_num=10, passes=["mine"{also}]{more})
"""
USUAL = {
    "capability": [],
    "limit": 0,
    "slopes": [0.0, 0.5, 2.0],
    "x": "[-1, 1]",
    "also": "",
    "other": "leaky_relu",
    "config": "",
    "limits": (1e-6, 1e-6),
    "method": "",
    "more": "",
}
IGNORING = """def add_ignore_pass_case(self):
        is_steep = lambda program, config: program.ops[0].attrs["alpha"] == 0.5
        self.add_ignore_check_case(is_steep, IgnoreReasons.PASS_ACCURACY_ERROR, {!r})"""


@pytest.fixture
def scan(project):
    return lambda *options, **changes: project(
        SCAN.format(**USUAL | changes), "--place=cpu", "--migration-results=r.json", *options
    )


def row():
    return next(row for row in Board([read_run(Path("r.json"))]).passes if row.facts.name == "mine")


def test_a_sound_scan_passes_and_reaches_the_dashboard(scan):
    scan().assert_outcomes(passed=1, warnings=0)
    assert row().counts == {"Rewritten": 9, "Left alone": 18}
    assert [cell.word for cell in row().cells.values()] == ["verified", "not run"]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"limit": 0.5}, "y has changed"),
        ({"other": "relu"}, "the ops are ?'leaky_relu'?, not ?'relu'?; near misses: *has a slope"),
        ({"slopes": [0.5, 2.0]}, "no program was fused"),
        ({"slopes": [0.0, -0.0]}, "no program was refused"),
        ({"method": "def is_program_valid(self, p): return p.inputs['x'].shape < (3,)"}, "only 3 "),
        ({"capability": "[[passes.EQ('leaky_relu', 0)]]"}, "not compatible: it takes leaky_relu"),
        ({"x": "[-1e-9, 1e-9]"}, "27 gave only outputs that are empty or within atol of zero"),
        ({"also": ', "conv_bn_fuse_pass"'}, "no program was fused by conv_bn_fuse_pass"),
        ({"capability": None}, "not compatible: it declares no capability"),
        ({"limits": (0.1, 0.1)}, "looser than 0.0001"),
        ({"method": IGNORING.format(" ")}, "a note that says why"),
        ({"method": "def run_and_statis(self, **options): pass"}, "never compares anything"),
    ],
)
def test_an_unsound_scan_fails(scan, changes, message):
    result = scan(**changes)
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines([f"*{message}*"])
    assert "verified" not in [
        cell.word for r in Board([read_run(Path("r.json"))]).passes for cell in r.cells.values()
    ]


def test_a_looser_tolerance_passes_with_a_reason(scan):
    scan(limits=0.1, more=", reason='it approximates'").assert_outcomes(passed=1)


def test_an_ignored_program_may_fail_and_is_counted_apart(scan):
    scan(limit=0.5, method=IGNORING.format("slopes are lost")).assert_outcomes(passed=1)
    assert row().counts == {"Rewritten": 9, "Left alone": 9}
    assert row().notes == ["ignores PASS_ACCURACY_ERROR: slopes are lost"]


def test_a_slope_that_meets_only_positive_numbers_where_it_fuses_is_reported(scan):
    scan("-W", "default", x="[1 if alpha == 0 else -1]").stdout.fnmatch_lines(
        ["*no value of leaky_relu.alpha changed*"]
    )
    assert row().notes == ["leaky_relu.alpha never mattered"]


def test_a_scan_for_the_gpu_alone_is_no_pass_on_the_cpu(scan):
    scan(config="use_gpu=True").assert_outcomes(skipped=1)


def test_the_budget_can_be_scaled(scan):
    scan("--scan-scale=2", slopes=list(map(float, range(20)))).assert_outcomes(passed=1)
    assert sum(row().counts.values()) == 60


def test_a_failure_shrinks_to_a_test_that_fails_alike(scan, project, restoring_registry):
    with restoring_registry():
        scan(limit=0.5)
    [failure] = read_run(Path("r.json")).other_failures
    smallest = failure.message.partition("as a test:\n")[2].partition("))\n\n")[0] + "))"
    assert "np.array([-1.0, 1.0], 'float32')" in smallest
    the_pass = SCAN.format(**USUAL | {"limit": 0.5}).partition("class TestMine")[0]
    result = project(the_pass + smallest, "--place=cpu")
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines(["*y has changed*"])
