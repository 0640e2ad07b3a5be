"""`pytest --as-paddle`, on small tests in the form that Paddle's have."""

import sys
from types import ModuleType

import pytest

from minigraph.kernels.math import unary
from minigraph.migration.results_file import read_run

pytestmark = pytest.mark.pir

PREAMBLE = """
import os, subprocess, sys, unittest
import numpy as np
from op_test import OpTest, convert_float_to_uint16, get_numeric_gradient, paddle_static_guard
import paddle
import paddle.nn.functional as F
from paddle import base
from paddle.base import core
from paddle.pir_utils import test_with_pir_api

class Leaky:
    def setUp(self):
        self.op_type, self.python_api = "leaky_relu", F.leaky_relu
        x = np.random.uniform(-1, 1, (3, 4))
        self.inputs, self.attrs = {"X": x}, {"alpha": 0.3}
        self.outputs = {"Out": np.where(x < 0, 0.3 * x, x)}
        self.change()
    def change(self):
        pass
    def test_output(self):
        self.check_output(check_pir=True, check_prim=True)

def data():
    return paddle.static.data("x", [2], "float32")
"""


@pytest.fixture
def run(pytester):
    """Gives the results file, with each test method under `by_name`, and what was printed."""

    def run(source, *options, place="cpu"):
        pytester.makepyfile(test_theirs=PREAMBLE + source)
        options += ("--as-paddle", f"--place={place}", "--migration-results=out.json")
        printed = pytester.runpytest("-p", "no:cacheprovider", *options)
        results = read_run(pytester.path / "out.json")
        assert printed.ret == any(test.outcome == "failed" for test in results.paddle_tests)
        results.by_name = {test.test.partition("::")[2]: test for test in results.paddle_tests}
        results.printed = printed.stdout.str()
        return results

    return run


def op_tests(**changes):
    return "".join(
        f"class Test{name}(Leaky, OpTest):\n    def change(self):\n        {change}\n"
        for name, change in changes.items()
    )


def api_tests(**bodies):
    methods = (
        f"    def test_{name}(self):\n        " + body.replace("\n", "\n        ") + "\n"
        for name, body in bodies.items()
    )
    return "class TestApi(unittest.TestCase):\n" + "".join(methods)


def ends(results):
    """By the name that `op_tests` or `api_tests` was given."""
    return {
        name.removeprefix("TestApi::test_").removeprefix("Test").removesuffix("::test_output"): (
            test.reason if test.outcome == "lacking" else test.outcome
        )
        for name, test in results.by_name.items()
    }


def test_an_op_test_runs_by_three_routes_and_k_pir_takes_two(run):
    source = op_tests(Plain="pass") + "    def test_grad(self): self.check_grad(['X'], 'Out')\n"
    for options, routes in (((), 3), (("-k", "pir"), 2)):
        own = [result for result in run(source, *options).results if not result.is_baseline]
        assert len({(r.route, r.kind) for r in own if r.outcome == "passed"}) == 2 * routes


def test_under_xdist_the_results_are_the_same(run, pytester):
    source = op_tests(Plain="pass", Absent="self.op_type = 'absent'")
    alone = run(source).paddle_tests
    options = "--as-paddle", "--place=cpu", "--migration-results=two.json", "-n2"
    pytester.runpytest_subprocess(*options).assert_outcomes(passed=3, skipped=3)
    assert read_run(pytester.path / "two.json").paddle_tests == alone


def test_the_names_mean_minigraph_only_under_the_option(run, pytester, monkeypatch):
    monkeypatch.setitem(sys.modules, "paddle", real := ModuleType("paddle"))
    pytester.makepyfile(op_test="raise SystemExit('the harness beside the file was imported')")
    assert ends(run(op_tests(Plain="pass"))) == {"Plain": "passed"}
    assert sys.modules["paddle"] is real and "op_test" not in sys.modules
    pytester.makepyfile(test_theirs="import eager_op_test")
    pytester.runpytest("test_theirs.py").stdout.fnmatch_lines(["*No module named 'eager_op_test'*"])


