"""interpolate, vision.ops, and what the ops that only files hold become."""

from types import SimpleNamespace

import numpy as np
import pytest
from api_calls import cases, counting
from helpers import assert_same, data, run

import minigraph as paddle
from minigraph import static
from minigraph.ir import legacy, pir
from minigraph.ir.pir import PirOp
from minigraph.nn import functional as F
from minigraph.pir_utils import OldIrGuard, test_with_pir_api
from minigraph.vision import ops

X = counting(1, 2, 2, 3).astype("float32")
TWICE = X.repeat(2, 2).repeat(2, 3)


def given(*shape, dtype="float32"):
    return static.data(paddle.utils.unique_name.generate("given"), shape, dtype)


@test_with_pir_api
def test_ways_to_give_the_size():
    x = static.data("x", [-1, 2, -1, 3])
    feed = {"size": np.array([4, 6]), "height": np.array(4), "scale": np.array([2.0])}
    size, height, scale = (data(*item) for item in feed.items())
    results = [
        (F.interpolate(x, (4, 6)), (4, 6)),
        (F.interpolate(x, size), (-1, -1)),
        (F.interpolate(x, [height, 6]), (-1, 6)),
        (F.interpolate(x, scale_factor=2), (-1, 6)),
        (F.upsample(x, scale_factor=[2, 2.0], mode="NEAREST"), (-1, 6)),
        (F.interpolate(x, scale_factor=scale), (-1, -1)),
    ]
    for out, static_size in results:
        assert tuple(out.shape) == (-1, 2, *static_size)
        assert_same(run(out, x=X, **feed), TWICE)


@test_with_pir_api
def test_bilinear_alignments():
    x = data("x", row := np.array([[[[0.0], [12]]]]))
    hows = [{}, {"align_mode": 1}, {"align_corners": True}]
    outs = [F.upsample(x, [1, 4], mode="bilinear", data_format="NHWC", **how) for how in hows]
    rows = [out.ravel().tolist() for out in run(outs, x=row)]
    assert rows == [[0, 3, 9, 12], [0, 6, 12, 12], [0, 4, 8, 12]]


@test_with_pir_api
def test_a_volume():
    x = data("x", volume := counting(1, 1, 2, 1, 3))
    out = F.interpolate(x, [2, 2, 1], data_format="ndhwc")
    assert_same(run(out, x=volume), volume.repeat(2, 1))


@test_with_pir_api
def test_no_gradient_reaches_the_scale_or_passes_an_inf_to_other_pixels():
    x, scale = data("x", X), data("scale", two := np.array([2, 2], "float32"))
    weights = np.ones_like(TWICE)
    weights[0, 0, 0, 0] = np.inf
    out = F.interpolate(x, scale_factor=scale)
    x_grad, scale_grad = static.gradients([out], [x, scale], [data("w", weights)])
    assert scale_grad is None
    assert run(x_grad, x=X, scale=two, w=weights).ravel().tolist() == [np.inf] + [4] * 11


def image(**arguments):
    return F.interpolate(given(1, 2, 3, 4), **arguments)


def resize(x=None, **attrs):
    return paddle._C_ops.bilinear_interp(given(1, 1, 2, 2) if x is None else x, **attrs)


def yolo(x=(1, 6, 2, 2), sizes=(1, 2), dtype="int32", **changes):
    attrs = {"anchors": [1, 1], "class_num": 1, "conf_thresh": 0.1, "downsample_ratio": 8}
    return ops.yolo_box(given(*x), given(*sizes, dtype=dtype), **attrs | changes)


def prior(x=(1, 1, 2, 2), min_sizes=2, **changes):
    return ops.prior_box(given(*x), given(1, 3, -1, -1), min_sizes, **changes)


def nms(boxes=(1, 5, 4), scores=(1, 2, 5), **changes):
    return ops.multiclass_nms(given(*boxes), given(*scores), 0.1, -1, -1, **changes)


