import numpy as np
from samples import INEXACT, cases, index_tensor, sample

import minigraph as paddle
from minigraph.testing import OpTest


def pad(x, paddings, value, data_format=None):
    return paddle.nn.functional.pad(x, paddings, value=value, data_format=data_format)


def check(test, x, expected, **inputs):
    test.inputs, test.outputs = {"X": x, **inputs}, {"Out": expected}
    test.check_output()
    if x.dtype.name in INEXACT:
        test.check_grad(["X"], "Out")


class TestPad(OpTest):
    op_type = "pad"
    python_api = pad

    @cases(
        double=((2, 3), "float64", [(1, 0), (2, 3)], 0.1),
        half=((2,), "bfloat16", [(0, 1)], -1.5),
        exact_integer=((2,), "int64", [(1, 1)], 2**53 + 1),
        tensor_value=((2,), "float64", [(1, 1)], np.array([0.3])),
        zero_d=((), "float64", [], 1.0),
        zero_size=((0, 2), "float32", [(0, 0), (1, 0)], 1.0),
    )
    def test_paddings(self, shape, dtype, pairs, value):
        x = sample(shape, dtype)
        self.attrs = {"paddings": [width for pair in pairs for width in pair], "pad_value": value}
        fill = np.array(value, dtype).reshape(())
        check(self, x, np.pad(x, pairs, constant_values=fill) if pairs else x)


class TestPad3d(OpTest):
    op_type = "pad3d"
    python_api = pad

    @cases(
        channels_first=("NCDHW", [(0, 0), (0, 0), (2, 0), (0, 1), (1, 2)], "float64", 0.1),
        channels_last=("NDHWC", [(0, 0), (2, 0), (0, 1), (1, 2), (0, 0)], "float32", -2.0),
        exact_integer=("NCDHW", [(0, 0), (0, 0), (2, 0), (0, 1), (1, 2)], "int64", 2**53 + 1),
    )
    def test_format(self, data_format, pairs, dtype, value):
        x = sample((1, 2, 1, 2, 3), dtype)
        self.attrs = {"paddings": [1, 2, 0, 1, 2, 0], "value": value, "data_format": data_format}
        check(self, x, np.pad(x, pairs, constant_values=value))

    @cases(
        either_side=([-1, 1, 0, -1, 0, 0], np.s_[..., :1, 1:], (0, 1)),
        more_than_there_is=([-4, 2, 0, 0, 0, 0], np.s_[..., :0], (0, 1)),
        to_nothing=([0, -3, 0, 0, 0, 0], np.s_[..., :0], (0, 0)),
    )
    def test_negative_paddings_in_a_tensor_crop(self, paddings, kept, last):
        x = sample((1, 1, 1, 2, 3))
        self.attrs = {"paddings": [0] * 6, "mode": "constant"}
        check(self, x, np.pad(x[kept], [(0, 0)] * 4 + [last]), Paddings=index_tensor(paddings))