def test_a_file_imports_whatever_it_asks_for(run):
    source = """
import no_such_library.special
from no_such_helper import Base, decorate
from paddle.distributed.fleet import layers
from paddle.fluid.framework import Program
RELEASE = int(paddle.version.major) + 1
class Net(paddle.nn.Layer): pass
class Helped(Base): pass
class TestMixin:
    def test_alone_it_would_fail(self): self.missing
class TestMixed(TestMixin, unittest.TestCase):
    missing = None
def test_helper(case): raise AssertionError
"""
    source += api_tests(
        library="no_such_library.special.erf(1)",
        layer="Net()",
        base="Helped()",
        fleet="layers.dropout(data())",
        present="self.assertIsInstance(Program(), base.Program)",
        asks="self.assertTrue(hasattr(paddle.nn, 'Absent'))",
    )
    source += "    @decorate\n    def test_decorated(self): self.assertTrue(True)\n"
    assert ends(run(source)) == {
        "Mixed::test_alone_it_would_fail": "compared_nothing",
        "library": "no_such_library.special.erf",
        "layer": "eager mode",
        "base": "no_such_helper.Base",
        "fleet": "distributed",
        "present": "passed",
        "asks": "paddle.nn.Absent",
        "decorated": "no_such_helper.decorate",
    }


LACKS = {
    "paddle.absent(data())": "paddle.absent",
    "data().absent()": "Tensor.absent",
    "paddle.exp(data(), absent=1)": "paddle.exp(absent=)",
    "data().sum(dim=0)": "Tensor.sum(dim=)",
    "paddle.ones(2, 3)": "a shape as separate arguments",
    "paddle.exp(data(), out=data())": "out=",
    "paddle.cast(data(), paddle.float8)": "paddle.float8",
    "paddle.to_tensor([1])": "eager mode",
    "data().numpy()": "eager mode",
    "paddle.disable_static(); paddle.ones([1])": "eager mode",
    "base.create_lod_tensor([1], [[1]])": "LoD",
    "core.Scope().var('x').get_selected_rows()": "SelectedRows",
    "paddle.set_flags({'FLAGS_use_mkldnn': True})": "FLAGS_use_mkldnn",
    "os.environ['FLAGS_check_nan_inf'] = '1'": "FLAGS_check_nan_inf",
    "subprocess.run([sys.executable, '-c', ''])": "a test in another process",
    "core.CUDAPlace(0)": "a GPU",
    "base.Program().global_block().append_op('absent')": "op absent",
}


@pytest.mark.parametrize(
    "form",
    [
        "{}\nself.assertTrue(True)",
        "with self.assertRaises(Exception):\n    {}",
        "try:\n    {}\nexcept BaseException:\n    self.assertTrue(True)",
    ],
    ids=["plain", "expected", "caught"],
)
def test_a_test_that_reaches_what_we_lack_never_passes(run, form):
    results = run(api_tests(**{f"n{n}": form.format(call) for n, call in enumerate(LACKS)}))
    assert ends(results) == {f"n{n}": lack for n, lack in enumerate(LACKS.values())}
    assert "     3  eager mode\n     1  " in results.printed


def test_a_lack_never_hides_a_failure(run):
    source = api_tests(
        before="self.assertEqual(1, 2)\npaddle.absent()",
        during="try:\n    self.assertEqual(1, 2)\nfinally:\n    paddle.absent()",
        mistake="paddle.reshape(data(), [3])",
    )
    source += "    def tearDown(self): paddle.disable_static()\n"
    assert set(ends(run(source)).values()) == {"failed"}


def test_modes_and_defaults_do_not_outlast_a_test(run):
    source = api_tests(
        a_leaves="paddle.set_default_dtype('float64')\npaddle.disable_static()\nassert True",
        b_finds="paddle.enable_static()\nself.assertEqual(paddle.ones([1]).dtype, paddle.float32)",
        c_means_eager="self.assertEqual(paddle.ones([1]).shape, [1])",
    )
    assert list(ends(run(source)).values()) == ["passed", "passed", "eager mode"]


