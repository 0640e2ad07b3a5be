"""Pooling and interpolation keep their answers between releases. Each is real Paddle's."""

import numpy as np
import pytest

import minigraph as paddle
import minigraph.nn.functional as F
from tests.models.saved import refusal
from tests.models.test_releases import answer, converted, ops_in, raw, saved_by

ROW = [[[0, 1, 4, 9, 20]]]


@pytest.fixture(autouse=True)
def in_a_folder(clean_slate, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def linear(size=None, scale=None, **how):
    return lambda x: F.interpolate(x, size, scale, "linear", **how)


@pytest.mark.parametrize("length", [5, -1])
@pytest.mark.parametrize(
    ("function", "old", "new"), [(linear([1]), 0, 4), (linear(scale=0.25), 0, 2.5)]
)
def test_a_lone_pixel_comes_from_where_the_source_took_it(function, old, new, length):
    for source, target, expected in ("2.6", "3.3", old), ("3.2", "3.3", old), ("3.3", "2.6", new):
        result, _ = converted(saved_by(source, function, (1, 1, length)), target)
        assert not {"linear_interp", "linear_interp_v2"} & set(ops_in(result))
        assert answer(result, ROW).tolist() == [[[expected]]]


@pytest.mark.parametrize(
    "function",
    [linear([2]), linear(scale=2), linear([1], align_mode=1), linear([1], align_corners=True)],
)
def test_an_interpolation_that_cannot_centre_a_lone_pixel_stays(function):
    result, _ = converted(saved_by("2.6", function, (1, 1, -1)), "3.3")
    assert "linear_interp" in ops_in(result)


def test_bytes_are_blended_in_float32_for_the_release_that_would_not_blend_them():
    def function(x):
        return linear([4])(x.astype("uint8"))

    result, _ = converted(saved_by("2.6", function, (1, 1, 2)), "3.3")
    assert answer(result, [[[0, 8]]]).tolist() == [[[0, 2, 6, 8]]]
    source = saved_by("3.3", function, (1, 1, 2))
    assert "truncates its weights" in refusal("convert", source, "-o old/ --target 2.6")


@pytest.mark.parametrize(
    ("declared", "length", "is_sliced"), [(5, 5, True), (4, 4, False), (-1, 5, True), (-1, 4, True)]
)
def test_ceil_mode_keeps_its_mask_in_paddle_2(declared, length, is_sliced):
    def mask(x):
        return F.max_pool1d(x, 2, return_mask=True, ceil_mode=True)[1]

    result, _ = converted(saved_by("3.3", mask, (1, 1, declared)), "2.6")
    assert ("strided_slice" in ops_in(result)) is is_sliced
    assert answer(result, np.array(ROW)[..., :length]).tolist() == [[[1, 3, 4][: length - 2]]]


def test_ceil_mode_means_nothing_for_a_mask_in_paddle_2():
    def maxima(x):
        return raw("max_pool2d_with_index", x, ksize=[1, 2], strides=[1, 2], ceil_mode=True)[0]

    assert answer(saved_by("2.6", maxima, (1, 1, 1, 5)), [ROW]).tolist() == [[[[1, 9]]]]


@pytest.mark.parametrize(("dtype", "is_cast"), [("int64", True), ("int32", False)])
def test_paddle_2_unpools_by_int32(dtype, is_cast):
    def unpooled(indices):
        return F.max_unpool2d(paddle.ones([1, 1, 1, 1]), indices * 0, 2)

    result, _ = converted(saved_by("3.3", unpooled, (1, 1, 1, 1), dtype), "2.6")
    assert ("cast" in ops_in(result)) is is_cast
