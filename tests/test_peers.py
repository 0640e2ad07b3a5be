"""All of `make peers` that needs no Paddle."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

import minigraph
from minigraph.peers import Crashed, Hung
from minigraph.pir_utils import IrGuard, OldIrGuard
from tools.peers import __main__ as command
from tools.peers import columns, docs
from tools.peers.case import Case, tensor
from tools.peers.cases import CASES, FAMILIES
from tools.peers.outcome import CRASH, TIMEOUT, Outcome
from tools.peers.rows import ROWS, Row
from tools.peers.verdict import Outcomes, agree, judge, own_problems

BY_NAME = {case.name: case for case in CASES}


def of(*values, dtype="float64"):
    return Outcome.of(tensor(values, dtype))


def in_both_irs(case):
    with OldIrGuard():
        legacy = case.run(minigraph)
    with IrGuard():
        return legacy, case.run(minigraph)


def row_of(case):
    return next((row for row in ROWS if row.covers(case.name)), None)


@pytest.mark.pir
@pytest.mark.parametrize("family", FAMILIES)
def test_both_irs_give_the_right_value(family):
    known = [case for case in FAMILIES[family] if case.right is not None or row_of(case)]
    problems = {
        case.name: [*own_problems(case, *in_both_irs(case), row_of(case))] for case in known
    }
    assert problems
    assert {name: found for name, found in problems.items() if found} == {}


@pytest.mark.pir
@pytest.mark.parametrize("name", ["train float32 Adam", "train float64 SGD"])
def test_training_learns_alike_in_both_irs(name):
    legacy, pir = in_both_irs(BY_NAME[name])
    assert legacy == pir
    losses = pir.arrays[0].values
    assert losses.shape == (50,)
    assert losses[-10:].mean() < losses[:10].mean()


def test_cases_have_their_own_names_and_at_most_one_row():
    assert len(BY_NAME) == len(CASES)
    assert [name for name in BY_NAME if sum(row.covers(name) for row in ROWS) > 1] == []


def test_every_row_has_an_example_to_show_and_no_idle_pattern():
    for row in ROWS:
        assert BY_NAME[row.example].source, row.topic
        for pattern in row.also:
            assert any(map(replace(row, example="", also=[pattern]).covers, BY_NAME)), pattern


def test_the_docs_are_in_step_with_the_rows():
    page = docs.PAGE.read_text()
    assert docs.with_tables(page) == page, "run `python -m tools.peers.docs`"


def test_an_edited_table_is_restored_and_a_missing_one_refused():
    page = docs.with_tables(docs.PAGE.read_text())
    edited = page.replace(ROWS[0].topic, "Something else")
    assert edited != page
    assert docs.with_tables(edited) == page
    with pytest.raises(ValueError, match="needs the line"):
        docs.with_tables("# No tables")


ONE, TWO, THREE, ERROR = of(1), of(2), of(3), Outcome(failure="ValueError")
CASE, OTHER = Case("example", lambda _: []), Case("other", lambda _: [])
RELEASES = Row("releases", "", "example", "float64 [1]", "float64 [2]", "float64 [2]", ["other"])
WRONG = Row("wrong", "", "example", "float64 [1]", "float64 [1]", "float64 [2]", ["other"])


@pytest.mark.parametrize(
    ("case", "outcomes", "rows"),
    [
        (CASE, (ONE, ONE, ONE, ONE), []),
        (CASE, (ONE, TWO, TWO, TWO), [RELEASES]),
        (CASE, (ONE, ONE, TWO, TWO), [WRONG]),
        (OTHER.gives([3.0]), (ONE, ONE, THREE, THREE), [WRONG]),
    ],
)
def test_an_agreement_or_a_documented_difference_passes(case, outcomes, rows):
    assert judge(case, Outcomes(*outcomes), rows).problems == []


@pytest.mark.parametrize(
    ("case", "outcomes", "rows", "problem"),
    [
        (CASE, (TWO, ONE, ONE, ONE), [], "no row documents"),
        (CASE, (ONE, TWO, ONE, ONE), [], "no row documents"),
        (CASE, (ONE, ONE, of(np.nextafter(1, 2)), ONE), [], "two IRs differ"),
        (CASE, [Outcome(failure=CRASH)] * 4, [], "ends in a crash"),
        (CASE.gives([2.0]), (ONE, ONE, ONE, ONE), [], "the right value is float64 [2]"),
        (OTHER, (TWO, TWO, TWO, TWO), [RELEASES], "2.6.2 no longer differs"),
        (OTHER.gives([2.0]), (ONE, TWO, TWO, TWO), [WRONG], "3.3.1 no longer differs"),
        (CASE, (THREE, TWO, TWO, TWO), [RELEASES], "2.6.2 gives float64 [1]"),
        (CASE, (ONE, THREE, TWO, TWO), [WRONG], "3.3.1 gives float64 [1]"),
        (CASE, (ONE, ONE, THREE, THREE), [WRONG], "the row's right value"),
        (OTHER, (ONE, TWO, THREE, THREE), [RELEASES], "minigraph follows Paddle 3.3.1"),
        (OTHER, (ERROR, TWO, TWO, TWO), [RELEASES], "differs in another way"),
        (OTHER, (ONE, ONE, TWO, TWO), [WRONG], "needs a right value of its own"),
        (CASE, (ONE, TWO, TWO, TWO), [RELEASES, RELEASES], "2 rows claim it"),
    ],
)
def test_the_verdict_names_the_problem(case, outcomes, rows, problem):
    [found] = judge(case, Outcomes(*outcomes), rows).problems
    assert problem in found


@pytest.mark.parametrize(
    ("a", "b"),
    [
        (of(0.1), of(np.float32(0.1))),
        (of(0), of(1e-300)),
        (of(np.nan), ONE),
        (ONE, of(1, dtype="float32")),
        (ONE, of(1, 1)),
        (ONE, Outcome.of(None)),
        (ONE, Outcome.of([1.0], [1.0])),
        (of(2**53, dtype="int64"), of(2**53 + 1, dtype="int64")),
        (of(1, dtype="float16"), of(1.001, dtype="float16")),
        (of(1, dtype="bfloat16"), of(1.01, dtype="bfloat16")),
        (ERROR, Outcome(failure="TypeError")),
    ],
)
def test_outcomes_that_differ(a, b):
    assert agree(a, a, ulps=0)
    assert not agree(a, b, ulps=None)
    assert not agree(b, a, ulps=None)


@pytest.mark.parametrize(("paddle3", "status"), [(ONE, 0), (TWO, 1)])
def test_the_exit_status_follows_the_verdicts(monkeypatch, capsys, paddle3, status):
    def run_column(column, cases):
        return [paddle3 if column.release == "3.3.1" else ONE]

    monkeypatch.setattr(command, "require_installed", lambda column: None)
    monkeypatch.setattr(command, "run_column", run_column)
    assert command.main(["^negation$"]) == status
    assert ("no row documents" in capsys.readouterr().out) == bool(status)


def test_a_missing_paddle_is_an_error(monkeypatch, capsys):
    absent = columns.COLUMNS[0]._replace(release="0.0")
    monkeypatch.setattr(command, "COLUMNS", [absent])
    assert command.main([]) == 2
    assert "`make peers` installs it" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("failure", "kind"), [(Crashed(-11, ""), CRASH), (Hung(10), TIMEOUT)], ids=[CRASH, TIMEOUT]
)
def test_a_crash_or_a_hang_is_the_outcome_of_that_case(failure, kind):
    peer = SimpleNamespace(run=lambda *job: failure)
    assert columns._run_case(peer, "paddle", CASE) == Outcome(failure=kind)


def test_a_column_gives_what_its_cases_give_here():
    cases = [BY_NAME["negation"], next(c for c in CASES if c.right and c.right.failure)]
    with OldIrGuard():
        expected = [case.run(minigraph) for case in cases]
    assert expected[0].arrays and expected[1].failure
    assert columns.run_column(columns.COLUMNS[2], cases) == expected
