import numpy as np

import minigraph as paddle
from legacy_tests.nn.window_samples import eighths, laid_out, products
from legacy_tests.samples import FLOATS, cases, each, index_tensor, precise
from minigraph.testing import OpTest

STRIDED = {"strides": [2, 3]}


class TestConv2DTranspose(OpTest):
    op_type = "conv2d_transpose"
    python_api = paddle._C_ops.conv2d_transpose

    def check(self, shape, filter_shape, size, attrs, meaning=None, dtype="float64"):
        """`size` is the output's, and `meaning` what the attributes come to explicitly."""
        x, filter = eighths(shape, dtype), eighths(filter_shape, dtype)
        response, weights = precise(x), precise(filter)
        out = np.zeros((shape[0], filter_shape[1] * attrs.get("groups", 1), *size))
        for pixel, tap, stop in products(size, filter_shape, shape[2:], attrs | (meaning or {})):
            out[pixel] += response[stop] * weights[tap]
        self.inputs, self.attrs = {"Input": laid_out(x, attrs), "Filter": filter}, attrs
        self.outputs = {"Output": laid_out(out, attrs)}
        self.check_output()
        self.check_grad(["Input", "Filter"], "Output")

    @each(FLOATS)
    def test_dtype(self, dtype):
        attrs = {"strides": [2, 1], "paddings": [1, 2, 0, 1], "dilations": [1, 2], "groups": 2}
        self.check((2, 4, 3, 3), (4, 3, 3, 2), (4, 4), attrs, dtype=dtype)

    @cases(
        defaults=((3, 4), {}),
        output_padding=((5, 9), STRIDED | {"output_padding": [1, 1]}),
        output_padding_below_dilation=((5, 4), {"dilations": [2, 1], "output_padding": [1, 0]}),
        output_size_wins=((4, 10), STRIDED | {"output_size": [4, 10], "output_padding": [1, 1]}),
        output_size_tensor=((5, 9), STRIDED | {"output_size": index_tensor([5, 9])}),
    )
    def test_size(self, size, attrs):
        self.check((1, 2, 2, 3), (2, 1, 2, 2), size, attrs)

    def test_same_pads_as_for_a_convolution_of_the_input(self):
        attrs = {"padding_algorithm": "SAME", "strides": [2, 2], "data_format": "NHWC"}
        self.check((1, 2, 3, 4), (2, 3, 3, 3), (5, 8), attrs, {"paddings": [1, 1, 0, 1]})

    def test_empty_batch(self):
        self.check((0, 2, 2, 2), (2, 1, 2, 2), (3, 3), {})

    def test_no_channels(self):
        self.check((1, 0, 2, 2), (0, 1, 2, 2), (3, 3), {})
