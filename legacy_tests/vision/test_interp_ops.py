import itertools
import math

import numpy as np

import minigraph as paddle
from legacy_tests.samples import FLOATS, cases, each, index_tensor, index_tensors, precise, sample
from minigraph.testing import OpTest


def sources(k, old, new, scale, interp_method, align_corners, align_mode):
    """The input positions that output position `k` is made of, with their weights."""
    ratio = 1 / scale if scale else old / new
    if new == 1:
        return [(0, 1)]
    if align_corners:
        at = k * (old - 1) / (new - 1)
    elif interp_method == "bilinear" and align_mode == 0:
        at = max((k + 0.5) * ratio - 0.5, 0)
    else:
        at = k * ratio
    if interp_method == "nearest":
        return [(min(math.floor(at + 0.5 * align_corners), old - 1), 1)]
    return [(min(math.floor(at), old - 1), 1 - at % 1), (min(math.floor(at) + 1, old - 1), at % 1)]


def resized(x, size, spacing, data_layout, **how):
    x = precise(np.moveaxis(x, -1, 1) if data_layout == "NHWC" else x)
    out = np.zeros((*x.shape[:2], *size), x.dtype)
    for pixel in np.ndindex(*size):
        axes = zip(pixel, x.shape[2:], size, spacing or [None] * len(size), strict=True)
        for corner in itertools.product(*(sources(*axis, **how) for axis in axes)):
            position, weights = zip(*corner, strict=True)
            out[(..., *pixel)] += math.prod(weights) * x[(..., *position)]
    return np.moveaxis(out, 1, -1) if data_layout == "NHWC" else out


def floats(*values):
    return np.array(values, "float32")


class Interpolation:
    """What all four ops have in common."""

    def prepare(self, x, size, spacing=None, **arguments):
        """`size` is the result's, and `spacing` the scale if that is what spaces its pixels."""
        how = {"data_layout": "NCHW", "interp_method": self.op_type.split("_")[0]}
        how |= {"align_corners": False, "align_mode": 0}
        self.inputs = {"X": x} | {k: v for k, v in arguments.items() if k[0].isupper()}
        self.attrs = how | {k: v for k, v in arguments.items() if k not in self.inputs}
        self.outputs = {"Out": resized(x, size, spacing, **{k: self.attrs[k] for k in how})}

    def check(self, *args, **arguments):
        self.prepare(*args, **arguments)
        self.check_output()
        self.check_grad(["X"], "Out")

    def test_channels_last(self):
        self.check(sample((2, 3, 4, 2)), (5, 3), out_h=5, out_w=3, data_layout="NHWC")

    def test_empty_batch(self):
        self.check(sample((0, 2, 3, 4)), (2, 5), out_h=2, out_w=5)

    def test_aligned_corners(self):
        self.check(sample((1, 2, 3, 5)), (5, 4), out_h=5, out_w=4, align_corners=True)

    @cases(
        nearest=({"interp_method": "nearest"},),
        centres_aligned=({"interp_method": "bilinear", "align_mode": 0},),
        first_pixels_aligned=({"interp_method": "bilinear", "align_mode": 1},),
    )
    def test_the_attribute_chooses_the_method(self, attrs):
        self.check(sample((1, 1, 3, 2)), (4, 5), out_h=4, out_w=5, **attrs)


class Current(Interpolation):
    def test_scale_spaces_the_pixels(self):
        scale = [1.7, 0.9]
        self.check(sample((1, 2, 4, 5)), (6, 4), scale, scale=scale, out_h=2, out_w=2)

    def test_scale_is_a_double(self):
        scale = [2 - 1e-10, 1.0]
        self.check(sample((1, 1, 5, 2)), (9, 2), scale, scale=scale)

    def test_scale_tensor_is_a_double(self):
        scale = [2 - 1e-10, 1.0]
        self.check(sample((1, 1, 5, 2)), (9, 2), scale, Scale=np.array(scale))

    def test_scale_tensor_before_the_attribute(self):
        given = floats(1.75, 0.75)
        self.check(sample((1, 1, 5, 5)), (8, 3), given.tolist(), Scale=given, scale=[2.0, 2.0])

    def test_size_tensor_leaves_the_scale_to_space_the_pixels(self):
        size = index_tensor([7, 3])
        self.check(sample((1, 1, 3, 4)), (7, 3), [2, 2], OutSize=size, scale=[2.0, 2.0])

    def test_list_of_sizes_before_everything(self):
        others = {"OutSize": index_tensor([2, 2]), "Scale": floats(3), "scale": [2.0, 2.0]}
        self.check(sample((1, 1, 3, 4)), (5, 3), SizeTensor=index_tensors(5, 3), **others)

    def test_half_precision(self):
        self.check(sample((1, 2, 3, 4), "float16"), (7, 9), out_h=7, out_w=9)

    def test_volume(self):
        sizes = {"out_d": 3, "out_h": 2, "out_w": 5}
        self.check(sample((1, 2, 2, 3, 2)), (3, 2, 5), interp_method="nearest", **sizes)


