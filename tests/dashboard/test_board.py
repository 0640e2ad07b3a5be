from dataclasses import replace

import pytest
from runs import checks, op, run, scanned

from minigraph.migration.dashboard.board import Board
from minigraph.migration.dashboard.moves import moves_since
from minigraph.migration.dashboard.steps import next_step
from minigraph.migration.records import Failure

FORWARD = checks(kinds=["forward"])
NO_API = checks(routes=["legacy", "pir_translated"]) + checks(
    routes=["pir"], outcome="not_applicable", reason="the case has no python_api"
)
EMPTY = checks(weakness="X is empty")
GPU, TUNED = checks(place="gpu"), checks(place="gpu", is_tuned=True)
OLD, NEW = "0" * 40, "1" * 40


@pytest.mark.parametrize(
    ("facts", "results", "state", "is_complete"),
    [
        (op(), checks(), "gradient verified", True),
        (op(), NO_API, "ported but untested", False),
        (op(), NO_API + FORWARD, "forward verified", False),
        (op(), NO_API + checks(), "gradient verified", True),
        (op(retired=True), NO_API, "retired", True),
        (op(), EMPTY, "ported but untested", False),
        (op(retired=True), EMPTY, "ported but untested", False),
        (op(), EMPTY + FORWARD, "forward verified", False),
        (op(), EMPTY + checks(), "gradient verified", True),
        (op(has_rule=False), checks(outcome="known_gap"), "legacy only", False),
        (op(lacks=["rule to legacy"]), checks(), "gradient verified", False),
        (op(), FORWARD, "forward verified", False),
        (op(differentiable=False), FORWARD, "forward verified", True),
        (op(retired=True), checks(), "retired", True),
        (op(retired=True), FORWARD, "forward verified", False),
        (op(has_rule=False), checks(routes=["legacy"]), "legacy only", False),
        (op(), checks(routes=["legacy", "pir"]), "ported but untested", False),
        (op(), checks(routes=["legacy", "pir_translated"]), "ported but untested", False),
        (op(), checks(kinds=["gradient"]), "ported but untested", False),
        (op(), checks(outcome="skipped"), "ported but untested", False),
        (op(), checks(outcome="rejected"), "ported but untested", False),
        (op(), checks(outcome="not_applicable"), "ported but untested", False),
        (op(), checks() + checks(outcome="known_gap"), "known gap", False),
        (op(), checks(outcome="known_gap") + checks(outcome="failed")[:1], "diverging", False),
        (op(), checks(place="standin"), "not run", False),
    ],
)
def test_a_state_is_earned(facts, results, state, is_complete):
    [row] = Board([run(results, [facts])]).rows
    assert (row.cells["cpu"].state, row.is_complete) == (state, is_complete)
    assert row.cells["gpu"].state == "not run"


def cells(*runs):
    return [[str(cell) for cell in row.cells.values()] for row in Board(runs).rows]


def test_shards_and_machines_merge():
    shards = [run(checks(kinds=[kind]), day=d) for d, kind in enumerate(["forward", "gradient"], 1)]
    gpu = run(checks(kinds=["forward"], place="gpu"), gpu="H100")
    assert cells(*shards, gpu) == [["● gradient verified", "◐ forward verified"]]
    assert Board(shards).complete == (1, 1)
    assert Board([*shards, gpu]).complete == (0, 1)


def test_another_commit_is_marked_and_earns_nothing():
    old = run(checks() + checks(place="gpu"), commit=OLD)
    new = run(checks("other"), [op(), op("other")], day=2, commit=NEW)
    assert cells(old, new) == cells(new, old)
    assert cells(old, new)[1] == ["● gradient verified (other commit: 0000000)"] * 2
    board = Board([old, new], checkout="2" * 40)
    assert (board.complete, board.states("gpu")) == ((1, 2), {"not run": 2})
    assert board.notes == ["These results are from another commit: the checkout is at 2222222."]


@pytest.mark.parametrize(
    ("outcome", "state"), [("failed", "diverging"), ("known_gap", "known gap")]
)
@pytest.mark.parametrize("later", [{"day": 2}, {"day": 2, "gpu": "H100"}, {}])
def test_no_pass_at_the_same_commit_hides_a_worse_end(outcome, state, later):
    board = Board([run(checks(outcome=outcome)), run(checks(), **later)])
    assert (board.rows[0].cells["cpu"].state, board.complete) == (state, (0, 1))


def test_no_pass_hides_a_failed_scan_or_a_crash_and_a_note_says_why():
    crash = Failure(checks()[0].test, "the worker crashed")
    first = run([], other_failures=[crash], **scanned("failed"))
    board = Board([first, run(checks(), day=2, **scanned())])
    assert [failure.subject for failure in board.failures] == ["fold", "relu", None]
    assert board.notes == [
        "2 test(s) failed in one run and passed in another. They count as failed."
    ]


def test_a_later_run_replaces_one_that_was_no_worse():
    assert Board([run(checks()), run(EMPTY, day=2)]).complete == (0, 1)
    failed = [run(checks(outcome="failed", message=str(day)), day=day) for day in (1, 2)]
    assert [failure.message for failure in Board(failed).failures] == ["2"] * 6


