import subprocess
from pathlib import Path

import pytest
from dashboard_command import BOTH, dashboard, save
from dashboard_command import files as files
from runs import checks, scanned

from minigraph.migration.provenance import head_commit
from minigraph.migration.records import Failure


@pytest.mark.parametrize("gate", ["--fail-under=1", "--baseline=all.json"])
@pytest.mark.parametrize(
    "fields",
    [
        {"other_failures": [Failure("test_relu.py", "the worker crashed")]},
        {"results": BOTH + checks(place="standin", outcome="failed")},
        scanned("failed"),
        scanned("rejected"),
    ],
)
def test_a_failure_that_changes_no_op_s_state_passes_no_gate(fields, gate):
    save("now.json", **fields)
    assert [dashboard("now.json", *gates).exit_code for gates in ([], [gate])] == [0, 1]


@pytest.mark.parametrize(
    "arguments",
    [
        "cut.json --fail-under 100",
        "cut.json --baseline all.json",
        "cut.json all.json --fail-under 100",
        "all.json --baseline cut.json",
        "all.json --baseline cut.json --baseline all.json",
    ],
)
def test_a_run_that_stopped_early_passes_no_gate(arguments):
    save("cut.json", stopped_early=True)
    result = dashboard(*arguments.split())
    assert (result.exit_code, "stopped early" in result.stdout.splitlines()[-1]) == (1, True)
    assert dashboard("cut.json").exit_code == 0


@pytest.mark.parametrize(
    ("results", "lack"),
    [
        (checks("scale", weakness="X is empty"), "a forward check (X is empty)"),
        (
            checks("scale", routes=["legacy", "pir_translated"])
            + checks("scale", routes=["pir"], outcome="not_applicable", reason="no python_api"),
            "a forward check by route pir (no python_api)",
        ),
    ],
)
def test_an_op_without_evidence_fails_and_the_table_says_what_comes_next(results, lack):
    save("weak.json", checks() + results)
    result = dashboard("weak.json", "--fail-under=100")
    assert result.exit_code == 1
    assert f"scale lacks {lack}; a gradient check" in result.stdout
    assert "minigraph port scale\n" in result.stdout


def test_a_file_left_from_an_earlier_commit_passes_no_gate():
    git = ["git", "-c", "user.name=a", "-c", "user.email=a@example.org", "-c", "commit.gpgsign=0"]
    for arguments in (["init"], ["commit", "--allow-empty", "-m", "Begin"]):
        subprocess.run([*git, *arguments], check=True, capture_output=True)
    save("fresh.json", commit=head_commit(Path.cwd()))
    assert dashboard("fresh.json", "--fail-under=100").exit_code == 0
    stale = dashboard("all.json", "--fail-under=100")
    assert (stale.exit_code, "Results of another commit pass" in stale.stdout) == (1, True)


def test_a_broken_rule_or_pass_went_backwards():
    save("green.json", **scanned())
    save("broken.json", **scanned("failed"))
    result = dashboard("broken.json", "--baseline=green.json")
    assert result.exit_code == 1
    assert "relu on onnxruntime:cpu: verified -> diverging (BACKWARDS)" in result.stdout
    assert "fold on cpu: verified -> diverging (BACKWARDS)" in result.stdout


def test_a_place_that_ran_no_more_went_backwards_unless_it_is_left_out():
    save("two.json", BOTH + checks(place="gpu"))
    result = dashboard("all.json", "--baseline=two.json")
    assert "relu on gpu: gradient verified -> not run (BACKWARDS)" in result.stdout
    assert result.exit_code == 1
    assert dashboard("all.json", "--baseline=two.json", "--place=cpu").exit_code == 0


def test_a_baseline_that_would_compare_nothing_is_not_accepted():
    save("nothing.json", [], day=3, commit="b" * 40)
    assert dashboard("half.json", "--baseline=nothing.json").exit_code == 1
    mixed = dashboard("half.json", "--baseline=all.json", "--baseline=nothing.json")
    assert (mixed.exit_code, "are of aaaaaaa, bbbbbbb" in mixed.stderr) == (2, True)


def test_a_test_that_is_no_longer_compared_has_gone_backwards():
    save("now.json", not_compared=[Failure("test_api.py::test[pir-cpu]", "it makes 2 legacy runs")])
    result = dashboard("now.json", "--baseline=all.json")
    assert (result.exit_code, "not compared (BACKWARDS)" in result.stdout) == (1, True)
    assert dashboard("now.json", "--baseline=now.json").exit_code == 0
