from unittest import mock

import numpy as np

import minigraph as paddle
from legacy_tests.nn.window_samples import eighths, laid_out, products
from legacy_tests.samples import FLOATS, cases, each, precise
from minigraph.kernels.nn import convolution
from minigraph.testing import OpTest

EVERYTHING = {"strides": [2, 1], "paddings": [1, 2, 0, 1], "dilations": [1, 2], "groups": 2}
SAME = {"padding_algorithm": "SAME", "strides": [2, 3], "paddings": [3, 3], "dilations": [2, 2]}


class Convolution(OpTest):
    def check(self, shape, filter_shape, size, attrs, meaning=None, dtype="float64"):
        """`size` is the output's, and `meaning` what the attributes come to explicitly."""
        x, filter = eighths(shape, dtype), eighths(filter_shape, dtype)
        image, weights = precise(x), precise(filter)
        out = np.zeros((shape[0], filter_shape[0], *size))
        for pixel, tap, stop in products(shape[2:], filter_shape, size, attrs | (meaning or {})):
            out[stop] += image[pixel] * weights[tap]
        self.inputs, self.attrs = {"Input": laid_out(x, attrs), "Filter": filter}, attrs
        self.outputs = {"Output": laid_out(out, attrs)}
        self.check_output()
        self.check_grad(["Input", "Filter"], "Output")


class TestConv2D(Convolution):
    op_type = "conv2d"
    python_api = paddle._C_ops.conv2d

    @each(FLOATS)
    def test_dtype(self, dtype):
        self.check((2, 4, 4, 5), (6, 2, 3, 2), (3, 4), EVERYTHING, dtype=dtype)

    @cases(
        defaults=((1, 2, 4, 3), (3, 2, 3, 2), (2, 2), {}),
        pointwise=((2, 3, 2, 2), (2, 3, 1, 1), (2, 2), {"data_format": "AnyLayout"}),
        two_paddings=((1, 1, 3, 4), (1, 1, 2, 2), (4, 3), {"paddings": [1, 2], "strides": [1, 3]}),
        overhang=((1, 1, 3, 2), (1, 1, 1, 3), (3, 1), {"strides": [1, 2]}),
        empty_batch=((0, 2, 3, 3), (2, 2, 2, 2), (2, 2), {}),
        no_channels=((1, 0, 3, 3), (2, 0, 2, 2), (2, 2), {}),
        empty_output=((1, 1, 3, 2), (1, 1, 2, 3), (2, 0), {}),
    )
    def test_shape(self, *case):
        self.check(*case)

    def test_same_pads_more_after_and_turns_dilation_off(self):
        meaning = {"paddings": [0, 1, 1, 1], "dilations": [1, 1]}
        self.check((1, 2, 4, 4), (3, 2, 3, 3), (2, 2), SAME | {"data_format": "NHWC"}, meaning)

    def test_valid_overrides_paddings(self):
        attrs = {"padding_algorithm": "VALID", "paddings": [1, 1]}
        self.check((1, 1, 3, 3), (1, 1, 2, 2), (2, 2), attrs, {"paddings": [0, 0]})

    @cases(by_rows=(100,), by_groups=(150,), by_images=(600,))
    def test_tiles(self, tile):
        with mock.patch.object(convolution, "TILE", tile):
            self.check((3, 4, 4, 5), (2, 2, 3, 2), (3, 4), EVERYTHING)


class TestDepthwiseConv2D(Convolution):
    op_type = "depthwise_conv2d"
    python_api = paddle._C_ops.depthwise_conv2d

    @each(["float16", "float64"])
    def test_two_filters_for_each_channel(self, dtype):
        self.check((2, 2, 4, 5), (4, 1, 3, 2), (3, 4), EVERYTHING, dtype=dtype)

    def test_same_with_channels_last(self):
        attrs = SAME | {"groups": 3, "data_format": "NHWC"}
        meaning = {"paddings": [0, 1, 1, 1], "dilations": [1, 1]}
        self.check((1, 3, 4, 4), (3, 1, 3, 3), (2, 2), attrs, meaning)

    def test_empty_batch(self):
        self.check((0, 2, 2, 2), (2, 1, 2, 2), (1, 1), {"groups": 2})
