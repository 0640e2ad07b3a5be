import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from dashboard_command import dashboard, save
from dashboard_command import files as files
from markdown_it import MarkdownIt
from runs import checks, op, run

from minigraph.migration.inventory import all_facts
from minigraph.migration.records import Failure, Mutant, PaddleTest
from minigraph.migration.results_file import read_run, write_run

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def registry():
    return all_facts(ROOT)


def test_the_table_and_the_json_agree():
    result = dashboard("half.json", "--json", "out/d.json")
    assert result.exit_code == 0
    assert "scale   ◐ forward verified    – not run" in result.stdout  # noqa: RUF001
    assert "1 of 2 defined ops (50%) are complete" in result.stdout
    assert json.loads(Path("out/d.json").read_text())["ops"]["scale"]["places"] == {
        "cpu": {"state": "forward verified", "other_commit": None, "cases": {"passed": 1}},
        "gpu": {"state": "not run", "other_commit": None, "cases": {}},
    }


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("half.json --fail-under 50", 0, "50%"),
        ("half.json --fail-under 50.1", 1, "under the 50.1%"),
        ("half.json --fail-under 100 --op r*", 0, "1 of 1 defined ops"),
        ("all.json --baseline all.json", 0, "Nothing moved."),
        ("all.json --baseline half.json", 0, "scale on cpu: forward verified -> gradient verified"),
        ("half.json --baseline all.json", 1, "-> forward verified (BACKWARDS)"),
        ("half.json --op rlu", 2, "no op matches rlu; did you mean 'relu'"),
        ("half.json --op relu --op scael", 2, "no op matches scael; did you mean 'scale'"),
        ("all.json --baseline half.json", 0, "Since the baseline, aaaaaaa of 2026-01-01"),
        ("all.json --fail-under 100", 0, "verified on CPU; nothing ran on GPU"),
        ("all.json --fail-under 100 --place gpu", 2, "no op ran on gpu"),
        ("half.json --json half.json", 2, "half.json: it is also an input"),
        ("half.json --json x --markdown x", 2, "x: it is also another output"),
        ("half.json --json half.json/x", 2, "cannot write it"),
        ("half.json --coverage all.json", 2, "all.json: it is not what `coverage json` writes"),
        ("half.json none.json", 2, "none.json: cannot read it: No such file"),
    ],
)
def test_exit_status(arguments, status, message):
    result = dashboard(*arguments.split())
    assert (result.exit_code, message in result.output) == (status, True), result.output


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: "", "it is empty"),
        (lambda text: text[:-9], "it is damaged, or is not JSON"),
        (lambda text: "[" * 100_000, "it is damaged, or is not JSON"),
        (lambda text: "[]", "it is not a results file"),
        (
            lambda text: text.replace('"version": 1', '"version": 2'),
            "its format is version 2, newer",
        ),
        (lambda text: text.replace('"version": 1', '"version": "x"'), "it is damaged"),
        (lambda text: text.replace('"passed"', '"green"', 1), "it is damaged: Invalid enum value"),
        (lambda text: text.replace("+00:00", ""), "it is damaged: `created`"),
        (
            lambda text: text.replace('"name": "relu"', '"name": "x"'),
            "it is damaged: it has results",
        ),
    ],
)
def test_a_bad_file_is_named_and_nothing_is_written(damage, message):
    Path("bad.json").write_text(damage(Path("all.json").read_text()))
    result = dashboard("all.json", "bad.json", "--json", "d.json")
    assert (result.exit_code, result.stdout) == (2, "")
    assert result.stderr.startswith(f"error: bad.json: {message}")
    assert not Path("d.json").exists()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_by_an_editor_reads_the_same(encoding):
    text = json.dumps(json.loads(Path("all.json").read_text()), indent=2, sort_keys=True)
    Path("saved.json").write_text(text, encoding, newline="\r\n")
    assert read_run(Path("saved.json")) == read_run(Path("all.json"))


