"""Each of OpTest's comparisons can fail, and says where. These run as plain unittest does."""

import re
import unittest
from functools import wraps

import numpy as np
import pytest

import minigraph as paddle
from minigraph.ir.legacy import LegacyOp
from minigraph.ir.pir import PirOp
from minigraph.ir.rules import RULES
from minigraph.kernels.math import unary
from minigraph.pir_utils import test_with_pir_api
from minigraph.testing import OpTest, skip_check_grad_ci

pytestmark = [pytest.mark.pir, pytest.mark.usefixtures("scratch_registry")]

X = np.array([[-1.0, 2.0], [3.0, -4.0]])
OUT = np.array([[-0.25, 2.0], [3.0, -1.0]])


def problem(check, **fields):
    """The message with which a leaky_relu case fails, or "" if it passes."""
    defaults = {
        "op_type": "leaky_relu",
        "python_api": paddle.nn.functional.leaky_relu,
        "inputs": {"X": X},
        "attrs": {"alpha": 0.25},
        "outputs": {"Out": OUT},
        "test": check,
    }
    result = type("Case", (OpTest,), defaults | fields)("test").run()
    return "".join(text for _, text in result.failures + result.errors)


def forward(test):
    test.check_output()


def gradient(test):
    test.check_grad(["X"], "Out")


def plant(monkeypatch, definition, meaning):
    monkeypatch.setattr(definition, "lower", meaning)


@pytest.mark.parametrize("check", [forward, gradient])
def test_a_right_case_passes(check):
    assert problem(check) == ""


def test_a_wrong_output_names_route_place_element_and_amount_and_shows_both_programs():
    text = problem(forward, outputs={"Out": OUT + np.array([[0, 0], [0.5, 0.001]])})
    assert (
        "leaky_relu, route legacy, place cpu: Out differs from the test's reference: 2 of 4 "
        "elements differ; the worst is element [1, 0]: 3.0 against 3.5, off by 0.5"
    ) in text
    assert re.search(r"legacy program:.*= leaky_relu.*PIR program:.*pd_op.leaky_relu", text, re.S)
    assert "rerun: python -m unittest test_op_test.Case.test" in text


def test_a_wrong_rule_shows_on_the_translated_route_alone():
    RULES[LegacyOp.named("leaky_relu")] = lambda build, op: build("pd_op.leaky_relu", op.X)
    assert "route pir_translated, place cpu: Out is not identical" in problem(forward)


def test_a_wrong_rule_back_shows_too():
    RULES[PirOp.named("pd_op.leaky_relu")] = lambda build, op: build("leaky_relu", op.x)
    assert "route pir_translated and back, place cpu: Out is not identical" in problem(forward)


@pytest.mark.parametrize("check", [forward, gradient])
def test_the_pir_route_uses_no_rule(check):
    RULES.clear()
    assert "no rule translates the legacy op" in (text := problem(check))
    assert "route pir_translated," in text  # which follows the pir route
    assert problem(check, python_api=None) == ""
    assert "route pir," in problem(check, python_api=lambda x, alpha: x * alpha)


def test_routes_must_agree_in_the_last_bit(monkeypatch):
    slope = np.nextafter(0.25, 1)
    plant(monkeypatch, PirOp.named("pd_op.leaky_relu"), lambda x, **_: unary.leaky_relu(x, slope))
    assert "route pir, place cpu: Out is not identical" in problem(forward)


def test_a_gradient_that_is_wrong_in_pir_alone(monkeypatch):
    plant(monkeypatch, PirOp.named("pd_op.leaky_relu_grad"), lambda out_grad, **_: out_grad)
    assert "route pir, place cpu: X@GRAD is not identical" in problem(gradient)


def test_a_kernel_that_is_wrong_in_both_irs_meets_finite_differences(monkeypatch):
    monkeypatch.setattr(unary.leaky_relu_grad, "compute", lambda xp, x, grad, slope: grad)
    assert "X@GRAD differs from finite differences: 2 of 4 elements" in problem(gradient)


