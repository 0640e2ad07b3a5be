import pytest
from runs import checks, op, run

from minigraph.dashboard.board import Board
from minigraph.dashboard.moves import moves_since

FORWARD = checks(kinds=["forward"])
NO_API = checks(routes=["legacy", "pir_translated"]) + checks(
    routes=["pir"], outcome="not_applicable"
)
OLD, NEW = "0" * 40, "1" * 40


@pytest.mark.parametrize(
    ("facts", "results", "state", "is_complete"),
    [
        (op(), checks(), "gradient verified", True),
        (op(), NO_API, "gradient verified", True),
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


def test_a_rerun_replaces_a_failure_with_a_note_but_another_machine_s_pass_does_not():
    failed = run(checks(outcome="failed"))
    board = Board([failed, run(checks(), day=2)])
    assert board.complete == (1, 1)
    assert board.notes == ["6 failed test(s) were replaced by later runs of the same tests."]
    assert cells(failed, run(checks(), day=2, gpu="H100"))[0][0] == "✗ diverging"
    assert cells(failed, run(checks()))[0][0] == "✗ diverging"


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
        (run(checks()), run(checks("other"), [op("other")]), [False, True]),
        (run(checks() + checks(place="gpu")), run(checks()), []),
        (run(checks()), run(checks() + checks(place="gpu", outcome="failed")), [True]),
    ],
)
def test_what_counts_as_backwards(before, after, expected):
    assert [m.is_backwards for m in moves_since(Board([before]), Board([after]))] == expected


def test_a_later_skip_does_not_erase_a_failure():
    failed, skipped = (checks(outcome=outcome) for outcome in ("failed", "skipped"))
    [row] = Board([run(failed), run(skipped, day=2)]).rows
    assert row.cells["cpu"].state == "diverging"