def test_a_test_that_compared_nothing_is_a_skip(run):
    source = api_tests(
        builds="paddle.exp(data())",
        for_a_gpu="if core.is_compiled_with_cuda():\n    self.assertTrue(True)",
        numpy="np.testing.assert_equal(1, 1)",
    )
    source += op_tests(Unchecked="self.check_output = lambda **_: None")
    source += op_tests(NoInput="self.check_output = lambda **_: self.check_grad([], 'Out')")
    source += "class TestEmpty(Leaky, OpTest):\n    def test_output(self): pass\n"
    assert ends(run(source)) == {
        **dict.fromkeys(["builds", "for_a_gpu", "Empty"], "compared_nothing"),
        **dict.fromkeys(["Unchecked", "NoInput"], "compared_nothing"),
        "numpy": "passed",
    }


def test_style_is_a_fact_and_the_tolerance_that_held_is_recorded(run):
    results = run(
        op_tests(
            Exact="self.attrs['axis'] = -1",
            Near="self.outputs['Out'] = self.outputs['Out'].astype('float32')",
            Far="self.outputs['Out'] += 1e-3",
            Zeros="self.inputs['X'] = self.inputs['X'].astype('float16'); self.outputs['Out'] *= 0",
        )
    )
    assert ends(results) == {
        "Exact": "passed",
        "Near": "passed",
        "Far": "failed",
        "Zeros": "failed",
    }
    held = {r.case.split("::")[1]: r.tolerance for r in results.results if r.is_baseline}
    assert (held["TestExact"], held["TestNear"]) == ("table", "test")
    assert results.by_name["TestExact::test_output"].notes == [
        "a slot or attribute that the op does not have was passed over: 'axis' in attrs",
        "leaky_relu is differentiable, but no test of TestExact checks a gradient",
    ]
    assert "In 1 of those that passed, only the test's own tolerance held." in results.printed


def test_the_routes_are_still_held_to_every_bit(run):
    results = run(
        op_tests(
            OneUlp="self.python_api = lambda x, a: F.leaky_relu(x, a) * (1 + 2e-16)",
            Dtype="self.python_api = lambda x, a: F.leaky_relu(x, a).astype('float32')",
            Wrong="self.python_api = lambda x: F.leaky_relu(x, 0.5)",
            LeavesOut="self.python_api = lambda x: F.leaky_relu(x, 0.02)",
            Absent="self.python_api = paddle.absent",
        )
    )
    failed = [name for name, end in ends(results).items() if end == "failed"]
    assert failed == ["Dtype", "OneUlp", "Wrong"]
    for name, why in (("LeavesOut", "python_api leaves out alpha"), ("Absent", "paddle.absent")):
        assert results.by_name[f"Test{name}::test_output"].notes[-1].endswith(why)
    assert not [r for r in results.results if (r.route, r.outcome) == ("pir", "passed")]


@pytest.mark.parametrize("factor", [0, 1.1])
def test_a_wrong_gradient_fails_under_the_test_s_tolerance_too(run, monkeypatch, factor):
    """The mean over 2,000 elements makes each gradient so small that Paddle would pass it."""
    right = unary.leaky_relu_grad.compute
    monkeypatch.setattr(unary.leaky_relu_grad, "compute", lambda *args: right(*args) * factor)
    source = """
class TestWide(Leaky, OpTest):
    def change(self):
        self.inputs["X"] = self.outputs["Out"] = np.ones(2000)
    def test_given(self):
        self.check_grad(["X"], "Out", user_defined_grads=[np.full(2000, 1 / 2000)])
class TestSmall(Leaky, OpTest):
    def test_measured(self):
        self.check_grad(["X"], "Out")
"""
    assert set(ends(run(source, "-k", "not output and legacy")).values()) == {"failed"}


def test_ops_inputs_and_ragged_tensors_that_we_lack(run):
    source = op_tests(
        Op="self.op_type = 'absent'",
        Ragged="self.inputs['X'] = (self.inputs['X'], [[1, 2]])",
        Slot="self.op_type = 'scale'; self.inputs['BiasTensor'] = np.ones(1)",
    )
    assert ends(run(source)) == {
        "Op": "op absent",
        "Ragged": "LoD",
        "Slot": "scale's input BiasTensor",
    }


