from legacy_tests.samples import FLOATS, inf, nan
from minigraph.nn import functional as F
from minigraph.testing import Case, op_cases

KINKS = [0.0, -0.0, nan, inf, -inf]

TestLeakyRelu = op_cases(
    "leaky_relu",
    F.leaky_relu,
    Case(X=(3, 4), alpha=0.3).onnx(),
    Case("default slope", X=(3, 4)),
    *(Case(X=(3, 4), alpha=alpha) for alpha in (0.0, -0.7, 2.3)),
    Case(X=-1.5, alpha=0.3),
    Case(X=(2, 0), alpha=0.3),
    Case("a float64 slope", X=[-1, 1], alpha=0.1).on("float64").onnx("half"),
    Case("kink, nan and infinities", X=KINKS, alpha=0.25)
    .gives(KINKS)
    .gradients(X=[3, 3, 0, 3, 0.75], weights=[3] * 5)
    .on(FLOATS),
    reference=lambda X, alpha=0.02: X.clip(min=0) + alpha * X.clip(max=0),
)
