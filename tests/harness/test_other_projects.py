"""The plugin costs nothing to a project that does not use it, and is there for one that does."""

import pytest

from minigraph.migration.results_file import read_run

LAZY = """
class Lazy:
    @property
    def __class__(self):
        raise RuntimeError("the settings are not configured")

settings = Lazy()
"""
OWN_OPTIONS = """
def pytest_addoption(parser):
    parser.addoption("--place", default="Paris")
    parser.addoption("--scan-scale", dest="places")
    parser.addoption("--as-paddle", action="store_true")
"""
OP_TEST = """
class TestMaximum(Maximum, OpTest):
    def test_output(self):
        self.outputs["Out"] += 1
        self.check_output()
"""


def test_nothing_is_imported_or_inspected_and_no_option_clashes(pytester):
    pytester.makeconftest("import sys\nassert 'numpy' not in sys.modules" + OWN_OPTIONS)
    test = """
import sys

def test(request):
    assert settings is not None and request.config.getoption("--place") == "Rome"
    assert request.config.getoption("places") == "large"
    assert not {"numpy", "minigraph"} & sys.modules.keys()
"""
    pytester.makepyfile(test_theirs=LAZY + test)
    result = pytester.runpytest_subprocess("--place", "Rome", "--scan-scale=large")
    result.assert_outcomes(passed=1)


def test_a_project_s_own_as_paddle_is_its_own(pytester):
    pytester.makeconftest(OWN_OPTIONS)
    pytester.makepyfile("import sys\ndef test(): assert 'as_paddle' not in str(sys.meta_path)")
    pytester.runpytest("--as-paddle").assert_outcomes(passed=1)


def test_a_run_that_a_test_ends_has_stopped_early(project, pytester):
    project("def test_a(): pytest.exit('', 0)\ndef test_b(): 1 / 0", "--migration-results=out.json")
    assert read_run(pytester.path / "out.json").stopped_early


def test_an_option_of_a_conftest_further_down_does_not_clash(pytester):
    pytester.makepyfile(**{"deep/conftest": OWN_OPTIONS, "deep/test_theirs": "def test(): pass"})
    pytester.runpytest().assert_outcomes(passed=1)


def test_the_long_form_serves_where_the_short_one_is_taken(project, pytester):
    pytester.makeconftest(OWN_OPTIONS)
    result = project(OP_TEST, "--place", "Rome", "--minigraph-place", "cpu", "-k", "translated")
    result.assert_outcomes(passed=1, failed=1)
    result.stdout.fnmatch_lines(["*rerun: pytest * --minigraph-place cpu"])


def test_the_value_of_a_short_form_is_not_taken_for_a_path(project, pytester):
    pytester.makeini("[pytest]\ntestpaths = unit")
    pytester.makepyfile(**{"unit/conftest": OWN_OPTIONS, "unit/test_theirs": "def test(): pass"})
    project(None, "--migration-results", "out.json", "--place=Rome").assert_outcomes(passed=1)


def test_an_op_test_may_use_a_lazy_object(project):
    source = "class TestMaximum(Maximum, OpTest):\n    def test_it(self):\n"
    source += "        assert settings is not None\n        self.check_output()"
    project(LAZY + source, "--place", "cpu").assert_outcomes(passed=9)


@pytest.mark.parametrize("workers", ["0", "2"])
def test_it_starts_when_a_test_file_imports_minigraph(project, pytester, workers):
    fixture = "@pytest.fixture(autouse=True)\ndef ir():\n    import minigraph\n"
    fixture += "    return minigraph.static.Program().ir"
    pytester.makeconftest("import pytest\n" + fixture)
    dual = "@test_with_pir_api\n@fresh()\ndef test_dual(ir):\n"
    dual += "    assert paddle.ones([1]).program.ir == ir"
    pytester.makepyfile(test_mine=project.preamble + dual + OP_TEST)
    result = pytester.runpytest_subprocess("-n", workers, "-k", "cpu")
    result.assert_outcomes(passed=5, failed=3)
    result.stdout.re_match_lines([r"elementwise_max +1 FAILED of 2 .*"])


def test_a_plain_test_is_marked_by_what_its_file_imports(project, pytester):
    pytester.makepyfile(test_other="def test_other(): 'minigraph'")
    result = project("def test_own(): pass", "-m", "pir")
    result.assert_outcomes(passed=1, deselected=1)
    result.stdout.fnmatch_lines(["*::test_own PASSED*"])


def test_every_failure_has_a_command_and_a_tuned_run_says_so(project, pytester, monkeypatch):
    monkeypatch.setenv("MINIGRAPH_GPU_TUNED", "1")
    pytester.makepyfile(test_broken="1 / 0")
    options = "--place=standin", "--migration-results=out.json", "--continue-on-collection-errors"
    project(OP_TEST + "\ndef test_plain(): assert False", *options)
    run = read_run(pytester.path / "out.json")
    assert [failure.rerun for failure in run.other_failures] == [
        f"MINIGRAPH_GPU_TUNED=1 pytest {test} --place standin"
        for test in ("test_broken.py", "test_mine.py::test_plain")
    ]
    assert {result.is_tuned for result in run.results} == {True}