def test_plain_and_tuned_are_different_runs():
    def failed(results):
        return [replace(result, outcome="failed") for result in results]

    good, bad, unrun = "● gradient verified", "✗ diverging", "– not run"  # noqa: RUF001
    assert cells(run(failed(GPU)), run(TUNED, day=2)) == [[unrun, bad, good]]
    assert cells(run(GPU), run(failed(TUNED), day=2)) == [[unrun, good, bad]]
    assert cells(run(TUNED)) == [[unrun, unrun, good]]
    board = Board([run(GPU), run(failed(TUNED), day=2)])
    assert board.headline.endswith("verified on GPU and tuned GPU; nothing ran on CPU")
    assert board.complete == (0, 1)
    assert board.failures[0].rerun.startswith("MINIGRAPH_GPU_TUNED=1 ")


def test_a_pass_that_rewrote_nothing_is_not_verified():
    [idle], [busy] = (Board([run([], **scanned(taken=taken))]).passes for taken in (0, 1))
    assert (idle.cells["cpu"].word, busy.cells["cpu"].word) == ("not run", "verified")


@pytest.mark.parametrize(
    ("facts", "results", "lacks", "command"),
    [
        (
            op(differentiable=False),
            NO_API,
            ["a forward check by route pir (the case has no python_api)"],
            "minigraph port relu",
        ),
        (
            op(),
            EMPTY,
            ["a forward check (X is empty)", "a gradient check (X is empty)"],
            "minigraph port relu",
        ),
        (
            replace(op(), gradient_slots=["X", "Y"]),
            checks(gradient_of=["X"]) + checks(gradient_of=["Y"], weakness="Y is constant"),
            ["a gradient check of Y (Y is constant)"],
            "minigraph port relu",
        ),
        (op(lacks=["rule to legacy"]), checks(), ["rule to legacy"], "minigraph port relu"),
        (op(), checks(outcome="failed", rerun="again"), ["a fix for its failures"], "again"),
        (
            op(),
            checks() + checks("other", place="gpu"),
            ["a run of its tests on GPU"],
            "pytest --migration-results=results/gpu.json --place gpu",
        ),
    ],
)
def test_an_unfinished_op_says_what_it_lacks_and_what_comes_next(facts, results, lacks, command):
    board = Board([run(results, [facts, op("other")])], {"relu"})
    step = next_step(board, board.rows[0])
    assert (step.lacks, step.command.endswith(command)) == (lacks, True)


def test_a_file_given_twice_counts_once():
    assert len(Board([run(checks())] * 2).rows[0].cells["cpu"].results) == 6


def test_the_burn_down_has_a_point_for_each_commit_and_day():
    ops = [op("a"), op("b")]
    runs = [
        run(checks("a", ["forward"]), ops, 1, OLD),
        run(checks("a"), ops, 2, NEW),
        run(checks("b"), ops, 3, NEW),
    ]
    assert [(p.created.day, p.remaining) for p in Board(runs).history] == [(1, 2), (2, 1), (3, 0)]
    assert Board(runs[:1]).history == []


def test_the_burn_down_s_points_count_the_same_places():
    def points(*runs):
        return [(p.created.day, p.remaining, p.places) for p in Board(runs).history]

    both = run(checks() + checks(place="gpu", outcome="failed"), commit=OLD)
    assert points(both, run(checks(), day=2)) == [(1, 0, ["cpu"]), (2, 0, ["cpu"])]
    places = ["cpu", "gpu"]
    assert points(both, run(checks() + GPU, day=2)) == [(1, 1, places), (2, 0, places)]
    unlike = run(GPU, day=2, commit=NEW), run(FORWARD, day=3, commit="2" * 40, stopped_early=True)
    assert points(both, *unlike, run(checks(), day=4)) == [(1, 0, ["cpu"]), (4, 0, ["cpu"])]


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        (run(checks()), run(checks()), []),
        (run(FORWARD), run(checks()), [False]),
        (run(checks()), run(FORWARD), [True]),
        (run(checks()), run(checks(outcome="known_gap")), [True]),
        (run(checks()), run(checks(), [op(retired=True)]), [False]),
        (run(checks()), run(checks(), [op(lacks=["rule to legacy"])]), [True]),
        (run(checks()), run([]), [True]),
        (run(checks()), run(checks("other"), [op("other")]), [True, False]),
        (run(checks() + checks(place="gpu")), run(checks()), [True]),
        (run(checks()), run(checks() + checks(place="gpu", outcome="failed")), [True]),
        (run(GPU), run(TUNED), [True, False]),
        (run(checks(outcome="failed")), run(checks(outcome="failed")), []),
        (run(checks(outcome="failed")[:1]), run(checks(outcome="failed")), [True]),
        (run(checks(), **scanned()), run(checks(), **scanned()), []),
        (run(checks(), **scanned()), run(checks(), **scanned("failed")), [True, True]),
        (run(checks(), **scanned()), run(checks(), **scanned("known_gap")), [True, True]),
        (run(checks(), **scanned()), run(checks(), **scanned("skipped")), [True, True]),
        (run(checks(), **scanned()), run(checks()), [True, True]),
        (run(checks()), run(checks(), **scanned()), [False, False]),
    ],
)
def test_what_counts_as_backwards(before, after, expected):
    assert [m.is_backwards for m in moves_since(Board([before]), Board([after]))] == expected


def test_a_later_skip_does_not_erase_a_failure():
    failed, skipped = (checks(outcome=outcome) for outcome in ("failed", "skipped"))
    [row] = Board([run(failed), run(skipped, day=2)]).rows
    assert row.cells["cpu"].state == "diverging"
