import math

import numpy as np

import minigraph as paddle
from legacy_tests.nn.window_samples import laid_out, margins
from legacy_tests.samples import FLOATS, cases, each, index_tensor, precise, sample
from minigraph.testing import OpTest

PADDED = {"ksize": [3, 2], "strides": [2, 1], "paddings": [1, 1]}
ROUNDED_UP = {"ksize": [2, 3], "strides": [2, 2], "ceil_mode": True, "data_format": "NHWC"}


def window(stop, axis, length, size, attrs):
    """Its pixels along an axis, and how many of them a mean divides by."""
    if attrs.get("adaptive") or attrs.get("global_pooling"):
        start, end = math.floor(stop * length / size), math.ceil((stop + 1) * length / size)
        return slice(start, end), end - start
    before, _ = margins(attrs.get("paddings", [0, 0]))[axis]
    start = stop * attrs.get("strides", [1, 1])[axis] - before
    covered = range(start, start + attrs["ksize"][axis])
    margin = 0 if attrs.get("exclusive", True) else before
    count = sum(-margin <= pixel < length + margin for pixel in covered)
    return slice(max(covered.start, 0), covered.stop), count


def pooled(x, size, attrs):
    out = np.empty((*x.shape[:2], *size))
    for i, j in np.ndindex(*size):
        ys, height = window(i, 0, x.shape[2], size[0], attrs)
        xs, width = window(j, 1, x.shape[3], size[1], attrs)
        pixels = precise(x)[..., ys, xs]
        is_max = attrs["pooling_type"] == "max"
        out[..., i, j] = pixels.max((2, 3)) if is_max else pixels.sum((2, 3)) / (height * width)
    return out


class Pooling(OpTest):
    op_type = "pool2d"
    python_api = paddle._C_ops.pool2d

    def prepare(self, x, size, attrs, meaning=None):
        """`size` is the output's, and `meaning` what the attributes come to explicitly."""
        self.attrs = attrs | {"pooling_type": self.pooling_type}
        self.inputs = {"X": laid_out(x, attrs)}
        self.outputs = {"Out": laid_out(pooled(x, size, self.attrs | (meaning or {})), attrs)}

    def check(self, *case):
        self.prepare(*case)
        self.check_output()
        self.check_grad(["X"], "Out")


class TestAveragePool(Pooling):
    pooling_type = "avg"

    @each(FLOATS)
    def test_dtype(self, dtype):
        self.check(sample((2, 2, 5, 4), dtype), (3, 5), PADDED)

    @cases(
        defaults=((4, 2), {"ksize": [2, 3]}),
        padding_counts=((3, 5), PADDED | {"exclusive": False}),
        overhang_does_not_count=((3, 2), ROUNDED_UP | {"exclusive": False}),
        only_the_padding_before_counts=(
            (3, 5),
            PADDED | {"paddings": [0, 2, 1, 1], "exclusive": False},
        ),
        window_beyond_the_image=((1, 2), {"ksize": [6, 2], "strides": [2, 2]}),
        whole_image=((1, 1), {"ksize": [-1, -1], "paddings": [1, 1], "global_pooling": True}),
        adaptive=((3, 2), {"ksize": [3, 2], "paddings": [1, 1], "adaptive": True}),
        adaptive_upwards=((1, 7), {"ksize": index_tensor([1, 7]), "adaptive": True}),
        adaptive_and_global=((5, 4), {"ksize": [1, 1], "adaptive": True, "global_pooling": True}),
    )
    def test_windows(self, size, attrs):
        self.check(sample((1, 2, 5, 4)), size, attrs)

    def test_same(self):
        attrs = {"ksize": [3, 3], "strides": [2, 2], "padding_algorithm": "SAME"}
        self.check(sample((1, 1, 5, 4)), (3, 2), attrs, {"paddings": [1, 1, 0, 1]})

    def test_a_sum_beyond_float16(self):
        self.check(np.full((1, 1, 2, 3), 40000, "float16"), (1, 2), {"ksize": [2, 2]})

    def test_empty_batch(self):
        self.check(sample((0, 2, 5, 4)), (3, 5), PADDED)


class TestMaxPool(Pooling):
    pooling_type = "max"

    @each(FLOATS)
    def test_padding_never_wins(self, dtype):
        negative = -1 - np.random.permutation(80).reshape(2, 2, 5, 4)
        self.check((negative / (7 if dtype == "float64" else 8)).astype(dtype), (3, 5), PADDED)

    @cases(
        rounded_up=((3, 2), ROUNDED_UP),
        whole_image=((1, 1), {"ksize": [2, 2], "global_pooling": True}),
        adaptive=((3, 2), {"ksize": [3, 2], "adaptive": True}),
    )
    def test_windows(self, size, attrs):
        self.check(sample((1, 2, 5, 4)), size, attrs)

    def test_empty_batch(self):
        self.check(sample((0, 2, 5, 4)), (3, 5), PADDED)

    @cases(
        tie_goes_to_the_first=([[0, 2, 1], [2, 2, 2]], [[0, 3, 0], [0, 0, 0]]),
        tie_of_all=([[2, 2, 2], [2, 2, 2]], [[1, 2, 0], [0, 0, 0]]),
        zeros=([[0, 0, 0], [0, 0, 0]], [[1, 2, 0], [0, 0, 0]]),
        nan_spreads_and_has_none=([[np.nan, 1, 2], [0, 0, 0]], [[0, 0, 2], [0, 0, 0]]),
    )
    def test_gradient(self, image, gradient):
        self.prepare(np.array([[image]], "float64"), (1, 2), {"ksize": [2, 2]})
        self.check_output(equal_nan=True)
        self.check_grad(
            ["X"],
            "Out",
            user_defined_grads=[np.array([[gradient]], "float64")],
            user_defined_grad_outputs=[np.array([[[[1.0, 2.0]]]])],
        )
