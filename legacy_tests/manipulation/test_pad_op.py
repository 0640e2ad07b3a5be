import numpy as np

import minigraph as paddle
from legacy_tests.samples import INEXACT, cases, each, index_tensor, sample
from minigraph.testing import OpTest


def pad(x, paddings, value):
    return paddle.nn.functional.pad(x, paddings, value=value)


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
    python_api = paddle.nn.functional.pad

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

    @cases(
        reflect=("reflect", "reflect", [2, 1, 0, 1, 1, 0], "float64"),
        replicate=("replicate", "edge", [4, 1, 0, 2, 1, 0], "float64"),
        circular=("circular", "wrap", [4, 1, 0, 2, 1, 0], "float64"),
        half=("replicate", "edge", [0, 0, 0, 0, 0, 1], "float16"),
        integers=("reflect", "reflect", [1, 0, 0, 0, 0, 0], "int64"),
    )
    def test_mode(self, mode, in_numpy, paddings, dtype):
        spatial = np.reshape(paddings, (3, 2))[::-1].tolist()
        for data_format, pairs in (
            ("NCDHW", [(0, 0), (0, 0), *spatial]),
            ("NDHWC", [(0, 0), *spatial, (0, 0)]),
        ):
            x = sample((1, 2, 2, 3, 3), dtype)
            self.attrs = {"paddings": paddings, "mode": mode, "data_format": data_format}
            check(self, x, np.pad(x, pairs, in_numpy))

    @each(["constant", "reflect"])
    def test_empty_batch(self, mode):
        self.attrs = {"paddings": [1, 0, 0, 0, 0, 0], "mode": mode}
        check(self, sample((0, 1, 1, 1, 2)), np.zeros((0, 1, 1, 1, 3)))

    def test_a_repeated_border_beside_a_crop(self):
        x = sample((1, 1, 1, 1, 3))
        self.attrs = {"paddings": [-1, 2, 0, 0, 0, 0], "mode": "reflect"}
        check(self, x, x[..., [1, 2, 1, 0]])

    def test_the_gradient_of_a_long_border_adds_up_in_float32(self):
        self.attrs = {"paddings": [0, 0, 0, 2999, 0, 0], "mode": "replicate"}
        x = np.ones((1, 1, 1, 1, 2), "float16")
        self.inputs, self.outputs = {"X": x}, {"Out": np.ones((1, 1, 1, 3000, 2), "float16")}
        self.check_grad(
            ["X"],
            "Out",
            user_defined_grads=[x * 3000],
            user_defined_grad_outputs=[self.outputs["Out"]],
        )
