import numpy as np

from legacy_tests.nn.window_samples import fixed, refused
from legacy_tests.samples import HALVES, nan, sample
from minigraph import _C_ops
from minigraph.testing import Call, Case, op_cases

NUMBERS, LAST = {"momentum": 0.7, "epsilon": 2**-10}, {"data_layout": "NHWC"}
TESTING, GLOBAL = {"is_test": True}, {"use_global_stats": True}
TRAINABLE = {"trainable_statistics": True}
RUNNING = "paddle.full([4], 0.5, 'float64'), paddle.full([4], 2, 'float64')"
NEUTRAL = "paddle.zeros([1]), paddle.ones([1]), paddle.ones([1]), paddle.zeros([1])"
STORED = "Mean Variance Scale Bias"


def batch_normed(X, Mean, Variance, is_frozen, Scale=1, Bias=0, momentum=0.9, **attrs):
    axis = -1 if attrs.get("data_layout") == "NHWC" else 1
    x, running = np.moveaxis(X, axis, -1), np.array([Mean, Variance])
    if not is_frozen:
        rows = x.reshape(-1, len(Mean))
        Mean, Variance = rows.mean(0), rows.var(0)
        running = momentum * running + (1 - momentum) * np.array([Mean, Variance])
    std = np.sqrt(Variance + attrs.get("epsilon", 1e-5))
    y = np.moveaxis((x - Mean) / std * Scale + Bias, -1, axis)
    return y, *running, Mean, 1 / std, np.empty(0, "uint8")


def layer_normed(X, Scale=None, Bias=None, epsilon=1e-5, begin_norm_axis=1, moments="float64"):
    axes, layer = tuple(range(begin_norm_axis, X.ndim)), X.shape[begin_norm_axis:]
    mean, variance = X.mean(axes, keepdims=True), X.var(axes, keepdims=True)
    y = (X - mean) / np.sqrt(variance + epsilon) * (1 if Scale is None else Scale.reshape(layer))
    y += 0 if Bias is None else Bias.reshape(layer)
    return y, mean.squeeze(axes).astype(moments), variance.squeeze(axes).astype(moments)


def learning(label, x, slots=STORED, **attrs):
    """Of three channels, whose vectors are never narrower than float32."""

    def vector(dtype):
        return sample(3, "float32" if dtype in HALVES else dtype)

    vectors = dict.fromkeys(slots.split(), vector) | {"Variance": lambda t: abs(vector(t))}
    return Case(label, X=x, **vectors, **attrs).means(is_frozen=False)


def frozen(label, x, **attrs):
    return learning(label, x, **attrs).means(is_frozen=True)


def thousands(*shape):
    """Their variance is beyond float16."""
    return lambda dtype: sample(shape, dtype) * np.float16(1000)


def call(source):
    """Dividing by a standard deviation, and the cancellation in its gradient, round a lot."""
    row = Call(source, x=fixed(2, 4, 5, 4), w=fixed(4, seed=1), b=fixed(4, seed=2))
    return row.on("float64").within(2000).and_gradient()


def mismatched(source, message):
    return Call(source, x=(1, 2, 2, 2), v=(1,)).raises(ValueError, message).open_sizes()