class TestNearestInterpV2(Current, OpTest):
    op_type = "nearest_interp_v2"
    python_api = paddle._C_ops.nearest_interp

    @each(["uint8", "int32"])
    def test_integers(self, dtype):
        self.prepare(sample((1, 1, 2, 3), dtype), (4, 6), scale=[2.0, 2.0])
        self.check_output()

    def test_float32_rounding_chooses_the_pixel(self):
        """41 * (2 / 82) is 1, but in float32 a little less."""
        x = sample((1, 1, 1, 2))
        self.prepare(x, (1, 82), out_h=1, out_w=82)
        self.outputs = {"Out": np.repeat(x, [42, 40], axis=3)}
        self.check_output()

    def test_the_double_chooses_the_pixel(self):
        """17 / 1.7 is 10, but with 1.7 as a float32 a little less."""
        self.check(sample((1, 1, 1, 11)), (1, 18), [1.0, 1.7], scale=[1.0, 1.7])

    def test_an_integer_scale_beyond_int32_takes_only_the_first_pixel(self):
        scale, size = [2**32 + 2] * 2, index_tensor([4, 4])
        self.check(sample((1, 1, 2, 2)), (4, 4), scale, OutSize=size, scale=scale)

    def test_gradient_adds_in_float32(self):
        self.prepare(sample((1, 1, 1, 1), "bfloat16"), (1, 3), out_h=1, out_w=3)
        out_grad = np.array([[[[4096, 1, -4096]]]], "bfloat16")
        self.check_grad(
            ["X"],
            "Out",
            user_defined_grads=[np.ones((1, 1, 1, 1))],
            user_defined_grad_outputs=[out_grad],
        )


class TestBilinearInterpV2(Current, OpTest):
    op_type = "bilinear_interp_v2"
    python_api = paddle._C_ops.bilinear_interp

    @each(FLOATS[1:3])
    def test_dtype(self, dtype):
        self.check(sample((1, 2, 3, 4), dtype), (7, 3), out_h=7, out_w=3)

    @cases(
        to_one_pixel=((3, 4), (1, 1), {"out_h": 1, "out_w": 1}),
        from_one_pixel=((1, 1), (2, 3), {"out_h": 2, "out_w": 3, "align_corners": True}),
        same_shape_at_any_scale=((3, 4), (3, 4), {"scale": [1.2, 1.2]}),
    )
    def test_shape(self, old, new, attrs):
        self.check(sample((1, 1, *old)), new, **attrs)

    def test_one_scale_for_both_axes(self):
        self.check(sample((1, 1, 3, 5)), (4, 7), [1.5, 1.5], Scale=floats(1.5))

    def test_float32_scale_multiplies_in_float32(self):
        scale = floats(0.7, 1.4).tolist()
        self.check(sample((1, 1, 10, 5)), (7, 7), scale, scale=scale)

    def test_scale_tensor_multiplies_exactly(self):
        scale = floats(0.7, 1.4)
        self.check(sample((1, 1, 10, 5)), (6, 6), scale.tolist(), Scale=scale)


class Retired(Interpolation):
    @cases(
        whole_scale=((6, 10), {"scale": 2.0, "out_h": 2, "out_w": 2}),
        negative_scale_beyond_int32=((4, 3), {"scale": 2 - 2**32, "out_h": 4, "out_w": 3}),
        scale_only_gives_the_size=((4, 7), {"scale": 1.4}),
        scale_tensor=((4, 7), {"Scale": floats(1.5), "scale": 2.0}),
        size_tensor=((4, 3), {"OutSize": index_tensor([4, 3]), "scale": 2.0}),
        list_of_sizes=(
            (4, 3),
            {"SizeTensor": index_tensors(4, 3), "OutSize": index_tensor([2, 2])},
        ),
    )
    def test_size(self, size, arguments):
        self.check(sample((1, 1, 3, 5)), size, **arguments)


class TestNearestInterp(Retired, OpTest):
    op_type = "nearest_interp"


class TestBilinearInterp(Retired, OpTest):
    op_type = "bilinear_interp"


class TestBilinearBytes(OpTest):
    op_type = "bilinear_interp_v2"
    python_api = paddle._C_ops.bilinear_interp

    def test_a_mean_is_truncated(self):
        self.inputs = {"X": np.array([[[[0, 255]]]], "uint8")}
        self.attrs = {"out_h": 1, "out_w": 5}
        self.outputs = {"Out": np.array([[[[0, 63, 127, 191, 255]]]], "uint8")}
        self.check_output()