def test_python_api_gets_the_arguments_of_paddle_s_kernel(run):
    source = """
def sliced(x, axes, starts, ends, infer_flags, decrease_axis):
    assert infer_flags == [1]
    return paddle._C_ops.slice(x, axes, starts, ends, infer_flags, decrease_axis)
def summed(x, axis=None, keepdim=False, reduce_all=False):
    assert reduce_all is True
    return paddle.sum(x, axis, None, keepdim)
def adam(p, g, lr, m1, m2, b1, b2, master=None, skip=None, beta1=0.5, beta2=0.5, epsilon=0.0):
    _, _, _, _, _, _ = paddle._C_ops.adam_(
        p, g, lr, m1, m2, b1, b2, master, skip, beta1, beta2, epsilon, False, 1000, False, False
    )
class TestKernels(OpTest):
    def check(self, op_type, api, inputs, attrs, **outputs):
        self.op_type, self.python_api, self.python_out_sig = op_type, api, ["Out"]
        self.inputs, self.attrs, self.outputs = inputs, attrs, outputs
        self.check_output(check_pir=True)
    def test_slice(self):
        attrs = {"axes": [0], "starts": [1], "ends": [2], "infer_flags": [1], "decrease_axis": [0]}
        self.check("slice", sliced, {"Input": np.arange(3.0)}, attrs, Out=np.array(1.0))
    def test_sum(self):
        attrs = {"reduce_all": True, "keep_dim": True}
        self.check("reduce_sum", summed, {"X": np.ones((2, 2))}, attrs, Out=np.array([[4.0]]))
    def test_adam(self):
        slots = "Param Grad LearningRate Moment1 Moment2".split()
        inputs = dict.fromkeys(slots, np.ones(1)) | dict.fromkeys(["Beta1Pow", "Beta2Pow"], [0.0])
        attrs = {"beta1": 0.5, "beta2": 0.5, "epsilon": 0.0}
        self.check("adam", adam, inputs, attrs, ParamOut=np.zeros(1))
"""
    native = [result for result in run(source).results if result.route == "pir"]
    assert [result.outcome for result in native] == ["passed"] * 3


def test_the_small_names_give_true_answers(run):
    source = """
from op import Operator
from op_test import check_out_dtype, randomize_probability
from paddle.base.layer_helper import LayerHelper
from testsuite import create_op
class TestOp(Leaky, OpTest):
    def change(self):
        self.inputs["X"] = self.outputs["Out"] = convert_float_to_uint16(np.ones(2))
    def test_output(self):
        self.check_output_customized(lambda outs: self.assertEqual(outs[0].dtype, np.uint16))
        assert self.is_bfloat16_op() and not self.is_float16_op() and not self.is_mkldnn_op()
        assert self.check_pir_onednn is False and self.calc_output(core.CPUPlace())[0][0] == 16256
"""
    source += api_tests(
        build="assert core.supports_bfloat16() and not core.is_compiled_with_rocm()\n"
        "assert paddle.set_device('cpu') == base.framework._current_expected_place()\n"
        "assert core.op_support_gpu('dropout') and paddle.get_device() == 'cpu'",
        flags="name = 'FLAGS_enable_pir_api'\n"
        "with paddle.pir_utils.IrGuard():\n    assert paddle.get_flags(name) == {name: True}\n"
        "paddle.set_flags({name: 0, 'FLAGS_cudnn_deterministic': 0})\n"
        "assert not base.framework.in_pir_mode()\n"
        "assert not core.globals()['FLAGS_cudnn_deterministic']",
        modes="with paddle_static_guard():\n    assert not paddle.in_dynamic_mode()\n"
        "assert paddle.in_dynamic_mode()",
        numeric="x, scope = np.array([1.0, 2.0]), core.Scope()\n"
        "op = create_op(scope, 'pow', {'X': x}, {'Out': x}, {'factor': 2.0})\n"
        "found = get_numeric_gradient(core.CPUPlace(), scope, op, {'X': x}, 'X', ['Out'])\n"
        "np.testing.assert_allclose(found, x)",
        operator="Operator('fill_constant', shape=[1], value=3.0, Out='o')"
        ".run(scope := core.Scope(), core.CPUPlace())\n"
        "assert np.array(scope.var('o').get_tensor()).tolist() == [3]",
        helper="helper = LayerHelper('exp')\n"
        "out = helper.create_variable_for_type_inference('float32')\n"
        "helper.append_op('exp', {'X': data()}, {'Out': out})\n"
        "assert base.Executor().run(feed={'x': [0, 0]}, fetch_list=[out])[0].tolist() == [1, 1]",
        dtypes="check_out_dtype(paddle.exp, [([2],)], ['float64', 'uint16'])\n"
        "self.assertRaises(ValueError, check_out_dtype, paddle.exp, [([2],)], ['int32'])\n"
        "assert paddle.dtype(5) is core.VarDesc.VarType.FP32",
        rows="np.testing.assert_allclose(randomize_probability(2, 3).sum(1), 1, 1e-6)",
    )
    assert set(ends(run(source)).values()) == {"passed"}


