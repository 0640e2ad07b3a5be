from legacy_tests.samples import FLOATS, inf, nan
from minigraph.nn import functional as F
from minigraph.testing import Call, Case, op_cases

MIXED = [[-1.5, 0.125, 2], [0.75, -0.25, -3]]

TestRelu = op_cases(
    "relu",
    F.relu,
    Case(X=(3, 4)).onnx(),
    Case(X=1.5).onnx(),
    Case(X=-1.5),
    Case(X=(2, 0)).onnx("open"),
    Case("kink, nan and infinities", X=[0.0, -0.0, nan, inf, -inf])
    .gives([0, 0, 0, inf, 0])
    .gradients(X=[0, 0, 0, 3, 0], weights=[3] * 5)
    .on(FLOATS),
    Case("blocks any gradient", X=[-1, -1, 1]).gradients(X=[0, 0, inf], weights=[inf, nan, inf]),
    *(Call("F.relu(x)", x=x).and_gradient() for x in (MIXED, 0.125, (0, 3))),
    *(Call("F.relu(x)", x=x).and_gradient() for x in ([-1, 0, 1], [nan], [-inf, inf])),
    Call("F.relu(x)", x=[-2, 0, 3]).on("float64").gives([0, 0, 3]).and_gradient([0, 0, 3]),
    Call("paddle.scale(x, 2.0, act='relu')", x=MIXED).and_gradient(),
    reference=lambda X: X.clip(min=0),
)
