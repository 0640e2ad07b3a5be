"""Ops that scale each channel."""

import numpy as np

from legacy_tests.nn.window_samples import fixed, from_layout, refused, to_layout
from minigraph import _C_ops
from minigraph.testing import Call, Case, api_cases, op_cases


def affine(X, Scale, Bias, data_layout="AnyLayout"):
    axis = 1 if data_layout == "NCHW" else -1
    return np.stack([X.take(c, axis) * Scale[c] + Bias[c] for c in range(len(Scale))], axis)


def responses(X, n=5, k=2, alpha=1e-4, beta=0.75, **attrs):
    x = from_layout(X, attrs)
    base = np.empty(x.shape)
    for c in range(x.shape[1]):
        base[:, c] = k + alpha * (x[:, max(c - n // 2, 0) : c + n // 2 + 1] ** 2).sum(1)
    return to_layout(x / base**beta, attrs), to_layout(base, attrs)


VECTORS = {"Scale": (3,), "Bias": (3,)}

TestAffineChannel = op_cases(
    "affine_channel",
    _C_ops.affine_channel,
    Case("channels first", X=(2, 3, 2, 4), **VECTORS, data_layout="NCHW").onnx(True, "Scale Bias"),
    Case("channels last", X=(2, 4, 2, 3), **VECTORS, data_layout="NHWC"),
    Case("last by default", X=(2, 3, 2, 3), **VECTORS),
    Case("features", X=(4, 3), **VECTORS, data_layout="NCHW"),
    Case("empty batch", X=(0, 3), **VECTORS),
    Case(X=(2, 3), Scale=(3,), Bias=(1,)).raises(ValueError, r"bias must have the shape \[3\]"),
    Case(X=(2, 3), **VECTORS, data_layout="CN").raises(ValueError, "data format"),
    reference=affine,
)

STRONG = {"k": 1.3, "alpha": 0.25, "beta": 0.6}

TestLrn = op_cases(
    "lrn",
    _C_ops.lrn,
    Case(X=(2, 5, 2, 3), n=3, **STRONG),
    Case("channels last", X=(2, 1, 2, 7), **STRONG, data_format="NHWC").on("float32").onnx(),
    Case("defaults", X=fixed(1, 7, 2, 1)).on("float32", "float64"),
    Case("wider than the channels", X=(2, 2, 1, 3), n=7, **STRONG, data_format="NCHW").on(
        "float32"
    ),
    Case("each channel alone", X=(1, 3, 2, 2), n=1, **STRONG).on("float32"),
    Case("squares beyond float16", X=[[[[300]], [[-400]], [[500]]]]).on("float16"),
    Case("empty batch", X=(0, 3, 2, 2)).on("float32"),
    Case(X=(1, 3, 2, 2), n=2).raises(ValueError, "positive and odd"),
    Case(X=(1, 3, 2, 2), n=-1).raises(ValueError, "positive and odd"),
    *(
        Case(X=(1, 3, 2, 2), **{name: 0.0}).raises(ValueError, "beta must be positive")
        for name in STRONG
    ),
    Case(X=(1, 3, 2)).raises(ValueError, "4-D"),
    reference=responses,
)

TestLocalResponseNorm = api_cases(
    *(
        Call(f"F.local_response_norm(x, {how})", x=fixed(*shape)).within(64).and_gradient()
        for shape, how in [
            ((2, 5, 2, 2), "3"),
            ((1, 5, 3), "4, 0.5, 0.625, 2.0, 'NCL'"),
            ((1, 2, 1, 2, 4), "2, 0.5, data_format='NDHWC'"),
        ]
    ),
    Call("F.local_response_norm(x, 2, 2.0, 1.0, 0.0)", x=[[[2], [2]]]).gives([[[0.5], [0.25]]]),
    refused("F.local_response_norm(data([2, 3]), 3)", "and another axis"),
    refused("F.local_response_norm({x}, 0)", "size must be positive"),
)
