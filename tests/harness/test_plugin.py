"""The pytest plugin, as a user's project meets it."""

import re
import shlex

import pytest

import minigraph

pytestmark = pytest.mark.pir

ONE_OF_EACH = """
class TestMaximum(Maximum, OpTest):
    pass

@test_with_pir_api
@fresh()
def test_dual():
    assert static.Executor().run(fetch_list=paddle.ones([1]))[0] == 1

class TestPlain(unittest.TestCase):
    @test_with_pir_api
    @fresh()
    def test_method(self):
        assert static.Executor().run(fetch_list=paddle.ones([1]))[0] == 1

    @pytest.mark.legacy_ir
    def test_unrelated(self):
        assert 1 + 1 == 2

def test_default_ir():
    assert static.Program().ir == "PIR"

@pytest.mark.legacy_ir
def test_old_ir():
    with OldIrGuard():
        assert static.Program().ir == "legacy"
"""
RUN_PIR = {
    *(f"test_{k}[{r}-cpu]" for k in ("output", "gradient") for r in ("pir", "pir_translated")),
    *("test_dual[pir-cpu]", "test_method[pir-cpu]", "test_default_ir"),
}
RUN_NO_PIR = {
    *(f"test_{name}[legacy-cpu]" for name in ("output", "gradient", "dual", "method")),
    *("test_unrelated", "test_old_ir"),
}


def ended(result, outcome="PASSED"):
    return set(re.findall(rf"::([^:\s]+) {outcome}", result.stdout.str()))


@pytest.mark.parametrize(
    ("selection", "expected"),
    [
        ((), RUN_PIR | RUN_NO_PIR),
        (("-k", "pir"), RUN_PIR),
        (("-m", "pir"), RUN_PIR),
        (("-k", "not pir"), RUN_NO_PIR),
    ],
)
def test_ids_show_route_and_place_and_select_by_ir(project, selection, expected):
    result = project(ONE_OF_EACH, "--place", "cpu", *selection)
    assert ended(result) == expected
    result.assert_outcomes(passed=len(expected))


def test_the_table_counts_only_what_ran(project):
    result = project(ONE_OF_EACH, "--place", "cpu", "-k", "translated and output")
    result.stdout.re_match_lines([r"elementwise_max +1 \+ 0 +not run +1 \+ 0( +not run){3}"])


def test_a_stand_in_has_columns_of_its_own(project):
    result = project(ONE_OF_EACH, "--place", "standin", "-k", "Maximum")
    result.stdout.re_match_lines([r"elementwise_max( +not run){6}( +1 \+ 1){3}"])


def test_unrelated_tests_get_no_summary(project):
    result = project(ONE_OF_EACH, "-k", "unrelated")
    result.assert_outcomes(passed=1)
    result.stdout.no_fnmatch_line("*= minigraph =*")


@pytest.mark.skipif(minigraph.is_compiled_with_cuda(), reason="this machine has a GPU")
def test_a_missing_gpu_is_counted_or_if_asked_for_an_error(project):
    project(ONE_OF_EACH).stdout.fnmatch_lines(["10 GPU cases not run: CuPy *"])
    result = project(None, "--place", "gpu")
    assert result.ret == pytest.ExitCode.USAGE_ERROR
    result.stderr.fnmatch_lines(["*--place gpu: cannot run on GPU 0: CuPy *"])


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ("self.python_api = None", "the case has no python_api"),
        (
            "self.inputs['Y'] = y = np.arange(3.0) / 3; self.attrs = {'axis': 0}; "
            "self.outputs = {'Out': np.maximum(self.inputs['X'], y[:, None])}",
            "python_api cannot express axis=0",
        ),
    ],
)
def test_a_route_that_cannot_express_a_case_is_not_applicable(project, change, reason):
    source = f"""
class TestMaximum(Maximum, OpTest):
    def setUp(self):
        super().setUp()
        {change}
"""
    result = project(source, "--place", "cpu", "-rs")
    assert ended(result, "N/A") == {"test_output[pir-cpu]", "test_gradient[pir-cpu]"}
    result.assert_outcomes(passed=4, skipped=2)
    result.stdout.re_match_lines([r"elementwise_max +1 \+ 1 +n/a +1 \+ 1 .*", f".*{reason}"])