def test_a_kernel_must_give_the_type_that_was_inferred(monkeypatch):
    monkeypatch.setattr(unary.leaky_relu, "compute", lambda xp, x, slope: x.astype("float32"))
    assert "Out is float32[2, 2], but was inferred as float64[2, 2]" in problem(forward)


def test_a_kernel_cannot_write_to_its_input(monkeypatch):
    monkeypatch.setattr(unary.leaky_relu, "compute", lambda xp, x, slope: x.__imul__(2))
    assert "read-only" in problem(forward)


def test_user_defined_grads_are_those_of_the_mean_as_in_paddle():
    slopes = np.where(X < 0, 0.25, 1)
    assert problem(lambda t: t.check_grad(["X"], "Out", user_defined_grads=[slopes / 4])) == ""
    wrong = problem(lambda t: t.check_grad(["X"], "Out", user_defined_grads=[slopes]))
    assert "X@GRAD differs from user_defined_grads" in wrong


def test_a_customized_check_can_fail():
    text = problem(lambda t: t.check_output_customized(lambda outs: t.assertLess(outs[0].max(), 3)))
    assert "not less than 3" in text


def test_paddle_s_other_switches_are_accepted():
    assert problem(lambda t: t.check_output(check_dygraph=False, check_prim_pir=True)) == ""


@pytest.mark.parametrize(
    ("check", "fields", "message"),
    [
        (forward, {"op_type": None}, "set self.op_type before the check"),
        (forward, {"op_type": "leaky"}, "did you mean 'leaky_relu'"),
        (forward, {"outputs": {"out": OUT}}, "has no output 'out'; did you mean 'Out'"),
        (forward, {"outputs": {"Out": OUT.astype("f4")}}, "the dtype is float64 against float32"),
        (forward, {"outputs": {"Out": OUT[0]}}, "the shape is [2, 2] against [2]"),
        (forward, {"attrs": {"alfa": 1}}, "no attribute 'alfa'; did you mean 'alpha'"),
        (forward, {"inputs": {"X": (X, [[2]])}}, "there are no ragged tensors"),
        (forward, {"inputs": {"X": [("a", X), ("a", X)]}}, "two arrays are named 'a'"),
        (forward, {"python_api": lambda x, alpha: None}, "python_api must return"),
        (forward, {"inputs": {"X": X * np.nan}, "outputs": {"Out": X * np.nan}}, "equal_nan=True"),
        (forward, {"python_api": lambda x, alpha: (x, x)}, "returned 2 result(s), for ['Out']"),
        (forward, {"python_api": paddle.reshape}, "the op's order is (X, alpha)"),
        (
            lambda t: t.check_output_customized(lambda outs: (outs[0] > 0).all()),
            {},
            "returned False",
        ),
        (lambda t: t.check_output(no_check_set=["Out"]), {}, "leaves nothing to check"),
        (lambda t: t.check_output(check_pri=True), {}, "no argument 'check_pri'"),
        (lambda t: t.check_grad(["Y"], "Out"), {}, "this case has no input 'Y'"),
        (lambda t: t.check_grad([], "Out"), {}, "at least one input"),
        (lambda t: t.check_grad(["X"], "Out", {"X"}), {}, "no gradient reaches X"),
        (lambda t: t.check_grad(["X"], "Out", user_defined_grads=[X, X]), {}, "has 2 array(s)"),
    ],
)
def test_a_mistake_in_a_case_is_named(check, fields, message):
    assert message in problem(check, **fields)


def test_an_output_that_python_out_sig_promises_must_be_returned():
    dropout = {"op_type": "dropout", "attrs": {"dropout_prob": 0.0}, "outputs": {"Out": X}}
    text = problem(forward, **dropout, python_api=lambda x: x * 1, python_out_sig=["Out", "Mask"])
    assert "returned 1 result(s), for ['Out', 'Mask']" in text