MISTAKES = {
    ValueError: {
        "either size or scale_factor": lambda: image(size=[1, 1], scale_factor=2),
        "mode must be one of": lambda: image(size=[1, 1], mode="cubic"),
        "align_corners does not apply": lambda: image(size=[1, 1], align_corners=True),
        "align_mode must be 0 or 1": lambda: image(size=[1, 1], align_mode=2),
        "data_format must be 'NCHW' or": lambda: image(size=[1, 1], data_format="NCDHW"),
        "size must have 2 entries": lambda: image(size=[1, 1, 1]),
        r"2 positive ints, but is \[0, 1\]": lambda: image(size=[0, 1]),
        r"2 positive ints, but is \[0, 0\]": lambda: image(scale_factor=0.1),
        r"2 positive numbers, but is \[nan": lambda: image(scale_factor=np.nan),
        r"2 positive numbers, but is \[2.0\]": lambda: image(scale_factor=[2]),
        "is too large": lambda: image(scale_factor=1e300),
        "but is 3-D": lambda: F.interpolate(given(1, 2, 3), [4]),
        "but is 2-D": lambda: resize(given(2, 2), interp_method="nearest"),
        "takes a 4-D tensor": lambda: resize(given(1, 1, 1, 1, 1)),
        "has no pixels": lambda: resize(given(1, 1, 0, 2), out_h=1, out_w=1),
        "the layout must be": lambda: resize(data_format="AnyLayout"),
        "anchors must be pairs": lambda: yolo(anchors=[1, 2, 3]),
        "downsample_ratio must be positive": lambda: yolo(downsample_ratio=0),
        "iou_aware_factor must be in": lambda: yolo(iou_aware=True, iou_aware_factor=2),
        r"x must have the shape \[N, 7, H, W\]": lambda: yolo(class_num=2),
        r"img_size must have the shape \[1, 2\]": lambda: yolo(sizes=(2, 2)),
        "input and image must be 4-D": lambda: prior((2, 2)),
        "min_sizes must not be empty": lambda: prior(min_sizes=[]),
        "as long as min_sizes": lambda: prior(max_sizes=[3, 4]),
        "aspect_ratios must be positive": lambda: prior(aspect_ratios=0, flip=True),
        "must be 4 variances": lambda: prior(variance=0.1),
        "steps must be a width and a height": lambda: prior(steps=1),
        "steps must not be negative": lambda: prior(steps=[1, -1]),
        "scores must be 2-D or 3-D": lambda: nms(scores=(5,)),
        r"bboxes must have the shape \[1, 6, 4\]": lambda: nms(scores=(1, 2, 6)),
        "output_dim_idx is 1": lambda: paddle._C_ops.full_batch_size_like(
            given(2), [3], "int32", 0, 0, 1
        ),
    },
    TypeError: {
        "a tensor for size": lambda: image(size=given(2)),
        "scale_factor must be a number": lambda: image(scale_factor="2"),
        "int32": lambda: resize(given(1, 1, 2, 2, dtype="int32"), out_h=1, out_w=1),
        "img_size": lambda: yolo(dtype="float32"),
        "each of min_sizes": lambda: prior(min_sizes=[1j]),
        "rois_num": lambda: nms(rois_num=given(1)),
    },
    NotImplementedError: {
        "mode='bicubic'": lambda: image(size=[1, 1], mode="bicubic"),
        "antialias": lambda: image(size=[1, 1], antialias=True),
        "recompute_scale_factor": lambda: image(scale_factor=2, recompute_scale_factor=True),
        "interp_method='area'": lambda: resize(interp_method="area"),
        "polygons": lambda: nms(boxes=(1, 5, 8)),
        "LoD": lambda: nms((5, 2, 4), (5, 2)),
    },
}


@test_with_pir_api
def test_mistakes():
    for error, calls in MISTAKES.items():
        for message, call in calls.items():
            with pytest.raises(error, match=message):
                call()


@test_with_pir_api
def test_static_shapes_with_open_dimensions():
    def shapes(results):
        return [tuple(result.shape) for result in results]

    assert shapes(yolo((-1, -1, 2, 3), (-1, 2))) == [(-1, 6, 4), (-1, 6, 1)]
    assert shapes(yolo((1, 6, -1, 3))) == [(1, -1, 4), (1, -1, 1)]
    assert shapes(prior((1, 1, -1, 3), max_sizes=4, aspect_ratios=2)) == [(-1, 3, 3, 4)] * 2
    assert shapes(nms((-1, -1, 4), (3, -1, -1))) == [(-1, 6), (-1, 1), (3,)]
    filled = paddle._C_ops.full_batch_size_like(given(-1, 2), [3, 4], "int32", 0, 0, 1)
    assert shapes([filled]) == [(3, -1)]


@test_with_pir_api
def test_a_run_checks_what_open_dimensions_hid():
    x, scores = static.data("x", [-1] * 4), static.data("scores", [-1, -1])
    boxes, counts = static.data("boxes", [-1] * 3), static.data("counts", [-1], "int32")
    sizes = paddle.full([1, 2], 8, "int32")
    detected = ops.multiclass_nms(boxes, scores, 0.1, -1, -1, rois_num=counts)[0]
    feed = {"x": X, "scores": X[0, 0], "boxes": np.zeros((2, 3, 4), "float32"), "counts": [2]}
    for message, out, changes in [
        ("2 positive ints", F.interpolate(x, scale_factor=0.4), {}),
        ("2 positive numbers", F.interpolate(x, scale_factor=scores), {}),
        ("x must have the shape", ops.yolo_box(x, sizes, [1, 1], 1, 0.1, 8)[0], {}),
        ("bboxes must have the shape", detected, {"scores": X[0, 0].T}),
        ("there are 2 regions", detected, {"counts": [2, 1]}),
    ]:
        with pytest.raises(ValueError, match=message):
            run(out, **feed | changes)