def test_the_rerun_command_runs_the_one_failure(project):
    source = """
class TestMaximum(Maximum, OpTest):
    def test_output(self):
        self.outputs["Out"][1, 2] += 0.5
        self.check_output()
"""
    first = project(source, "--place", "cpu", "-k", "translated")
    first.stdout.re_match_lines([r"elementwise_max +1 FAILED of 2 .*"])
    _, *arguments = shlex.split(re.search(r"rerun: (.*)", first.stdout.str())[1])
    again = project(None, *arguments)
    assert ended(again, "FAILED") == {"test_output[pir_translated-cpu]"}
    again.assert_outcomes(failed=1)


def test_set_up_runs_anew_for_each_ir_with_fresh_programs_scope_and_seed(project):
    source = """
class TestFresh(unittest.TestCase):
    def setUp(self):
        assert not static.default_main_program().global_block().ops
        assert not static.global_scope().local_var_names()
        self.enterContext(fresh())
        self.weight = static.create_parameter([3], "float32")
        self.number = np.random.rand()

    @test_with_pir_api
    def test_it(self):
        assert self.weight.program.ir == static.Program().ir
        assert self.number == np.random.RandomState(123).rand()
        static.Executor().run(static.default_startup_program())
        static.Executor().run(fetch_list=self.weight + paddle.rand([3]))
"""
    result = project(source, "--place", "cpu")
    result.assert_outcomes(passed=2)
    result.stdout.fnmatch_lines(["*: 1 fetched arrays were identical in both IRs*"])


@pytest.mark.parametrize(("differs", "failed"), [("", 1), ("(differs='it asks for the IR')", 0)])
def test_a_dual_test_is_held_to_its_legacy_bits_even_when_run_alone(project, differs, failed):
    source = f"""
class TestDual:
    def setup_method(self):
        self.value = 0.0 if paddle.framework.in_pir_mode() else -0.0

    @pytest.mark.parametrize("size", [2])
    @test_with_pir_api{differs}
    @fresh()
    def test_zero(self, size):
        assert not static.Executor().run(fetch_list=paddle.full([size], self.value))[0].any()
"""
    result = project(source, "--place", "cpu", "-k", "pir")
    result.assert_outcomes(failed=failed, passed=1 - failed)
    if failed:
        result.stdout.fnmatch_lines(
            ["*route pir, place cpu: fetch_list?0? of run 1*0.0 against -0.0*", "*fill_constant*"]
        )


def test_a_check_for_one_place_does_not_pass_for_another(project):
    source = """
class TestMaximum(Maximum, OpTest):
    def test_output(self):
        self.check_output_with_place(paddle.CPUPlace())

    def test_gradient(self):
        for place in get_places():
            self.check_grad_with_place(place, ["X"], "Out")

@test_with_pir_api
@fresh()
def test_dual():
    assert static.Executor(paddle.CPUPlace()).run(fetch_list=paddle.ones([1]))[0] == 1
"""
    result = project(source, "--place", "standin")
    assert {name.partition("[")[0] for name in ended(result, "N/A")} == {"test_output", "test_dual"}
    result.assert_outcomes(passed=3, skipped=5)


IR_DEPENDENT = """
def fetch(value):
    with fresh():
        static.Executor().run(fetch_list=paddle.full([1], value))

def differ():
    fetch(float(paddle.framework.in_pir_mode()))
"""


def test_a_decorated_helper_is_compared_and_counted(project):
    source = """
class TestHelpers(unittest.TestCase):
    @test_with_pir_api
    def check(self, body):
        body()

    def test_same(self):
        self.check(lambda: fetch(1.0))

    def test_different(self):
        self.check(differ)
"""
    result = project(IR_DEPENDENT + source, "-m", "pir")
    assert (ended(result), ended(result, "FAILED")) == ({"test_same"}, {"test_different"})
    result.stdout.fnmatch_lines(["*1.0 against 0.0*", "*: 1 fetched arrays were identical*"])
