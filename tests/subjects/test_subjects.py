"""`pytest --subject`, on an imitation of Paddle."""

import json
import re
import shlex
import subprocess

import pytest
from typer.testing import CliRunner

from minigraph.cli import app

pytestmark = pytest.mark.pir

TABLE = """
from minigraph.testing import Case, op_cases
TestScale = op_cases(
    "scale", paddle.scale, {rows}, reference=lambda X, scale=1.0: X * scale
)
"""
ONE = TABLE.format(rows="Case('one', X=(2, 3), scale=2.0).on('float64')")


@pytest.fixture
def run(project, imitation, pytester):
    def run(source, subjects, *options):
        named = [f"--subject={imitation(words)}" for words in subjects]
        result = project(source, "-m", "subject", "--migration-results=r.json", *named, *options)
        file = pytester.path / "r.json"
        result.written = json.loads(file.read_text()) if file.exists() else {}
        result.checks = result.written.get("subject_results")
        return result

    return run


def outcomes(checks, **fields):
    return {check["outcome"] for check in checks if fields.items() <= check.items()}


def test_each_release_runs_its_own_routes(run):
    result = run(ONE, ["2.6.2", "3.3.1"])
    result.assert_outcomes(passed=2)
    assert outcomes(result.checks) == {"agrees"} and not result.written["results"]
    assert {(c["subject"], c["route"], c["kind"], c["is_from_file"]) for c in result.checks} == {
        *(("2.6.2", "legacy", kind, False) for kind in ("forward", "gradient")),
        *(
            ("3.3.1", r, k, False)
            for r in ("pir", "pir_translated")
            for k in ("forward", "gradient")
        ),
        ("2.6.2", "legacy", "forward", True),
        ("3.3.1", "pir", "forward", True),
    }
    result.stdout.fnmatch_lines(["Paddle 3.3.1: 5 of 5 checks agree, in 1 op(s)*none failed"])


def test_results_that_are_bent_by_one_percent_fail_with_a_script_that_shows_it(run, imitation):
    result = run(ONE, ["3.3.1 bent", "3.3.1 bent_backwards", "3.3.1 narrow"])
    result.assert_outcomes(failed=3)
    assert outcomes(result.checks, subject="3.3.1") == {"differs"}
    assert outcomes(result.checks, subject="3.3.1-2", kind="forward") == {"agrees"}
    assert outcomes(result.checks, subject="3.3.1-2", kind="gradient") == {"differs"}
    result.stdout.fnmatch_lines(["*3.3.1-3 differs on scale*float32[[]2, 3] against float64*"])

    check = next(check for check in result.checks if check["subject"] == "3.3.1")
    assert check["script"] in result.stdout.str() and "minigraph" not in check["script"]
    assert f"--subject={imitation('3.3.1 bent')}" in shlex.split(check["rerun"])
    printed = subprocess.run(
        [imitation("3.3.1 bent"), "-c", check["script"]], capture_output=True, text=True, check=True
    )
    theirs, ours = (
        list(map(float, re.findall(r"-?\d\.\d+", text)))
        for text in (printed.stdout, check["script"].partition("# expected")[2])
    )
    assert len(ours) == 6 and theirs == pytest.approx([1.01 * value for value in ours])


def test_a_crash_a_hang_or_a_refusal_costs_one_case(run):
    rows = ", ".join(f"Case('n{n}', X=[{n}]).on('int32')" for n in (11, 12, 13, 14))
    result = run(TABLE.format(rows=rows), ["2.6.2 unsteady"], "--subject-timeout=1")
    result.assert_outcomes(failed=3, passed=1)
    by_case = {re.search(r"_n(\d+)", c["case"])[1]: c["outcome"] for c in result.checks}
    assert by_case == {"11": "crashes", "12": "hangs", "13": "refuses", "14": "agrees"}


def test_a_random_op_is_judged_by_its_properties(run):
    source = """
from minigraph.testing import Case, op_cases
def follows(X, Mask):
    assert 10 < Mask.sum() < 54
    return {"Out": X * Mask}
TestDropout = op_cases(
    "dropout", None, Case(X=(64,)).gives(np.zeros(64)).on("float64"), properties=follows
)
"""
    result = run(source, ["2.6.2", "2.6.2 bent", "2.6.2 constant"])
    assert outcomes(result.checks, subject="2.6.2") == {"agrees"}
    assert {check["kind"] for check in result.checks} == {"forward", "gradient"}
    assert outcomes(result.checks, subject="2.6.2-2") == {"differs"}
    result.stdout.fnmatch_lines(["*2.6.2-3 differs on dropout*a property fails*"])


