from minigraph import _C_ops
from minigraph.testing import Call, Case, op_cases


def smoothed(X, PriorDist=None, epsilon=0):
    prior = 1 / max(X.shape[-1], 1) if PriorDist is None else PriorDist.ravel()
    return X + epsilon * (prior - X)


TestLabelSmooth = op_cases(
    "label_smooth",
    _C_ops.label_smooth,
    Case("uniform", X=(2, 2, 3), epsilon=0.125).onnx(),
    Case("a prior", X=(2, 3), PriorDist=(1, 3), epsilon=0.3).gradients_of("X").onnx(),
    Case("nearly cancels", X=[-0.0555, -0.0556], epsilon=0.1).on("float16"),
    Case("none by default", X=(4,)),
    Case("no classes", X=(2, 0), epsilon=0.25),
    Case(X=()).raises(ValueError, "an axis of classes"),
    Case(X=(2, 3), PriorDist=(1,)).raises(ValueError, "needs 3 element"),
    Call("F.label_smooth(x)", x=[[0, 1], [1, 0]]).within(2),
    Call("F.label_smooth(x, p, 0.5)", x=[0, 1], p=[0.25, 0.75]).gives([0.125, 0.875]),
    Call("F.label_smooth(x, epsilon=1.5)", x=(2,)).raises(ValueError, "between 0 and 1"),
    reference=smoothed,
)