@pytest.mark.parametrize(("harness", "ir"), [("", "legacy"), ("OldIrGuard", "PIR")])
def test_a_plain_test_runs_in_the_default_ir_of_its_revision(run, pytester, harness, ir):
    pytester.makepyfile(op_test=f"# {harness}")
    source = api_tests(ir=f"assert base.Program().ir == {ir!r}")
    assert set(ends(run(source)).values()) == {"passed"}


@pytest.mark.parametrize(
    ("harness", "own", "is_chosen"),
    [("", "OldIrGuard", False), ("", "pir_utils.IrGuard", True), ("OldIrGuard", "", True)],
)
def test_k_pir_takes_the_plain_tests_of_a_file_that_runs_pir(pytester, harness, own, is_chosen):
    pytester.makepyfile(op_test=f"# {harness}", test_theirs=f"def test(): assert '{own}.'")
    assert pytester.runpytest("--as-paddle", "-k", "pir").ret == (0 if is_chosen else 5)


def test_a_dual_test_is_compared_between_the_irs(run):
    source = """
class TestApi(unittest.TestCase):
    @test_with_pir_api
    def test_differs(self):
        out = data() * (2 if paddle.framework.in_pir_mode() else 3)
        self.assertEqual(len(base.Executor().run(feed={"x": [1, 1]}, fetch_list=[out])), 1)
    @test_with_pir_api
    def test_same(self):
        self.assertEqual(len(base.Executor().run(feed={"x": [1, 1]}, fetch_list=[data() * 2])), 1)
        paddle.disable_static()
"""
    assert ends(run(source)) == {"differs": "failed", "same": "passed"}


def test_a_test_for_a_gpu_runs_on_the_place_that_stands_for_one(run):
    source = """
@unittest.skipIf(not core.is_compiled_with_cuda(), "no CUDA")
class TestDevice(Leaky, OpTest):
    def test_output(self):
        assert isinstance(place := core.CUDAPlace(0), core.CUDAPlace)
        self.check_output_with_place(place)
"""
    assert ends(run(source)) == {"Device": "skipped"}
    results = run(source, place="standin").results
    assert {(result.place, result.outcome) for result in results} == {("standin", "passed")}


def test_no_tolerance_of_paddle_s_lets_a_wrong_reference_pass(run):
    source = op_tests(
        Zeros="self.inputs['X'] = x = np.float16(self.inputs['X'] / 2000); "
        "self.outputs['Out'] = 0 * x",
        Integers="self.op_type, self.python_api, self.attrs = 'abs', paddle.abs, {}; "
        "self.inputs['X'] = x = np.array([10**7, 2]); self.outputs['Out'] = x + [15, 0]",
        Misspelt="self.outputs = {'Output': self.outputs['Out']}",
    )
    results = run(source)
    assert set(ends(results).values()) == {"failed"}
    assert "outputs has ['Output'], but the op has ['Out']" in results.printed


def test_a_conftest_and_the_harness_s_long_name_mean_minigraph_too(run, pytester):
    pytester.makeconftest("import paddle\nassert 'minigraph' in paddle.__file__")
    source = "from paddle.fluid.tests.unittests.op_test import OpTest\n" + op_tests(Long="pass")
    assert ends(run(source)) == {"Long": "passed"}
