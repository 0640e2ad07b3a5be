from legacy_tests.samples import FLOATS, inf, nan
from minigraph.nn import functional as F
from minigraph.testing import Call, Case, op_cases

KINKS = [0.0, -0.0, nan, inf, -inf]
MIXED = [[-1.5, 0.125, 2], [0.75, -0.25, -3]]
WIDE_SLOPE = "`leaky_relu` keeps a float64 slope"

TestLeakyRelu = op_cases(
    "leaky_relu",
    F.leaky_relu,
    Case(X=(3, 4), alpha=0.3).onnx(),
    Case("default slope", X=(3, 4)),
    *(Case(X=(3, 4), alpha=alpha) for alpha in (0.0, -0.7, 2.3)),
    Case(X=-1.5, alpha=0.3),
    Case(X=(2, 0), alpha=0.3),
    Case("a float64 slope", X=[-1, 1], alpha=0.1).on("float64").onnx("half"),
    Case("no slope at -inf", X=[-inf, 1], alpha=0.0).gives([nan, 1]).gradients(X=[0, 1]),
    Case("kink, nan and infinities", X=KINKS, alpha=0.25)
    .gives(KINKS)
    .gradients(X=[3, 3, 0, 3, 0.75], weights=[3] * 5)
    .on(FLOATS),
    *(Call("F.leaky_relu(x, 0.25)", x=x).and_gradient() for x in (MIXED, -0.125, (0, 3))),
    *(Call("F.leaky_relu(x)", x=x).and_gradient() for x in ([-1, 0, 1], [nan], [-inf, inf])),
    *(Call(f"F.leaky_relu(x, {slope})", x=MIXED).and_gradient() for slope in (3.0, -0.5)),
    *(
        Call(f"F.leaky_relu(x{given})", x=[-3, 0, 3])
        .gives([-3 * slope, 0, 3])
        .and_gradient([slope, 2, 3], differs=WIDE_SLOPE)
        .on("float64")
        .differs(WIDE_SLOPE)
        for given, slope in [("", 0.01), (", 0.1", 0.1), (", -0.3", -0.3), (", 1.7", 1.7)]
    ),
    reference=lambda X, alpha=0.02: X.clip(min=0) + alpha * X.clip(max=0),
)