def test_names_and_messages_stay_text():
    name = "a|b`<img src=x>\n# [c](d) *e* @f [red]\x1b[2J"
    gap = checks(name, place="_x_", outcome="known_gap", reason="</td>**g** www.example.org")
    write_run(Path("odd.json"), run(gap, [op(name, lacks=["<b>"])], commit="<i>*x*"))
    result = dashboard("odd.json", "--markdown", "d.md")
    assert "[red] [2J" in result.stdout
    tokens = MarkdownIt("commonmark").enable("table").parse(Path("d.md").read_text("utf-8"))
    inline = [child for token in tokens for child in token.children or ()]
    assert {child.type for child in inline} == {"text", "code_inline"}
    assert "a|b`<img src=x> # [c](d) *e* @f [red] [2J" in [child.content for child in inline]
    assert sum(token.type == "td_open" for token in tokens) == 5 + 5 * 4  # and five ops to port


def test_coverage_and_mutants_are_shown_for_each_op():
    measured = {
        "executed_lines": [1, 2, 3, 50],
        "missing_lines": [4, 60],
        "executed_branches": [[2, 3], [50, 51]],
        "missing_branches": [[2, 4]],
    }
    Path("coverage").write_text(json.dumps({"files": {"ops.py": measured}}))
    mutants = [Mutant("relu", "swap", "m1", "a test"), Mutant("relu", "swap", "m2", None)]
    write_run(Path("mutants.json"), run([], day=3, mutants=mutants))
    output = dashboard("all.json", "mutants.json", "--coverage", "coverage").stdout
    assert next(line for line in output.splitlines() if "relu" in line).split()[-3:] == [
        "75%",
        "50%",
        "1/2",
    ]


def test_the_script_opens_the_frozen_sample_of_version_1():
    command = [
        sys.executable,
        ROOT / "tools/migration_dashboard.py",
        ROOT / "tests/samples/results-v1.json",
    ]
    output = subprocess.run(command, capture_output=True, check=True, encoding="utf-8").stdout
    states = {line.split()[0]: line for line in output.splitlines() if "not run" in line}
    assert "gradient verified" in states["elementwise_max"]
    assert "diverging" in states["elementwise_min"]
    assert "legacy only" in states["mine"]


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("maximum", ["elementwise_max"]),
        ("paddle.maximum", ["elementwise_max"]),
        ("pd_op.min*", ["elementwise_min", "reduce_min"]),
        ("sum", ["sum"]),
        ("paddle.sum", ["reduce_sum"]),
    ],
)
def test_an_op_is_found_by_any_of_its_names(registry, pattern, expected):
    write_run(Path("real.json"), run([], registry))
    dashboard("real.json", "--op", pattern, "--json", "d.json")
    assert list(json.loads(Path("d.json").read_text())["ops"]) == expected


def test_helpers_are_not_among_an_op_s_aliases(registry):
    aliases = {facts.name: facts.aliases for facts in registry}
    assert aliases["cast"] == ["pd_op.cast", "paddle.cast"]
    assert aliases["lookup_table"] == ["pd_op.embedding", "paddle.nn.functional.embedding"]


def test_an_alias_reaches_a_baseline_that_was_written_without_it():
    write_run(Path("new.json"), run([], [replace(op(), aliases=["paddle.nn.functional.relu"])]))
    result = dashboard("new.json", "--baseline=all.json", "--op=paddle.*")
    assert "relu on cpu: gradient verified -> not run (BACKWARDS)" in result.stdout


def test_uncompared_tests_are_named_and_paddle_s_are_counted():
    outcomes = ["passed", "passed", "failed", "failed", "lacking"]
    tests = [PaddleTest(str(number), True, outcome) for number, outcome in enumerate(outcomes)]
    save(
        "more.json",
        not_compared=[Failure("test_now", "it reads a clock")],
        paddle_tests=tests,
        other_failures=[Failure("2[pir-cpu]", "")],
    )
    output = dashboard("more.json").stdout
    assert "Not compared (1)\n  test_now: it reads a clock" in output
    assert "Of 5 of Paddle's own tests, 2 passed, 2 failed (1 explained, and not" in output
    assert "1 reached what minigraph lacks" in output
    assert "Paddle's own tests" not in dashboard("all.json").stdout
