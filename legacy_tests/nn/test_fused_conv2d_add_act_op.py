from unittest import mock

import numpy as np

import minigraph as paddle
from legacy_tests.samples import FLOATS, cases, each, precise, sample
from minigraph.kernels.nn import convolution
from minigraph.testing import OpTest

ACTIVATIONS = {
    "identity": lambda x: x,
    "relu": lambda x: np.where(x > 0, x, 0),
    "sigmoid": lambda x: (1 + np.tanh(x / 2)) / 2,
    "tanh": np.tanh,
    "swish": lambda x: x * (1 + np.tanh(x / 2)) / 2,
    "leaky_relu": lambda x: np.where(x > 0, x, 0.3 * x),
}


def convolved(x, filter, strides=(1, 1), dilations=(1, 1), groups=1, padding=(0, 0, 0, 0)):
    x = np.pad(x, [(0, 0), (0, 0), padding[:2], padding[2:]])
    span = [(n - 1) * d + 1 for n, d in zip(filter.shape[2:], dilations, strict=True)]
    windows = np.lib.stride_tricks.sliding_window_view(x, span, (2, 3))
    taps = windows[:, :, :: strides[0], :: strides[1], :: dilations[0], :: dilations[1]]
    parts = zip(np.split(taps, groups, 1), np.split(filter, groups), strict=True)
    return np.concatenate([np.einsum("nchwij,ocij->nohw", *part) for part in parts], 1)


class TestFusedConv2dAddAct(OpTest):
    op_type = "fused_conv2d_add_act"
    python_api = paddle._C_ops.fused_conv2d_add_act

    def check(self, attrs, how=None, slots=("Bias", "ResidualData"), dtype="float64", x=None):
        x = sample((2, 4, 4, 5), dtype) if x is None else x
        filter = sample((4, 4 // attrs.get("groups", 1), 2, 3), dtype)
        total = convolved(precise(x), precise(filter), **(how or {}))
        arrays = {"Bias": sample(4, dtype), "ResidualData": sample(total.shape, dtype)}
        total += precise(arrays["Bias"])[:, None, None] if "Bias" in slots else 0
        total += precise(arrays["ResidualData"]) if "ResidualData" in slots else 0
        out = ACTIVATIONS[attrs.get("activation", "relu")](total)
        if attrs.get("data_format") == "NHWC":
            images = (x, arrays["ResidualData"], out)
            x, arrays["ResidualData"], out = (a.transpose(0, 2, 3, 1) for a in images)
        self.inputs = {"Input": x, "Filter": filter, **{slot: arrays[slot] for slot in slots}}
        self.attrs, self.outputs = attrs, {"Output": out, "Outputs": []}
        self.check_output(equal_nan=True)

    @each(FLOATS)
    def test_dtype(self, dtype):
        self.check({"activation": "tanh"}, dtype=dtype)

    @each(ACTIVATIONS)
    def test_activation(self, activation):
        self.check({"activation": activation, "fuse_alpha": 0.3})

    @cases(neither=((),), bias=(["Bias"],), residual=(["ResidualData"],))
    def test_optional(self, slots):
        self.check({}, slots=slots)

    def test_same_padding_with_channels_last(self):
        self.check({"padding_algorithm": "SAME", "data_format": "NHWC"}, {"padding": (0, 1, 1, 1)})

    def test_every_setting_in_many_tiles(self):
        how = {"strides": (2, 1), "dilations": (1, 2), "groups": 2}
        with mock.patch.object(convolution, "TILE", 1):
            self.check(how | {"paddings": [1, 0, 2, 1]}, how | {"padding": (1, 0, 2, 1)})

    def test_empty_batch(self):
        self.check({}, x=sample((0, 4, 4, 5)))

    @each(ACTIVATIONS)
    def test_no_filters(self, activation):
        self.inputs = {"Input": sample((2, 4, 4, 5)), "Filter": sample((0, 4, 2, 3))}
        self.attrs = {"activation": activation}
        self.outputs = {"Output": np.zeros((2, 0, 3, 3)), "Outputs": []}
        self.check_output()

    @each(ACTIVATIONS)
    def test_nan(self, activation):
        x = sample((1, 4, 2, 3))
        x.flat[0] = np.nan
        self.check({"activation": activation, "fuse_alpha": 0.3}, x=x)
