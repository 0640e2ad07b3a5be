import numpy as np

import minigraph as paddle
from legacy_tests.math.elementwise_cases import unary_calls
from legacy_tests.samples import INEXACT, INTEGERS
from minigraph.testing import Call, Case, op_cases

BIG, X = 2**53 + 1, [-1.125, 0.625, 2.375, -1.875]


def scaled(X, ScaleTensor=None, scale=1, bias=0, bias_after_scale=True):
    scale = scale if ScaleTensor is None else ScaleTensor.item()
    return X * scale + bias if bias_after_scale else (X + bias) * scale


def by_3(more, out, gradient):
    """By a number, and by a tensor, which gets no gradient."""
    for factor in ("3", "y"):
        call = Call(f"paddle.scale(x, {factor}, 1{more})", x=[2, -2], y=[3]).on("float64")
        yield call.gives(out).and_gradient(gradient, None)


TestScale = op_cases(
    "scale",
    paddle.scale,
    Case(X=(3, 4), scale=-2.3, bias=0.7).on(INEXACT).onnx(),
    Case("truncates", X=(3, 4), scale=2.7, bias=1.9).means(scale=2, bias=1).on(INTEGERS),
    Case(X=[1, 2], scale=2.0, bias=3.0).gives([5, 7]).on("int32").onnx(),
    Case("kept", X=[True, False], scale=2, bias=0).gives([True, False]).on("bool"),
    Case("cleared", X=[True, False], scale=0, bias=0).gives([False, False]).on("bool"),
    Case("set", X=[True, False], scale=1, bias=1).gives([True, True]).on("bool"),
    Case("defaults", X=(3, 4)),
    Case(X=(3, 4), scale=0.1),
    Case(X=(3, 4), bias=0.1),
    Case(X=(3, 4), scale=0.0, bias=0.3),
    Case(X=(3, 4), scale=1.7, bias=0.3, bias_after_scale=False).onnx(),
    *(Case(X=shape, scale=1.7, bias=-0.3) for shape in [(), (2, 0, 3)]),
    Case("a tensor overrides", X=(3, 4), ScaleTensor=[-2.3], scale=5.0, bias=0.7).onnx(),
    Case("a 0-D tensor", X=(3, 4), ScaleTensor=-2.3, scale=5.0, bias=0.7),
    Case("of another dtype", X=(3, 4), ScaleTensor=np.float32([-2.3]), scale=5.0, bias=0.7),
    Case("exact", X=[1, -2], scale=BIG, bias=BIG + 2).gives([2 * BIG + 2, 2 - BIG]).on("int64"),
    Case("wraps", X=[1, 200], scale=-1).gives([255, 56]).on("uint8"),
    Case("no overflow midway", X=[40000], scale=2.0, bias=-60000.0).on("float16").gradients_of(),
    Case("a scale past float16", X=[0.0005, 0.002, 0.003], scale=1e5).onnx("single"),
    *unary_calls("paddle.scale(x, 2.5, 0.5)"),
    *by_3("", [7, -5], [3, 6]),
    *by_3(", bias_after_scale=False", [9, -3], [3, 6]),
    *by_3(", act='relu'", [7, 0], [3, 0]),
    Call("paddle.scale(x, 2.5, 0.5, False)", x=X).and_gradient(),
    Call("paddle.scale(x, y)", x=[1, 2], y=[3]).and_gradient(),
    Call("x.scale(2.0, 1.0)", x=X).and_gradient(),
    Call("paddle.scale(x, 2.5, 0.5)", x=[1, 2]).on("int32"),
    Call("paddle.scale(x, 0.1, 0.3)", x=[-1]).on("float64").gives([0.3 - 0.1]).differs("in `+`"),
    *(
        Call(f"paddle.scale(data([2]), {factor})").on("complex64").raises(TypeError, "be a real")
        for factor in ("1j", "data([1])")
    ),
    reference=scaled,
)
