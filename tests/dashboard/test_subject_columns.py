import json
from dataclasses import replace
from pathlib import Path

import pytest
from dashboard_command import dashboard, save
from dashboard_command import files as files
from markdown_it import MarkdownIt
from runs import asked, checks, in_subjects, op, run

from minigraph.migration.dashboard.board import Board
from minigraph.migration.dashboard.moves import moves_since
from minigraph.migration.dashboard.page import page

FORWARD = ["forward"]
SCRIPT = "import paddle\n\nif True:\n    print('```')\n"
FAILED = asked(kinds=FORWARD, outcome="differs", detail="by 1%", script=SCRIPT, rerun="again")
REFUSED = asked(outcome="refuses", known="no float16 kernel", dtype="float16", script="half()")
NO_LONGER = asked(kinds=FORWARD, known="it rounds down")


def subject_run(results, build="b" * 40, **fields):
    return run([], **in_subjects(results, build), **fields)


def cell_of(*runs):
    return Board(runs).rows[0].subjects["3.3.1"]


@pytest.mark.parametrize(
    ("results", "text"),
    [
        (asked(), "● agrees 1/1 + 1/1"),
        (asked() + REFUSED, "● agrees 1/2 + 1/2"),
        (asked() + asked(case="_empty", weakness="X is empty"), "● agrees 1/1 + 1/1"),
        (asked(weakness="X is empty"), "? weak checks only 0/0 + 0/0"),
        (asked(weakness="X is empty") + REFUSED, "! known to differ 0/1 + 0/1"),
        (asked(kinds=FORWARD), "◐ agrees in part 1/1"),
        (asked(kinds=["gradient"]), "◐ agrees in part 0/0 + 1/1"),
        (asked(routes=["pir"]) + REFUSED, "◐ agrees in part 1/2 + 1/2"),
        (asked() + FAILED[:1], "✗ diverging 0/1 + 1/1"),
        (NO_LONGER, "✗ diverging 0/1"),
        (asked(kinds=FORWARD, outcome="hangs", weakness="X is empty"), "✗ diverging 0/1"),
    ],
)
def test_a_state_in_a_subject_is_earned(results, text):
    assert str(cell_of(subject_run(results))) == text


def test_an_op_without_a_gradient_needs_none():
    only_forward = subject_run(asked(kinds=FORWARD), ops=[op(differentiable=False)])
    assert cell_of(only_forward).word == "agrees"


def test_each_known_group_keeps_its_shortest_script_and_each_failure_its_own():
    def case(number, outcome, known):
        script = f"{outcome}_{known}_{'x' * (9 - number)}()"
        return asked(case=str(number), outcome=outcome, known=known, script=script)

    groups = [("refuses", "a"), ("refuses", "b"), ("crashes", "a"), ("differs", None)]
    results = [r for n, group in enumerate(groups * 2) for r in case(n, *group)]
    board = Board([subject_run(results)])
    known = board.rows[0].subjects["3.3.1"].known
    shortest = ["crashes_a_xxx()", "refuses_a_xxxxx()", "refuses_b_xxxx()"]
    assert [(d.script, d.cases) for d in known] == [(script, 4) for script in shortest]
    html = page(board, None)
    shown = {result.script for result in results if result.script in html}
    assert shown == {*shortest, "differs_None_xx()", "differs_None_xxxxxx()"}


def test_no_agreement_at_the_same_commit_hides_a_failure():
    runs = [subject_run(FAILED), subject_run(asked(), day=2)]
    assert str(cell_of(*runs)) == "✗ diverging 0/1 + 1/1"
    assert "1 test(s) failed in one run and passed in another" in Board(runs).notes[0]


def test_a_later_run_replaces_only_one_of_the_same_build():
    weak = asked(weakness="X is empty")
    assert cell_of(subject_run(asked()), subject_run(weak, day=2)).word == "weak checks only"
    runs = [subject_run(asked()), subject_run(weak, "c" * 40, day=2)]
    assert cell_of(*runs).word == "agrees"
    assert Board(runs).notes == ["The column of Paddle 3.3.1 merges different builds."]