@test_with_pir_api
def test_multiclass_nms_skips_the_background_and_orders_by_class():
    boxes = np.array([[[0, 0, 4, 4], [0, 0, 4, 3], [5, 5, 6, 6]]], "float32")
    scores = np.array([[[1, 1, 1], [0.5, 0.75, 0.25], [1, 0, 0]]], "float32")
    results = ops.multiclass_nms(data("boxes", boxes), data("scores", scores), 0.1, -1, -1)
    rows, index, counts = run(list(results), boxes=boxes, scores=scores)
    assert rows.tolist() == [[1, 0.75, 0, 0, 4, 3], [1, 0.25, 5, 5, 6, 6], [2, 1, 0, 0, 4, 4]]
    assert (index.tolist(), counts.tolist()) == ([[1], [2], [0]], [3])


@pytest.fixture
def build():
    with OldIrGuard(), static.program_guard(static.Program(), static.Program()):
        yield legacy.Builder(static.default_main_program().global_block())


def test_paddle_2_gets_its_list_of_sizes_as_int32(build):
    resize(size_tensor=[given(1, dtype="int64"), given(dtype="int32")])
    op = build.block.ops[-1]
    assert [build.block.var(name).dtype for name in op.input("SizeTensor")] == [paddle.int32] * 2


@pytest.mark.pir
@cases("layout, size", channels_first=("NCHW", (1, 5, 7, 4)), channels_last=("NHWC", (1, 7, 7, 3)))
def test_a_retired_op_s_scale_meets_open_dimensions(layout, size):
    x = counting(1, 5, 5, 3)
    with OldIrGuard(), static.program_guard(main := static.Program(), static.Program()):
        attrs = {"scale": 1.4, "align_corners": False, "data_layout": layout}
        tensor = static.data("x", [-1] * 4, x.dtype)
        out = legacy.Builder(main.global_block())("bilinear_interp", tensor, **attrs)
        expected = run(out, x=x)
    translated = paddle.pir.translate_to_pir(main)
    [actual] = static.Executor().run(translated, {"x": x}, [out.name])
    assert expected.shape == size
    assert_same(actual, expected)


def test_a_retired_op_takes_only_images_and_one_scale(build):
    with pytest.raises(ValueError, match="X must be 4-D"):
        build("nearest_interp", given(1, 1, 1, 1, 1), scale=2)
    with pytest.raises(ValueError, match="Scale must have one element"):
        build("nearest_interp", given(1, 1, 1, 1), Scale=given(2))


@pytest.mark.parametrize(("value", "text"), [(0.1, "0.1"), (2**24 + 1, "16777217"), (0.5, None)])
def test_a_file_holds_a_fill_value_exactly(build, value, text):
    op = legacy.LegacyOp.named("fill_constant_batch_size_like")
    args = op.signature.bind([given(2)], {"shape": [-1], "dtype": "float64", "value": value})
    saved = op.storage.rule(build, SimpleNamespace(**args))
    assert (None if saved is None else build.block.ops[-1].attr("str_value")) == text


@cases(
    "size, arguments, saved",
    as_a_size=(10, {"scale": [1.1, 1.1]}, (11, [])),
    as_float32s=(5, {"scale": [0.7, 0.7]}, (0, [float(np.float32(0.7))] * 2)),
    float32s_would_move_the_pixels=(15, {"scale": [1.1, 1.1]}, (0, [1.1, 1.1])),
    but_not_between_corners=(15, {"scale": [1.1, 1.1], "align_corners": True}, (16, [])),
    float32s_would_change_the_size=(5, {"scale": [2 - 1e-10] * 2}, (0, [2 - 1e-10] * 2)),
    open_size=(-1, {"scale": [0.7, 0.7]}, None),
    same_in_any_precision=(10, {"scale": [1.5, 1.5]}, None),
    no_scale=(10, {"out_h": 3, "out_w": 3}, None),
)
def test_a_double_scale_is_saved_otherwise_only_where_no_pixel_changes(
    build, size, arguments, saved
):
    op = legacy.LegacyOp.named("bilinear_interp_v2")
    args = op.signature.bind([given(1, 1, size, size)], {"align_corners": False} | arguments)
    if op.storage.rule(build, SimpleNamespace(**args)) is None:
        assert saved is None
    else:
        assert (build.block.ops[-1].attr("out_w"), list(build.block.ops[-1].attr("scale"))) == saved


@pytest.mark.pir
def test_a_pir_file_pins_the_size_that_paddle_3_3_would_round_down():
    op = PirOp.named("pd_op.nearest_interp")
    with static.program_guard(main := static.Program(), static.Program()):
        attrs = {"scale": [float(np.float32(0.7))] * 2, "align_corners": False}
        args = op.signature.bind([given(1, 1, 10, 15)], attrs)
        saved = op.storage.rule(pir.Builder(main.global_block()), SimpleNamespace(**args))
    assert saved.producer.inputs()["out_size"].symbol.known == (7, 10)


def test_only_scales_that_precision_can_change_are_warned_of():
    change, *_ = PirOp.named("pd_op.nearest_interp").history
    given = [(None, (2.0, 0.5)), (None, (2.0, 0.7)), (object(), ())]
    touched = [change.affects("PIR", SimpleNamespace(scale_tensor=t, scale=s)) for t, s in given]
    assert touched == [False, True, True]
