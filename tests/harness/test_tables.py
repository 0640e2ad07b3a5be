"""Each check that runs from a table can fail."""

import unittest

import numpy as np
import pytest

import minigraph as paddle
from minigraph.core.dtypes import INEXACT, float32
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
        (Case(X=(2,), slope=0.5).gives([0, 0]), "slope"),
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
    assert "NameError" in failures(api_cases(Call("y")))
