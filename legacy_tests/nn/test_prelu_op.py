import numpy as np

from legacy_tests.nn.window_samples import fixed
from legacy_tests.samples import nan
from minigraph import _C_ops
from minigraph.testing import Call, Case, op_cases

BY_CHANNEL, BY_ELEMENT, LAST = {"mode": "channel"}, {"mode": "element"}, {"data_format": "NHWC"}


def rectified(X, Alpha, mode="all", data_format="NCHW"):
    out = X.copy()
    for place in np.ndindex(X.shape):
        if mode == "element":
            slope = Alpha.reshape(X.shape[1:])[place[1:]]
        else:
            slope = Alpha.flat[0 if mode == "all" else place[1 if data_format == "NCHW" else -1]]
        out[place] *= 1 if X[place] > 0 else slope
    return out


TestPrelu = op_cases(
    "prelu",
    _C_ops.prelu,
    Case("by channel", X=(2, 3, 2, 3), Alpha=(3,), **BY_CHANNEL).onnx(True, "Alpha"),
    Case("channels last", X=(2, 3, 2, 4), Alpha=(1, 1, 1, 4), **BY_CHANNEL, **LAST),
    Case("features", X=(4, 3), Alpha=(1, 3), **BY_CHANNEL),
    Case("volumes", X=(2, 3, 1, 2, 2), Alpha=(1, 3, 1, 1), **BY_CHANNEL),
    Case("one slope", X=(2, 3, 4), Alpha=(1,)),
    Case("0-D", X=-1.5, Alpha=0.25),
    Case("by element", X=(2, 3, 4), Alpha=(1, 3, 4), **BY_ELEMENT).onnx(),
    Case("by element of a scalar sample", X=[-1, 2, -3], Alpha=(1,), **BY_ELEMENT),
    Case("empty batch", X=(0, 3), Alpha=(3,), **BY_CHANNEL),
    Case("the kink", X=[0, -2, 3], Alpha=[0.25]).gradients(X=[0.25, 0.25, 1], Alpha=[-2]),
    Case("nan", X=[nan, -2], Alpha=[0.25]).gradients(X=[0.25, 0.25], Alpha=[nan]),
    Case(X=(2, 3), Alpha=(3,)).raises(ValueError, "needs 1 slope"),
    Case(X=(2, 3, 4), Alpha=(3,), **BY_CHANNEL, **LAST).raises(ValueError, "needs 4 slope"),
    Case(X=(3,), Alpha=(3,), **BY_CHANNEL).raises(ValueError, "needs a batch and channels"),
    Case(X=(2, 3), Alpha=(3,), **BY_ELEMENT).raises(ValueError, "alpha needs the rank"),
    Case(X=(2, 3), Alpha=(1,), mode="each").raises(ValueError, "mode must be"),
    *(
        Call(f"F.prelu(x, w{layout})", x=fixed(2, 3, 2), w=w).and_gradient()
        for w, layout in [([0.25], ""), (0.5, ""), ([0.5, -1, 2], ""), ([0.5, 2], ", 'NLC'")]
    ),
    Call("F.prelu(data([2, 3]), data([1, 3]))").raises(ValueError, "0-D or 1-D"),
    Call("F.prelu(data([2, 3]), data([3], 'float64'))").raises(TypeError, "one dtype"),
    reference=rectified,
)
