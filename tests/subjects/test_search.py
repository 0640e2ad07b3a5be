"""The search for disagreements, on an imitation of Paddle."""

from dataclasses import replace

import numpy as np
import pytest

import minigraph as paddle
from minigraph.core.places import CPUPlace
from minigraph.ir.common.history import Fault, Symptom
from minigraph.ir.legacy import LegacyOp
from minigraph.peers.expressions import Expression, counting
from minigraph.testing import Case, routes
from minigraph.testing.subjects import forms
from minigraph.testing.subjects.agreement import compared
from minigraph.testing.subjects.checks import SubjectCheck
from minigraph.testing.subjects.subject import Subject
from tools.search.__main__ import main, search
from tools.search.conditioning import is_rounding
from tools.search.drafts import Draft
from tools.search.drawing import drawn
from tools.search.origins import table_of
from tools.search.shrinking import MOST_CHECKS, shrunk
from tools.search.spelling import as_expression, as_row

pytestmark = pytest.mark.pir


def cases(op, seed=0, count=10):
    return list(drawn(table_of(LegacyOp.named(op)), seed, count))


def draft_of(op, **arguments):
    return Draft(table_of(LegacyOp.named(op)).tested, arguments)


def test_cases_follow_from_the_seed_alone():
    def rows(op, seed):
        return [as_row(draft) for draft, _ in cases(op, seed)]

    first = rows("tile", 1)
    rows("relu", 1), np.random.rand()
    assert rows("tile", 1) == first != rows("tile", 2)
    assert len(set(first)) == 10


def test_corners_are_drawn():
    drafts = [draft for draft, _ in cases("reduce_max", count=100)]
    data = [draft.arguments["X"] for draft in drafts]
    dims = [draft.arguments.get("dim") for draft in drafts]
    assert {0, 1, 2, 3, 4, 5} <= {x.ndim for x in data}
    assert {"float32", "float64", "int32", "int64"} <= {x.dtype.name for x in data}
    assert any(not x.size for x in data) and any(np.isnan(x).any() for x in data)
    assert any(draft.has_open_sizes for draft in drafts)
    assert any(isinstance(dim, np.ndarray) for dim in dims)
    assert any(isinstance(dim, list) and min(dim, default=0) < -1 for dim in dims)


@pytest.mark.parametrize("op", ["split", "reshape2", "reduce_sum", "cast", "layer_norm", "concat"])
def test_what_is_printed_is_the_case(op):
    names = {"Case": Case, "np": np, "counting": counting, "nan": np.nan, "inf": np.inf}
    for draft, accepted in cases(op):
        case, row = accepted.case, eval(as_row(draft), names)
        slots, attrs = draft.table.arguments(row, "float64")
        again = Draft(draft.table, slots | attrs, row.has_open_sizes).accepted().case
        assert again.open_inputs == case.open_inputs
        for name, x in case.expected.items():
            np.testing.assert_array_equal(again.expected[name], x, strict=True)

        def first_result(is_gradient, draft=draft, accepted=accepted):
            source = as_expression(draft, accepted, is_gradient)
            return Expression(source, {}, "float32").run(paddle)[1][0]

        expected = next(iter(case.expected.values()))
        np.testing.assert_array_equal(first_result(False), expected, strict=True)
        if accepted.request:
            gradients = routes.build_legacy(case, accepted.request).run(CPUPlace())
            np.testing.assert_array_equal(first_result(True), gradients[next(iter(gradients))])


def test_a_script_declares_open_sizes():
    draft = replace(draft_of("relu", X=counting(2, 3)), has_open_sizes=True)
    script = forms.spelled_out(draft.accepted().case, None, "pir", "cpu")
    assert "data('X', [-1, -1]," in script.body


def test_shrinking_keeps_only_what_matters():
    x = np.linspace(-3, 3, 24).reshape(2, 3, 4)
    x[1, 2, 1] = np.nan
    draft, checks = draft_of("scale", X=x, scale=-0.75, bias=5.0, bias_after_scale=False), []

    def shows(accepted):
        checks.append(case := accepted.case)
        return np.isnan(case.feed["X"]).any() and case.attrs.get("scale", 1) < 0

    smallest, _ = shrunk(draft, draft.accepted(), shows)
    assert as_row(smallest) == "Case(X=np.float32(nan), scale=-1.0)"
    assert len(checks) <= MOST_CHECKS


def test_a_tie_shrinks_on_both_sides():
    def shows(accepted):
        return (accepted.case.feed["X"] == accepted.case.feed["Y"]).any()

    draft = draft_of("elementwise_max", X=np.float32([3, 0.25]), Y=np.float32([5, 0.25]))
    smallest, _ = shrunk(draft, draft.accepted(), shows)
    assert as_row(smallest) == "Case(X=np.float32(1), Y=np.float32(1))"


@pytest.mark.parametrize(
    ("op", "x", "error", "expected"),
    [
        ("mean", [4096, 1, -4097], 1e-4, True),
        ("mean", [4096, 1, -4097], 1, False),
        ("mean", [1, 2, 3], 1e-4, False),
        ("relu", [0], 1e-30, False),
    ],
)
def test_only_an_ill_conditioned_case_is_set_aside(op, x, error, expected):
    case = draft_of(op, X=np.float32(x)).accepted().case
    seen = compared({"Out": case.expected["Out"] + np.float32(error)}, case.expected)
    assert seen.outcome == "differs"
    assert is_rounding(SubjectCheck(None, case), seen) == expected


@pytest.mark.parametrize(
    ("op", "x", "theirs", "expected"),
    [
        ("tanh", [3], [0.009866118], True),
        ("tanh", [3], [0.0099], False),
        ("layer_norm", [[1, -0.25]], [[-2.040837e-05, 2.040837e-05]], True),
        ("layer_norm", [[1, -0.25]], [[-2.2e-05, 2.2e-05]], False),
        ("reduce_max", [1, 1], [1, 1], False),
        ("relu6", [6], [1], False),
    ],
)
def test_a_gradient_may_cancel(op, x, theirs, expected):
    case, request = draft_of(op, X=np.float32(x)).accepted()
    ours = routes.build_legacy(case, request).run(CPUPlace())
    seen = compared({"X@GRAD": np.float32(theirs)}, ours)
    assert seen.outcome == "differs"
    assert is_rounding(SubjectCheck(None, case, request), seen) == expected


def test_a_fault_is_reported_once_and_then_only_counted(imitation, capsys, monkeypatch):
    op = LegacyOp.named("tanh")
    with Subject(imitation("2.6.2 bent_backwards")) as subject:
        monkeypatch.setattr(op, "recorded", [])
        assert search([op], [subject], 0, 3, with_scripts=True) == 1
        report = capsys.readouterr().out
        assert report.count("tanh: gradient differs") == 1 and "tanh: forward" not in report
        assert "    Case(X=np.float32(1))\n" in report and "paddle.static.gradients" in report
        assert "2.6.2 legacy: X@GRAD float32 0.424" in report

        symptom = Symptom("differs", kind="gradient")
        op.history.append(Fault("It is bent", "", "", "", "", shows=(symptom,)))
        assert search([op], [subject], 0, 3, with_scripts=False) == 0
        assert " 0 known" not in capsys.readouterr().out


@pytest.mark.parametrize(
    ("arguments", "message"), [(["tiel"], "no legacy op matches"), (["--cases=0"], "at least 1")]
)
def test_bad_arguments(arguments, message, capsys):
    with pytest.raises(SystemExit):
        main(arguments)
    assert message in capsys.readouterr().err