@pytest.mark.parametrize("results", [asked(), FAILED])
def test_another_commit_s_results_are_marked_and_count_for_nothing(results):
    board = Board([subject_run(results, commit="0" * 40), run(checks(), day=2)])
    assert str(board.rows[0].subjects["3.3.1"]).endswith("(other commit: 0000000)")
    [subject] = board.subjects
    assert (subject.states, subject.results, board.failures) == ({"not run": 1}, [], [])


def test_subjects_are_in_the_order_of_their_versions():
    results = [r for name in ("3.10.0", "2.6.2", "3.3.1") for r in asked(subject=name)]
    assert [s.name for s in Board([subject_run(results)]).subjects] == ["2.6.2", "3.3.1", "3.10.0"]


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        (asked(), asked(), []),
        (asked(), asked() + REFUSED, []),
        ([], asked(), [False]),
        (FAILED, asked(), [False]),
        (FAILED, FAILED, []),
        (asked(), FAILED, [True]),
        (asked(), NO_LONGER, [True]),
        (asked(), REFUSED, [True]),
        (asked() + asked(dtype="float16"), asked() + REFUSED, [True]),
        (asked(), [], [True]),
        ([], FAILED, [True]),
        (FAILED, [], [True]),
        (FAILED[:1], FAILED, [True]),
    ],
)
def test_what_counts_as_backwards(before, after, expected):
    moves = moves_since(Board([subject_run(before)]), Board([subject_run(after)]))
    assert [move.is_backwards for move in moves] == expected


@pytest.mark.parametrize("gate", ["--fail-under=100", "--fail-under=0", "--baseline=all.json"])
@pytest.mark.parametrize(("results", "status"), [(FAILED, 1), (NO_LONGER, 1), (REFUSED, 0)])
def test_only_an_unexplained_result_fails_a_gate_and_the_op_stays_complete(results, status, gate):
    save("subjects.json", [], **in_subjects(results))
    assert dashboard("all.json", "subjects.json", gate, "--json=d.json").exit_code == status
    document = json.loads(Path("d.json").read_text())
    assert document["complete"] == {"part": 2, "whole": 2}
    assert (len(document["failures"]), document["ops"]["relu"]["is_verified"]) == (
        status,
        not status,
    )


def test_a_subject_counts_on_the_place_of_its_device():
    save("gpu.json", **in_subjects(FAILED, device="gpu:0"))
    save("cpu.json", **in_subjects(FAILED))
    gated = (dashboard(name, "--place=cpu", "--fail-under=1") for name in ("gpu.json", "cpu.json"))
    assert [result.exit_code for result in gated] == [0, 1]


def test_every_form_has_the_column_and_the_script_as_it_was_written():
    save("s.json", **in_subjects(FAILED + asked(kinds=["gradient"]) + REFUSED + asked("scale")))
    for _ in range(2):  # the second time replaces what the first wrote
        output = dashboard("s.json", "--markdown=d.md", "--json=d.json").stdout
        assert "✗ diverging 0/2 + 1/2" in output and SCRIPT in output and "half()" not in output
    assert "relu lacks a fix or an explanation (it failed in Paddle 3.3.1). Run: again" in output
    markdown = Path("d.md").read_text("utf-8")
    assert "| Paddle 3.3.1 |" in markdown and "| ● agrees 1/1 + 1/1 |" in markdown
    assert [t.content for t in MarkdownIt().parse(markdown) if t.type == "fence"] == [SCRIPT]
    document = json.loads(Path("d.json").read_text())
    assert document["failures"][0]["scripts"] == [SCRIPT]
    assert document["ops"]["relu"]["subjects"]["3.3.1"]["known"][0]["script"] == "half()"
    cases = {"agrees": 1, "known": 1, "failed": 1, "weak": 0}
    assert document["subjects"]["3.3.1"]["cases"] == cases
    assert "refuses: no float16 kernel\nhalf()" in dashboard("s.json", "--op=relu").stdout


@pytest.mark.parametrize("field", ["op", "subject"])
def test_a_result_of_something_unlisted_is_damage(field):
    fields = in_subjects(asked()) | {"subject_results": [replace(asked()[0], **{field: "x"})]}
    save("bad.json", **fields)
    result = dashboard("bad.json")
    assert (result.exit_code, f"unlisted {field}s ['x']" in result.stderr) == (2, True)