def test_a_reference_may_have_numpy_s_default_dtype_where_the_case_names_the_result_s():
    filled = {"op_type": "fill_constant", "inputs": {}, "attrs": {"shape": [2], "value": 3}}
    assert problem(forward, **filled, python_api=None, outputs={"Out": np.full(2, 3)}) == ""
    summed = {"op_type": "reduce_sum", "inputs": {"X": np.ones(2, "int32")}, "attrs": {}}
    text = problem(forward, **summed, python_api=None, outputs={"Out": np.array(2.0)})
    assert "the dtype is int64 against float64" in text


def test_the_decorator_above_parameterized_is_an_error():
    with pytest.raises(TypeError, match=r"put it below @parameterized\.expand"):
        test_with_pir_api(None)


def test_skipping_the_gradient_check_needs_a_reason():
    with pytest.raises(AssertionError, match="give the reason"):
        skip_check_grad_ci(" ")


def test_without_pytest_a_dual_test_runs_under_each_ir_after_its_own_set_up():
    seen = []

    class Case(unittest.TestCase):
        def setUp(self):
            self.x = paddle.static.Program()

        @test_with_pir_api
        def test(self):
            with paddle.static.program_guard(paddle.static.Program()):
                seen.append((self.x.ir, paddle.ones([1]).program.ir))

    assert Case("test").run().wasSuccessful()
    assert seen == [("legacy", "legacy"), ("PIR", "PIR")]


def test_an_absent_attribute_takes_the_function_s_default():
    table = {"W": np.ones((2, 2)), "Ids": np.array([1])}
    case = {"op_type": "lookup_table_v2", "attrs": {}, "outputs": {"Out": np.ones((1, 2))}}
    assert problem(forward, **case, inputs=table, python_api=paddle.nn.functional.embedding) == ""


def test_or_the_op_s_where_that_differs():
    assert problem(forward, attrs={}, outputs={"Out": np.where(X < 0, 0.02 * X, X)}) == ""


def test_a_wrapper_that_updates_in_place_is_judged_by_its_op_s_results():
    def step(param, rate, grad, master_param=None, multi_precision=False):
        paddle._C_ops.sgd_(param, rate * factor, grad, master_param, multi_precision)

    inputs = {"Param": X, "Grad": X, "LearningRate": np.array([0.5])}
    case = {"op_type": "sgd", "inputs": inputs, "attrs": {}, "outputs": {"ParamOut": X / 2}}
    for factor, is_right in ((1, True), (2, False)):  # noqa: B007
        text = problem(forward, **case, python_api=step, python_out_sig=["Out"])
        assert ("ParamOut is not identical" in text, text == "") == (not is_right, is_right)


def test_a_given_step_is_not_scaled():
    def check(test):
        test.check_grad(["X"], "Out", numeric_grad_delta=1e-3)

    case = {"inputs": {"X": np.full((1, 3), 1000.0)}, "outputs": {"Out": np.full((1, 3), 1 / 3)}}
    assert problem(check, op_type="softmax", python_api=paddle.softmax, attrs={}, **case) == ""


@pytest.mark.parametrize("check", [forward, gradient])
@pytest.mark.parametrize(
    ("op", "api", "attrs", "out"),
    [
        ("cast", paddle.cast, {"out_dtype": "float32"}, np.float32(X)),
        ("reduce_sum", paddle.sum, {"dim": [0]}, X.sum(0)),
    ],
)
def test_an_attribute_that_changes_nothing_excuses_no_difference(check, op, api, attrs, out):
    @wraps(api)
    def wrong(x, *rest):
        return api(x * 2, *rest)

    case = {"op_type": op, "attrs": attrs | {"in_dtype": "float64"}, "outputs": {"Out": out}}
    assert not problem(check, python_api=api, **case)
    assert "is not identical to the legacy route's" in problem(check, python_api=wrong, **case)
