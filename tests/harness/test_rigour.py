"""The plugin fails tests that could pass by accident, and says what to write instead."""

import re

import pytest

pytestmark = pytest.mark.pir

OP_TEST = """
{decorator}
class TestIt(Maximum, OpTest):
    {method_decorator}
    def test_output(self):
        {output}

    def test_gradient(self):
        {gradient}
"""
SOUND = {
    "decorator": "",
    "method_decorator": "",
    "output": "self.check_output()",
    "gradient": "self.check_grad(['X'], 'Out')",
}
WRONG = "self.outputs['Out'] += 1; self.check_output()"
CAUGHT = "self.outputs['Out'] += 1; self.assertRaises(AssertionError, self.check_output)"
INTEGERS = "self.inputs['X'] = self.inputs['Y'] = self.outputs['Out'] = [1, 2]; self.check_output()"


def op_test(project, **changes):
    """Runs `test_output` alone, by one route, as a shard might."""
    return project(
        OP_TEST.format(**SOUND | changes), "--place", "cpu", "-k", "output and translated"
    )


@pytest.mark.parametrize(
    ("changes", "advice"),
    [
        ({"output": f"{CAUGHT}; self.skipTest('flaky')"}, "caught the error"),
        ({"output": "pass"}, "never compares anything. Call self.check_output"),
        (
            {"output": CAUGHT},
            "caught the error",
        ),
        (
            {"output": "self.check_output(); paddle.ones([1])"},
            "leaves 1 op.s. in the default programs, the first from .*test_mine.py:",
        ),
        ({"gradient": "pass"}, "elementwise_max is differentiable.*skip_check_grad_ci"),
        ({"output": "self.check_output(atol=1e-5)"}, "atol=1e-05 is looser than 1e-13.*reason="),
        ({"output": "self.check_output(rtol=np.nan)"}, "rtol=nan is looser"),
        (
            {"output": "self.check_grad(['X'], 'Out', max_relative_error=0.005)"},
            "max_relative_error=0.005 is looser than 1e-06",
        ),
        ({"method_decorator": "@unittest.skip('')"}, "skipped with no reason"),
        ({"method_decorator": "@pytest.mark.skip"}, "skipped with no reason"),
        ({"decorator": "@unittest.skip(' ')"}, "skipped with no reason"),
        ({"output": "pytest.skip()"}, "skipped with no reason"),
        ({"output": WRONG, "method_decorator": "@unittest.expectedFailure"}, "known_gap"),
        ({"output": WRONG, "method_decorator": "@pytest.mark.xfail(reason='lax')"}, "strict"),
        ({"output": WRONG, "method_decorator": "@pytest.mark.xfail(strict=True)"}, "a reason"),
        ({"method_decorator": "@known_gap('long since mended')"}, "long since mended"),
    ],
)
def test_an_op_test_is_rejected(project, changes, advice):
    result = op_test(project, **changes)
    assert result.ret == pytest.ExitCode.TESTS_FAILED
    assert re.search(advice, result.stdout.str())
    assert not re.search(r"elementwise_max +\S+( \+ 0)? +not run +1 \+", result.stdout.str())


@pytest.mark.parametrize(
    ("changes", "outcome"),
    [
        ({}, "passed"),
        ({"gradient": "pass", "decorator": "@skip_check_grad_ci('all ties')"}, "passed"),
        (
            {
                "gradient": "pass",
                "output": INTEGERS,
            },
            "passed",
        ),
        ({"output": "self.check_output(atol=1e-5, reason='a float32 reference')"}, "passed"),
        ({"output": "self.check_output(atol=0, rtol=0)"}, "passed"),
        ({"method_decorator": "@unittest.skip('needs a GPU')"}, "skipped"),
        ({"output": WRONG, "method_decorator": "@known_gap('off by one')"}, "xfailed"),
        ({"decorator": "@known_gap('rounding', places=['gpu'])"}, "passed"),
        ({"decorator": "@known_gap('no API', routes=['pir'])"}, "passed"),
    ],
)
def test_an_op_test_is_accepted(project, changes, outcome):
    op_test(project, **changes).assert_outcomes(**{outcome: 1})


@pytest.mark.parametrize("name", ["test_it", "helper"])
@pytest.mark.parametrize(
    ("body", "advice"),
    [
        ("with OldIrGuard(), fresh(): paddle.ones([1])", "built no PIR op"),
        ("paddle.ones([1])", "in the default programs"),
        (
            "with static.program_guard(static.Program()): static.create_parameter([1], 'float32')",
            "in the default programs",
        ),
    ],
)
def test_a_dual_test_is_rejected(project, name, body, advice):
    caller = "def test_caller(): helper()" if name == "helper" else ""
    source = f"@test_with_pir_api\ndef {name}():\n    {body}\n{caller}"
    result = project(source, "--place", "cpu", "-m", "pir")
    result.assert_outcomes(failed=1)
    assert advice in result.stdout.str()


def test_the_rules_leave_other_tests_alone(project):
    source = """
def test_nothing(): pass

@pytest.mark.skip
def test_skipped(): pass

@pytest.mark.xfail
def test_lax(): assert False

def test_default_program():
    paddle.ones([1])
"""
    project(source).assert_outcomes(passed=2, skipped=1, xfailed=1)


def test_a_slip_in_a_test_is_no_known_gap(project):
    decorator = '@paddle.testing.known_gap("why")'
    op_test(project, method_decorator=decorator, output="self.chek_output()").assert_outcomes(
        failed=1
    )
    op_test(project, method_decorator=decorator, output=WRONG).assert_outcomes(xfailed=1)


def test_a_fixture_cannot_turn_the_legacy_item_into_a_second_pir_one(project):
    result = project(
        """
@pytest.fixture(autouse=True)
def always_pir():
    with IrGuard():
        yield

@test_with_pir_api
def test_it():
    with fresh():
        static.data("x", [1])
""",
        "--place=cpu",
    )
    result.assert_outcomes(failed=2)  # the PIR item has no legacy run to be compared with
    result.stdout.fnmatch_lines(["A fixture has put this legacy item under the other IR*"])