TestBatchNorm = op_cases(
    "batch_norm",
    _C_ops.batch_norm_,
    learning("training", (2, 3, 2, 4), **NUMBERS).onnx(False, STORED),
    learning("a large epsilon", (2, 3, 2), epsilon=0.1).on(HALVES, "float64"),
    learning("defaults", (5, 3)),
    learning("nothing to learn from", (0, 3)).gives(np.zeros((0, 3))),
    learning("one element for each channel", (1, 3)),
    learning("trainable statistics", (2, 3, 2), **TESTING, **TRAINABLE),
    learning("channels last", (2, 1, 2, 2, 3), **LAST),
    learning("no scale", (4, 3), "Mean Bias", **NUMBERS),
    learning("no bias", (4, 3), "Mean Scale", **NUMBERS),
    learning("a variance beyond float16", thousands(8, 3)).on("float16"),
    frozen("as in a saved model", (2, 3, 2, 2), **TESTING).on("float32").onnx(True, STORED),
    frozen("inference", (2, 2, 4, 3), **TESTING, **LAST, **NUMBERS).onnx(True, STORED),
    frozen("global statistics", (2, 3, 2), **GLOBAL),
    frozen("global beats trainable", (4, 3), **GLOBAL, **TRAINABLE).onnx(True, STORED),
    frozen("empty batch", (0, 3, 2), **TESTING),
    Case(X=[[1, 1]], Mean=[0, 0], Variance=[nan, 4], epsilon=0.0, **TESTING)
    .gives([[nan, 0.5]])
    .gradients_of(),
    call(f"F.batch_norm(x, {RUNNING}, w, b, epsilon=2**-10)"),
    call(f"F.batch_norm(x, {RUNNING}, w, b, True, epsilon=2**-10)"),
    call(f"F.batch_norm(x, {RUNNING}, w, b, True, 0.5, 2**-10, 'NHWC')"),
    call(f"F.batch_norm(x, {RUNNING}, w, b, True, epsilon=2**-10, use_global_stats=True)"),
    Call(f"F.batch_norm(x, {NEUTRAL}, True)", x=[[3]]).gives([[0]]).differs("on one element for"),
    Call(f"grad(F.batch_norm(x, {NEUTRAL}, epsilon=0.0, use_global_stats=False))", x=[[1], [3]])
    .gives([[0], [0]])
    .differs("ignores `use_global_stats=False`"),
    mismatched("F.batch_norm(x, v, v)", "mean must have"),
    refused("F.batch_norm({x}, data([2]), data([3]))", r"variance must have the shape \[2\]"),
    refused("F.batch_norm(data([2]), data([2]), data([2]))", "must have 2 to 5 dimensions"),
    refused("F.batch_norm({x}, {x}, {x}, data_format='CN')", "data_format must be one of"),
    refused("F.batch_norm({x}, data([2]), data([2]))", "mean is float16", TypeError).on("float16"),
    refused("paddle.static.nn.batch_norm({x}, data_layout='NCL')", "the data format must be"),
    refused("paddle.static.nn.batch_norm(data([32]))", "needs a batch and channels"),
    refused("paddle.static.nn.batch_norm(data([2, -1]))", "the channels need a size"),
    reference=batch_normed,
)

ROWS = {"X": (2, 3, 4), "Scale": (4,), "Bias": (4,), "begin_norm_axis": 2}
SINGLE = dict.fromkeys(["Scale", "Bias"], lambda dtype: sample(8, "float32"))

TestLayerNorm = op_cases(
    "layer_norm",
    _C_ops.layer_norm,
    Case("rows", **ROWS, epsilon=2**-10).on("float64"),
    Case("rows", **ROWS, epsilon=2**-10).means(moments="float32").on(HALVES, "float32"),
    Case("large epsilon", **ROWS, epsilon=0.1)
    .means(moments="float32")
    .on(HALVES, "float32")
    .onnx(),
    Case("as in a saved model", **ROWS).means(moments="float32").on("float32"),
    Case("defaults", X=(2, 3, 2), Scale=(6,), Bias=(6,)).onnx(True, "Scale Bias"),
    Case("empty batch", **ROWS | {"X": (0, 2, 4)}),
    Case("empty layer", X=(1, 0)).gives(np.zeros((1, 0)), [nan], [nan]),
    Case("no scale", X=(2, 4), Bias=(4,)).onnx(False, output="Variance"),
    Case("no bias", X=(2, 4), Scale=(4,)),
    Case("neither", X=(2, 3, 4), begin_norm_axis=2).onnx(),
    Case("float32 weights", X=thousands(2, 8), **SINGLE).means(moments="float32").on("float16"),
    call("F.layer_norm(x, 4, w, b, 2**-10)"),
    call("F.layer_norm(x, [5, 4], epsilon=2**-10) * w + b"),
    Call("F.layer_norm(x, 2, epsilon=0.0)", x=(2,)).raises(ValueError),
    mismatched("F.layer_norm(x, 2, v)", "scale must have"),
    refused("F.layer_norm({x}, [2, 4])", r"must end in \[2, 4\]"),
    refused("F.layer_norm({x}, [4, 4], data([4, 4]))", r"scale must have the shape \[16\]"),
    refused("F.layer_norm({x}, [1, 2, 4, 4])", "after the first, but is 0"),
    reference=layer_normed,
)
