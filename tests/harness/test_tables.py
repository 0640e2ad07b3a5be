"""Each check that runs from a table can fail."""

import unittest

import numpy as np
import pytest

import minigraph as paddle
from minigraph.core.dtypes import ALL, INEXACT, float32
from minigraph.ir.legacy import LegacyOp
from minigraph.ir.onnx_rules import ONNX_RULES
from minigraph.ir.pir import PirOp
from minigraph.ir.rules import RULES
from minigraph.nn import functional as F
from minigraph.testing import Call, Case, api_cases, op_cases

LEGACY, PIR = LegacyOp.named("leaky_relu"), PirOp.named("pd_op.leaky_relu")
PLAIN = Case(X=(3, 4), alpha=0.25).on("float32")


def leaky(X, alpha):
    return np.where(X < 0, alpha * X, X)


def table(*rows):
    return op_cases("leaky_relu", F.leaky_relu, PLAIN, *rows, reference=leaky)


def failures(cls):
    result = unittest.TestResult()
    unittest.defaultTestLoader.loadTestsFromTestCase(cls).run(result)
    assert result.testsRun
    return "".join(text for _, text in result.failures + result.errors)


def test_right_rows_pass():
    rows = PLAIN.onnx(), Call("F.leaky_relu(x, 0.5)", x=[-1]).gives([-0.5]).and_gradient([0.5])
    assert failures(table(*rows)) == ""


def test_the_first_case_runs_in_every_dtype_that_the_op_declares():
    names = dir(op_cases("leaky_relu", None, Case("a", X=(2,), alpha=0.5), reference=leaky))
    found = [name.removeprefix("test_a_") for name in names if name.startswith("test_a_")]
    assert found == ["bfloat16", "float16", "float32", "float64"]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (PLAIN.means(alpha=0.5), "differs from the test's reference"),
        (Case(X=[-1], alpha=0.5).gives([-1]), "differs from the test's reference"),
        (Case(X=[-1], alpha=0.5).gradients(X=[1]), "differs from user_defined_grads"),
        (PLAIN.satisfies(lambda outputs: False), "the checker returned False"),
        (PLAIN.via(lambda x, alpha: F.relu(x)), "route pir"),
        (PLAIN.raises(ValueError), "DID NOT RAISE"),
        (PLAIN.onnx(False), "engine and other ops"),
        (Call("x * 2", x=[1]).gives([3]), "is float32 [2], but should be float32 [3]"),
        (Call("x * 2", x=[1]).gives(np.float64([2])), "should be float64"),
        (Call("x * 2", x=[1]).and_gradient([1]), "grad(x * 2) is float32 [2]"),
        (Call("x * 2", x=[1]).raises(TypeError), "DID NOT RAISE"),
        (Call("x.mean(3)", x=[1]).raises(ValueError, "other words"), "other words"),
        (Call("data([-1, 2]).mean(1)").infers([2]), "the shapes are [[-1]]"),
        (Call("x.squeeze()", x=(1, 2)).gives([1, 2]).open_sizes(), "gave float32[2]"),
        (Call("x + paddle.framework.in_pir_mode()", x=[1]), "in the legacy IR, but"),
    ],
)
def test_a_wrong_row_fails(row, message):
    assert message in failures(table(row))


@pytest.mark.parametrize(("dtypes", "message"), [((float32,), "not declare"), (INEXACT, "complex")])
def test_the_declared_dtypes_must_be_the_kernel_s(monkeypatch, dtypes, message):
    monkeypatch.setattr(LEGACY, "dtypes", dtypes)
    first = Case(X=(3, 4), alpha=0.25)
    assert message in failures(op_cases("leaky_relu", None, first, reference=leaky))


def test_a_rule_that_is_wrong_only_for_open_sizes(monkeypatch):
    def rule(build, op):
        return build(PIR, op.X, 0.0 if -1 in op.X.shape else op.alpha)

    monkeypatch.setitem(RULES, LEGACY, rule)
    assert "route pir_translated with open sizes" in failures(table())


@pytest.mark.parametrize(("definition", "suffix"), [(LEGACY, ".pdmodel"), (PIR, ".json")])
def test_a_wrong_file_form(monkeypatch, definition, suffix):
    def saved_as(build, op):
        return build(definition, vars(op)[definition.signature.inputs[0]], 0.5)

    monkeypatch.setattr(definition.storage, "rule", saved_as)
    assert f"from a {suffix}" in failures(table())


