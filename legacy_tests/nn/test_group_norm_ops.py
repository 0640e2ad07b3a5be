import numpy as np

from legacy_tests.nn.window_samples import fixed, refused
from legacy_tests.samples import HALVES, sample
from minigraph import _C_ops
from minigraph.testing import Call, Case, op_cases

EPSILON = {"epsilon": 2**-10}
FUNCTION = "`group_norm` is a function"
AFFINE = {"Scale": (4,), "Bias": (4,)}
FLAT = [[[0.125, 0.125]] * 4]
SINGLE = dict.fromkeys(AFFINE, lambda dtype: sample(4, "float32"))


def group_normed(X, groups, Scale=1, Bias=0, epsilon=1e-5, data_layout="NCHW", moments="float64"):
    axis = 1 if data_layout == "NCHW" else -1
    x = np.moveaxis(X, axis, -1)
    y, (mean, variance) = np.empty(x.shape), np.empty((2, len(x), groups), moments)
    for group, channels in enumerate(np.split(np.arange(x.shape[-1]), groups)):
        for n, one in enumerate(x[..., channels]):
            mean[n, group], variance[n, group] = one.mean(), one.var()
            y[n][..., channels] = (one - one.mean()) / np.sqrt(one.var() + epsilon)
    return np.moveaxis(y * Scale + Bias, -1, axis), mean, variance


def instance_normed(X, epsilon=1e-5, moments="float64", **affine):
    y, mean, variance = group_normed(X, X.shape[1], epsilon=epsilon, moments=moments, **affine)
    return y, mean.ravel(), (variance.ravel() + variance.dtype.type(epsilon)) ** -0.5


def narrower(label, **arguments):
    return Case(label, **arguments).means(moments="float32")


def thousands(dtype):
    """Their variance is beyond float16."""
    return sample((2, 4, 6), dtype) * np.float16(1000)


def call(source, *differs):
    """Dividing by a standard deviation, and the cancellation in its gradient, round a lot."""
    row = Call(source, x=fixed(2, 4, 3, 4), w=fixed(4, seed=1), b=fixed(4, seed=2))
    return row.on("float64").within(2000).differs(*differs).and_gradient(differs=differs)


TestGroupNorm = op_cases(
    "group_norm",
    _C_ops.group_norm,
    Case("images", X=(2, 4, 2, 3), **AFFINE, groups=2, **EPSILON).on("float64"),
    narrower("images", X=(2, 4, 2, 3), **AFFINE, groups=2).on(HALVES, "float32").onnx(),
    Case("channels last", X=(3, 2, 3, 4), **AFFINE, groups=2, data_layout="NHWC", **EPSILON),
    narrower("no bias", X=(2, 3, 4), Scale=(4,), groups=4, data_layout="NHWC", epsilon=0.125)
    .on("float32")
    .onnx(),
    Case("no scale", X=(2, 6), Bias=(6,), groups=1, **EPSILON),
    Case("neither", X=(1, 6, 2, 1, 2), groups=3),
    Case("empty batch", X=(0, 4, 2), **AFFINE, groups=2, **EPSILON),
    narrower("float32 weights", X=thousands, **SINGLE, groups=2).on("float16"),
    narrower("far from 0", X=[[10000, 10001]], groups=1, **EPSILON).on("float32").gradients_of(),
    narrower("all equal", X=FLAT, **SINGLE, groups=2).on("float32"),
    Case("open channels", X=(2, 4, 3), **AFFINE, groups=2, **EPSILON).open_sizes(),
    Case(X=(2, 4)).raises(ValueError, "groups must be positive"),
    call("F.group_norm(x, 2, 2**-10, w, b)", FUNCTION),
    call("F.group_norm(x, 2, 2**-10, w, b, 'NHWC')", FUNCTION),
    Call("F.group_norm(x, 2)", x=fixed(2, 4, 3)).within(64).differs(FUNCTION),
    Call("F.group_norm(x, 2, weight=v)", x=(1, 2, 2), v=(1,))
    .raises(ValueError, "scale must have")
    .open_sizes(),
    refused("F.group_norm({x}, 3)", "3 groups do not divide 2"),
    refused("F.group_norm({x}, 2, bias=data([2], 'float64'))", "bias is float64", TypeError),
    reference=group_normed,
)

TestInstanceNorm = op_cases(
    "instance_norm",
    _C_ops.instance_norm,
    Case("images", X=(2, 4, 2, 3), **AFFINE, **EPSILON).on("float64"),
    narrower("images", X=(2, 4, 2, 3), **SINGLE).on(HALVES, "float32").onnx(),
    narrower("neither", X=(2, 3, 4), **EPSILON).on("float32").onnx(),
    Case("no bias", X=(2, 4, 3), Scale=(4,), **EPSILON),
    Case("no scale", X=(1, 4, 2, 1, 2), Bias=(4,), **EPSILON),
    Case("a large epsilon", X=(2, 4, 3), **AFFINE, epsilon=0.3),
    narrower("all equal", X=FLAT, **SINGLE).on("float32"),
    Case("one element each", X=(2, 4), **AFFINE, **EPSILON),
    Case("empty batch", X=(0, 4, 2), **AFFINE, **EPSILON),
    narrower("float32 weights", X=thousands, **SINGLE).on("float16"),
    Call(
        "F.instance_norm(x, weight=w, bias=b, eps=0.25)",
        x=[[[0, 1, 5], [2, -1, 0]]],
        w=(2,),
        b=(2,),
    )
    .within(64)
    .and_gradient(),
    Call("F.instance_norm(x)", x=fixed(2, 2, 5)).within(64),
    refused("F.instance_norm({x}, bias=data([3]))", r"bias must have the shape \[2\]"),
    refused("F.instance_norm(data([2]))", "needs a batch and channels"),
    refused("F.instance_norm({x}, data_format='NHWC')", "channels must follow the batch"),
    refused("F.instance_norm({x}, use_input_stats=False)", "use_input_stats", NotImplementedError),
    reference=instance_normed,
)
