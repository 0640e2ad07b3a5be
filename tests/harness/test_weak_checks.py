"""A tolerance follows the size of the values, and data that any op would pass on verifies none."""

import pytest

from minigraph.migration.results_file import read_run

CASE = """
class TestIt(OpTest):
    def setUp(self):
        self.op_type, self.python_api = {op!r}, {api}
        x = {x}
        self.inputs, self.outputs = {{"X": x}}, {{"Out": np.asarray({out}).astype(x.dtype)}}

    def test_output(self):
        self.check_output({options})

    def test_gradient(self):
        self.check_grad(["X"], "Out")
"""
SOFTMAX = {"op": "softmax", "api": "paddle.nn.functional.softmax"}
RIGHT = "np.exp(np.float64(x)) / np.exp(np.float64(x)).sum(1, keepdims=True)"


@pytest.fixture
def check(project, pytester):
    def run(selection="test_output", options="", **fields):
        arguments = "--place", "cpu", "-k", selection, "--migration-results", "out.json"
        project(CASE.format(options=options, **fields), *arguments)
        return read_run(pytester.path / "out.json").results

    return run


@pytest.mark.parametrize("options", ["", "atol=1e-3"])
@pytest.mark.parametrize(("dtype", "classes"), [("float16", 4096), ("bfloat16", 256)])
@pytest.mark.parametrize(("out", "outcome"), [(RIGHT, "passed"), ("0 * x", "failed")])
def test_zeros_do_not_pass_for_small_values(check, dtype, classes, out, outcome, options):
    x = f"np.random.rand(2, {classes}).astype({dtype!r})"
    results = check(options=options, x=x, out=out, **SOFTMAX)
    assert {(result.outcome, result.weakness) for result in results} == {(outcome, None)}


def test_nor_in_single_precision(check):
    results = check(op="exp", api="paddle.exp", x="np.float32([-16, -17])", out="[1e-7, 0]")
    assert {result.outcome for result in results} == {"failed"}


def test_a_reason_may_let_them_pass_which_verifies_nothing(check):
    x, options = "np.float16(np.random.rand(2, 4096))", "atol=1e-3, reason='it cancels'"
    results = check(options=options, x=x, out="0 * x", **SOFTMAX)
    assert {(r.outcome, r.weakness) for r in results} == {
        ("passed", "the tolerance lets zeros pass")
    }


@pytest.mark.parametrize(
    ("op", "api", "x", "out", "forward", "gradient"),
    [
        ("tanh", "exp", "np.zeros((0, 4))", "x", *["the results are empty"] * 2),
        ("abs", "assign", "np.ones(3)", "x", *["the inputs are constant"] * 2),
        ("tanh", "assign", "np.zeros(())", "x", *["the inputs are constant"] * 2),
        (
            *("relu", "nn.functional.relu6", "-np.arange(1.0, 4)", "0 * x"),
            *("the results are constant", "the gradients are zero"),
        ),
        ("tanh", "tanh", "np.array(0.5)", "np.tanh(x)", None, None),
    ],
)
def test_empty_or_constant_data_verifies_no_op(check, op, api, x, out, forward, gradient):
    results = check("TestIt", op=op, api=f"paddle.{api}", x=x, out=out)
    assert {(r.kind, r.outcome, r.weakness, *r.gradient_of) for r in results} == {
        ("forward", "passed", forward),
        ("gradient", "passed", gradient, *([] if gradient else ["X"])),
    }
