import numpy as np

import minigraph as paddle
from legacy_tests.samples import cases, sample
from minigraph.testing import OpTest


def shuffled(x, r):
    n, channels, height, width = x.shape
    out = np.empty((n, channels // r**2, height * r, width * r), x.dtype)
    for c, i, j in np.ndindex(out.shape[1:]):
        out[:, c, i, j] = x[:, (c * r + i % r) * r + j % r, i // r, j // r]
    return out


class TestPixelShuffle(OpTest):
    op_type = "pixel_shuffle"
    python_api = paddle.nn.functional.pixel_shuffle

    @cases(
        channels_first=((2, 8, 2, 3), 2, "NCHW", "float64"),
        channels_last=((1, 18, 2, 3), 3, "NHWC", "float16"),
        zero_size=((0, 4, 1, 2), 2, "NCHW", "float32"),
    )
    def test_factor(self, shape, factor, data_format, dtype):
        x, order = sample(shape, dtype), ["NCHW".index(letter) for letter in data_format]
        self.inputs = {"X": x.transpose(order)}
        self.attrs = {"upscale_factor": factor, "data_format": data_format}
        self.outputs = {"Out": shuffled(x, factor).transpose(order)}
        self.check_output()
        self.check_grad(["X"], "Out")
