"""An op test runs once for all of its routes, unless that could hide something."""

import pytest

pytestmark = pytest.mark.pir

COUNTING = """
class TestIt(Maximum, OpTest):
    test_gradient = None
    no_grad_check_reason = "it is about outputs"

    def test_output(self):
        print("<ran>")
        self.check_output()
        {}
"""


def run(project, more="", *options):
    result = project(COUNTING.format(more), "-s", "--place", "cpu", "--tb=no", *options)
    return result.stdout.str().count("<ran>"), result.parseoutcomes()


@pytest.mark.parametrize("more", ["", "self.check_grad(['X', 'Y'], 'Out')"])
@pytest.mark.parametrize(("options", "items"), [((), 3), (("-k", "pir"), 2)])
def test_the_routes_share_one_run(project, more, options, items):
    runs, outcomes = run(project, more, *options)
    assert (runs, outcomes["passed"]) == (1, items)


@pytest.mark.parametrize(
    "more",
    [
        "assert not paddle.framework.in_pir_mode()",
        "assert static.Program().ir == 'legacy'",
        "assert static.default_main_program().ir == 'legacy'",
        "assert static.data('x', [1]).program.ir == 'legacy'",
    ],
)
def test_a_test_that_depends_on_its_ir_runs_under_each(project, more):
    assert run(project, more) == (3, {"passed": 1, "failed": 2})


def test_a_route_that_fails_runs_for_itself_and_fails_alone(project):
    assert run(project, "\n    python_api = paddle.minimum") == (2, {"passed": 2, "failed": 1})


def test_no_route_passes_for_a_test_that_fails_after_its_checks(project):
    assert run(project, "assert False") == (3, {"failed": 3})


def test_a_fixture_gets_each_route_a_run_of_its_own(project):
    fixture = "\n@pytest.fixture(autouse=True)\ndef theirs(): pass"
    assert run(project, fixture) == (3, {"passed": 3})


def test_an_error_in_teardown_shows_in_every_route(project):
    runs, outcomes = run(project, "self.addCleanup(int, 'x'); self.addCleanup(int, 'y')")
    assert (runs, "passed" in outcomes) == (3, False)


def test_a_route_that_is_wrong_only_once_fails(project):
    once = """
    apis = [paddle.maximum, paddle.minimum]
    python_api = staticmethod(lambda x, y: TestIt.apis.pop()(x, y))"""
    assert run(project, once) == (2, {"passed": 2, "failed": 1})
