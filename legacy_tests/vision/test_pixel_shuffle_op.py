import numpy as np

from minigraph.nn import functional as F
from minigraph.testing import Call, Case, op_cases


def shuffled(X, upscale_factor, data_format="NCHW"):
    x, r = X.transpose([data_format.index(letter) for letter in "NCHW"]), upscale_factor
    n, channels, height, width = x.shape
    out = np.empty((n, channels // r**2, height * r, width * r), x.dtype)
    for c, i, j in np.ndindex(out.shape[1:]):
        out[:, c, i, j] = x[:, (c * r + i % r) * r + j % r, i // r, j // r]
    return out.transpose(["NCHW".index(letter) for letter in data_format])


TestPixelShuffle = op_cases(
    "pixel_shuffle",
    F.pixel_shuffle,
    Case("channels first", X=(2, 8, 2, 3), upscale_factor=2).onnx(),
    Case("channels last", X=(1, 2, 3, 18), upscale_factor=3, data_format="NHWC").onnx(),
    Case("open channels", X=(1, 4, 1, 1), upscale_factor=2).open_sizes(),
    Case("zero size", X=(0, 4, 1, 2), upscale_factor=2),
    Case(X=(1, 3, 1, 4), upscale_factor=2).raises(ValueError, "3 channels"),
    Case(X=(1, 1, 3, 4), upscale_factor=0).raises(ValueError, "positive"),
    Case(X=(3, 4), upscale_factor=1).raises(ValueError, "4-D"),
    Case(X=(3, 4), upscale_factor=1, data_format="NC").raises(ValueError, "data_format"),
    Call("F.pixel_shuffle(x, 2)", x=(1, 8, 1, 2)).and_gradient(),
    Call("F.pixel_shuffle(x, 2, 'NHWC')", x=(1, 1, 2, 8)).and_gradient(),
    Call("F.pixel_shuffle(data([-1, 8, -1, 6]), 2)").infers([-1, 2, -1, 12]),
    reference=shuffled,
)