def test_a_known_difference_passes_until_it_no_longer_occurs(run, pytester):
    failed = run(ONE, ["2.6.2 bent_backwards"]).stdout.str()
    entry = re.search(r'(?s)\[\[known]].*?reason = "..."', failed)[0].replace("...", "ours")
    (pytester.path / "known.toml").write_bytes(entry.replace("\n", "\r\n").encode("utf-8-sig"))

    known = run(None, ["2.6.2 bent_backwards"], "--subject-known", "known.toml")
    known.assert_outcomes(passed=1)
    assert [check["known"] for check in known.checks if check["script"]] == ["ours"]
    run(None, ["2.6.2 bent"], "--subject-known", "known.toml").assert_outcomes(failed=1)
    mended = run(None, ["2.6.2"], "--subject-known", "known.toml")
    mended.assert_outcomes(failed=1)
    mended.stdout.fnmatch_lines(["*no longer occurs: ours"])

    (pytester.path / "known.toml").write_text(entry.replace("test_one", "test_gone"))
    renamed = run(None, ["2.6.2"], "--subject-known", "known.toml")
    assert renamed.ret == pytest.ExitCode.TESTS_FAILED and renamed.written["other_failures"]


def test_the_interpreter_s_path_does_not_choose_the_project(project, pytester, imitation):
    pytester.makeini("[pytest]\naddopts = -m subject")
    result = project(ONE, "--subject", imitation("2.6.2"))
    result.assert_outcomes(passed=1, deselected=3)


def test_the_device_is_in_the_name_and_the_script(run):
    result = run(ONE, ["3.3.1 bent"], "--subject-device", "npu:1")
    assert [subject["name"] for subject in result.written["subjects"]] == ["3.3.1-npu:1"]
    assert all("set_device('npu:1')" in check["script"] for check in result.checks)


@pytest.mark.parametrize(
    ("options", "known", "message"),
    [
        (["--subject", "nowhere/python"], "", "cannot start *nowhere/python"),
        (["--subject-device", "gpu"], "", "name an interpreter"),
        (["--subject=python", "--subject-known=k.toml"], "[[known]]\nop = 'x'", "*k.toml*outcome"),
        (
            ["--subject=python", "--subject-known=k.toml"],
            "[[known]]\nop = 'x'\noutcome = 'hangs'\nreason = 'y'\ndtpye = 'bool'",
            "unknown field 'dtpye'",
        ),
    ],
)
def test_a_mistake_stops_the_run(project, pytester, options, known, message):
    (pytester.path / "k.toml").write_text(known)
    result = project(ONE, *options)
    assert result.ret == pytest.ExitCode.USAGE_ERROR
    result.stderr.fnmatch_lines([f"*{message}*"])


@pytest.mark.parametrize(
    ("words", "data", "verdict"),
    [
        ("3.3.1", (2, 3), r"It agrees with a Paddle subject: 3\.3\.1\."),
        ("3.3.1 bent", (2, 3), r"  - agrees with a Paddle subject: 2 check.* `pytest .*--subject"),
        ("3.3.1", [0, 0], "  - agrees with a Paddle subject: no check on data that matter"),
    ],
    ids=["agrees", "differs", "weak"],
)
def test_port_says_whether_a_subject_agrees(project, pytester, imitation, words, data, verdict):
    table = TABLE.format(rows=f"Case(X={data}, scale=2.0).on('float64').gradients_of()")
    pytester.makepyfile(test_ported=project.preamble + table)
    result = CliRunner().invoke(app, ["port", "scale", "--subject", imitation(words)])
    assert len(re.findall("agrees with a Paddle subject", result.output)) == 1
    assert re.search(verdict, result.output), result.output


def test_port_names_a_subject_that_cannot_start(project, pytester):
    pytester.makepyfile(test_ported=project.preamble + ONE)
    result = CliRunner().invoke(app, ["port", "scale", "--subject", "nowhere"])
    assert (result.exit_code, "cannot start nowhere" in result.output) == (2, True)