def test_a_wrong_onnx_rule_shows_in_a_row_that_does_not_mention_it(monkeypatch):
    def rule(onnx, op):
        return onnx("LeakyRelu", op.x, alpha=0.25)

    monkeypatch.setitem(ONNX_RULES, PIR, ONNX_RULES[PIR]._replace(build=rule))
    assert failures(table(PLAIN.onnx())) == ""
    assert "has changed" in failures(table(PLAIN.onnx(), Case(X=(3, 4), alpha=0.5)))


def test_mistakes_in_a_table_are_named():
    with pytest.raises(ValueError, match="must say 'no such words', but 0 do"):
        Call("x").differs("no such words")
    with pytest.raises(ValueError, match="needs a Case"):
        op_cases("relu", F.relu, Call("x"))
    assert "needs gives" in failures(op_cases("abs", paddle.abs, Case(X=(2,))))
    assert ".using(y=...)" in failures(api_cases(Call("y")))


@pytest.mark.parametrize(
    ("make", "error", "message"),
    [
        (lambda: table([PLAIN]), TypeError, r"row 2 .* a list; unpack it with \*"),
        (lambda: table(PLAIN.onnx), TypeError, r"call it: \.onnx\(\)"),
        (lambda: table(None), TypeError, "a Case or a Call, but is a NoneType"),
        (lambda: api_cases(PLAIN), TypeError, "row 1 must be a Call, but is a Case"),
        (lambda: op_cases("relu", PLAIN, PLAIN), TypeError, "must come before its rows"),
        (lambda: table(Case(Input=(2,))), ValueError, "gives 'Input', .* there are 'X', 'alpha'"),
        (lambda: table(PLAIN.means(alfa=1)), ValueError, "means 'alfa', .* mean 'alpha'"),
        (lambda: op_cases("relu", None, PLAIN, unchecked="Y"), ValueError, "no output 'Y'"),
    ],
)
def test_a_malformed_table_is_refused(make, error, message):
    with pytest.raises(error, match=message):
        make()


def test_a_declared_dtype_that_the_kernel_refuses_is_blamed_on_the_declaration(monkeypatch):
    monkeypatch.setattr(LEGACY, "dtypes", ALL)
    first = Case(X=(2,), alpha=0.25).on("bool")
    found = failures(op_cases("leaky_relu", None, first, reference=lambda X: -X))
    assert "declares bool, but refuses it. An op's `dtypes=`" in found


def test_some_case_must_check_each_output():
    def unchecked(*rows, **options):
        cls = op_cases("layer_norm", None, Case(X=(2, 3)), *rows, reference=lambda X: X, **options)
        return cls("test_every_output_is_checked").run().failures

    with_a_mean = Case(X=(2, 3)).gives(Mean=[0, 0])
    assert "no case checks Mean" in unchecked()[0][1]
    assert "no case checks Variance" in unchecked(with_a_mean)[0][1]
    assert not unchecked(with_a_mean, unchecked="Variance")


def test_a_call_may_use_other_functions_and_is_then_not_for_paddle():
    rows = Call("api(x, 0.5)", x=[-1]).gives([-0.5]), Call("f(x)", x=[-1]).using(f=abs).gives([1])
    cls = table(*rows)
    assert failures(cls) == ""
    assert not any(call.row.is_for_paddle for call in cls.calls)


def test_the_gradient_of_several_results_is_that_of_the_inexact_ones():
    row = Call("(x.argmax(), x * 2, x * x)", x=[3, 5]).and_gradient([2 + 6, 2 * (2 + 10)])
    assert failures(api_cases(row)) == ""


@pytest.mark.parametrize("lost", ["make()", "TestA = make()"])
def test_a_table_that_no_name_holds_stops_its_file(pytester, lost):
    pytester.makepyfile(
        test_mine=f"""
        from minigraph.testing import Call, api_cases
        make = lambda: api_cases(Call("x", x=[1]))
        class TestDerived(make()): pass
        {lost}
        TestA = make()
        """
    )
    pytester.runpytest().stdout.fnmatch_lines(["*the table at test_mine.py:4 would never run*"])
