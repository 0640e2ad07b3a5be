"""glu, and pd_op.swiglu, which only PIR has."""

import numpy as np
import pytest

import minigraph as paddle
from legacy_tests.control.flow_cases import Composite
from legacy_tests.nn.window_samples import fixed
from minigraph.nn import functional as F
from minigraph.pir_utils import IrGuard
from minigraph.testing import Call, OpTest, api_cases

X, Y = np.array(fixed(2, 4)), np.array(fixed(2, 4, seed=1))
SINCE_3_3 = "`swiglu` is among"


def swiglu(source, gates, values, **inputs):
    call = Call(source, **inputs).gives(gates * values / (1 + np.exp(-gates))).on("float64")
    return call.within(64).differs(SINCE_3_3)


def slopes(gates, values):
    """Of the gates and the values, where 1, 2, 3 and so on come back."""
    opening, weights = 1 / (1 + np.exp(-gates)), 1 + np.arange(gates.size).reshape(gates.shape)
    return weights * values * opening * (1 + gates * (1 - opening)), weights * gates * opening


TestGatedUnits = api_cases(
    Call("F.glu(x)", x=X).gives(X[:, :2] / (1 + np.exp(-X[:, 2:]))).within(64).and_gradient(),
    Call("F.glu(x, 0)", x=X).gives(X[:1] / (1 + np.exp(-X[1:]))).within(64),
    swiglu("F.swiglu(x, y)", X, Y, x=X, y=Y).and_gradient(*slopes(X, Y), differs=SINCE_3_3),
    swiglu("F.swiglu(x)", *np.hsplit(X, 2), x=X)
    .and_gradient(np.hstack(slopes(*np.hsplit(X, 2))), differs=SINCE_3_3)
    .open_sizes(),
    Call("F.swiglu(data([-1, 6]))").infers([-1, 3]),
    Call("F.swiglu(data([2, 3]))").raises(ValueError).differs(SINCE_3_3),
    Call("F.swiglu(data([2, 3]), data([3]))").raises(ValueError, "shapes must be equal"),
    Call("F.swiglu(data([2]), data([2], 'float64'))").raises(TypeError, "one dtype"),
)


class TestSwigluAsAProduct(Composite, OpTest):
    op_type = "silu"

    def test_two_tensors(self):
        self.check(F.swiglu, {"X": X, "Y": Y}, {"Out": X * Y / (1 + np.exp(-X))}, "XY")

    def test_halves(self):
        gates, values = np.hsplit(X, 2)
        self.check(F.swiglu, {"X": X}, {"Out": gates * values / (1 + np.exp(-gates))}, "X")


@pytest.mark.parametrize("has_y", [False, True])
def test_swiglu_in_onnx(has_y):
    with IrGuard(), paddle.static.program_guard(paddle.static.Program()):
        x = paddle.static.data("x", [-1, 4], "float32")
        out = F.swiglu(x, x + 1 if has_y else None)
        done = paddle.offload.apply(out.program, [out], "onnxruntime", min_subgraph_size=1)
        [result] = paddle.static.Executor().run(done.program, {"x": np.float32(X)}, done.fetches)
    gates, values = (X, X + 1) if has_y else np.hsplit(X, 2)
    assert not done.left_behind
    np.testing.assert_allclose(result, gates * values / (1 + np.exp(-gates)), rtol=1e-5)
