"""Interpolation, the detection ops, and the fill that follows a batch's size."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np

from tools.peers.case import (
    Array,
    Case,
    backward,
    both_ways,
    counting,
    declare,
    forward,
    fresh_programs,
    sample,
    tensor,
)

RESIZES = {
    "to a size": "size=[7, 3]",
    "to one pixel": "size=[1, 1]",
    "by a scale": "scale_factor=[1.75, 0.75]",
    "to the same shape": "scale_factor=1.125",
    "channels last": "size=[5, 3], data_format='NHWC'",
}
NMS = {
    "score_threshold": 0.25,
    "nms_top_k": -1,
    "keep_top_k": -1,
    "nms_threshold": 0.375,
    "normalized": True,
    "nms_eta": 1.0,
    "background_label": -1,
}


def saved_op(
    name: str,
    op_type: str,
    inputs: Mapping[str, Array],
    attrs: Mapping[str, Any],
    outputs: Mapping[str, str],
    in_pir: Callable[..., Any],
) -> Case:
    """An op that no public function builds. Under PIR, `in_pir(paddle, *inputs)` builds it."""

    def script(paddle: Any) -> list[Any]:
        with fresh_programs(paddle) as run:
            tensors = {slot: declare(paddle, slot, array) for slot, array in inputs.items()}
            program = paddle.static.default_main_program()
            if isinstance(program, paddle.pir.Program):
                results = in_pir(paddle, *tensors.values())
                return run(results if isinstance(results, list | tuple) else [results], **inputs)
            block = program.global_block()
            slots = {slot: block.create_var(name=slot, dtype=t) for slot, t in outputs.items()}
            block.append_op(type=op_type, inputs=tensors, outputs=slots, attrs=dict(attrs))
            if op_type == "multiclass_nms":
                # Paddle does not fetch a result that has a LoD. A product takes its left operand's.
                slots["Out"] = paddle.ones([1], outputs["Out"]) * slots["Out"]
            return run(list(slots.values()), **inputs)

    return Case(name, script, f"the op `{op_type}`")


def _interpolation() -> Iterator[Case]:
    # Positive, since a sum that cancels is many ulps from the same sum in another order.
    x = counting((1, 2, 3, 5))
    size, height = tensor([4, 7], "int32"), tensor([4], "int32")
    for mode in ("nearest", "bilinear"):
        resize = f"F.interpolate(x, {{}}, mode={mode!r})".format
        for name, how in RESIZES.items():
            yield from both_ways(f"{mode} {name}", resize(how), x=x)
        yield from both_ways(f"{mode} to a size tensor", resize("a"), x=x, a=size)
        yield from both_ways(f"{mode} to a list with a tensor", resize("[a, 3]"), x=x, a=height)
        yield forward(f"{mode} by a tensor", resize("None, a"), x=x, a=tensor([1.5, 2.5]))
    bilinear = "F.interpolate(x, [5, 9], mode='bilinear', {})".format
    yield from both_ways("bilinear aligned corners", bilinear("align_corners=True"), x=x)
    yield from both_ways("bilinear aligned first pixels", bilinear("align_mode=1"), x=x)
    volume = "F.interpolate(x, [3, 2, 5], data_format='NCDHW')"
    yield from both_ways("nearest volume", volume, x=counting((1, 1, 2, 3, 2)))
    yield forward("nearest int32", "F.upsample(x, scale_factor=2)", x=x.astype("int32"))
    yield forward("nearest rounds in float32", "F.upsample(x, [1, 82])", x=counting((1, 1, 1, 2)))
    yield forward("nearest empty batch", "F.upsample(x, [1, 2])", x=x[:0])

    row = counting((1, 1, 1, 5))
    width = "paddle.shape(F.upsample(x, scale_factor={})).astype('int32')".format
    yield forward("nearest scale just under 2", width("[1, 2 - 1e-10]"), x=row)
    yield forward("nearest scale tensor 1.4", width("s"), x=row, s=tensor([1, 1.4]))
    yield forward("nearest float32 scale 1.4", width("[1, float(np.float32(1.4))]"), x=row).gives(
        tensor([1, 1, 1, 7], "int32")
    )
    call, pair = "F.upsample(x, [1, 3], mode='bilinear', align_mode=1)", tensor([[[[0, 3]]]], "f8")
    yield forward("bilinear float64", call, x=pair).gives(tensor([[[[0, 2, 3]]]], "f8"))
    yield backward("bilinear float64", call, x=pair).gives(tensor([[[[5 / 3, 13 / 3]]]], "f8"))


def _saved_interpolation() -> Iterator[Case]:
    x = counting((1, 1, 3, 5))

    def case(name: str, op_type: str, size: list[int], corners: bool, **attrs: Any) -> Case:
        method = op_type.split("_")[0]
        attrs |= {"interp_method": method, "align_corners": corners, "align_mode": 0}
        rest = ("NCHW", -1, *size, [], method, corners, 0)

        def in_pir(paddle: Any, x: Any) -> Any:
            return getattr(paddle._C_ops, f"{method}_interp")(x, None, None, None, *rest)

        return saved_op(name, op_type, {"X": x}, attrs, {"Out": "float32"}, in_pir)

    yield case("nearest aligned corners", "nearest_interp_v2", [5, 9], True, out_h=5, out_w=9)
    for op_type in ("nearest_interp", "bilinear_interp"):
        yield case(f"{op_type} by a scale", op_type, [4, 7], False, scale=1.4)
        yield case(f"{op_type} aligned corners", op_type, [5, 9], True, out_h=5, out_w=9)


def _boxes() -> Iterator[Case]:
    yolo = "paddle.vision.ops.yolo_box(x, sizes, [2, 3, 5, 4], 3, 0.375, 32, {})".format
    sizes = tensor([[60, 90], [80, 50]], "int32")
    for name, channels, more in (
        ("clipped", 16, ""),
        ("unclipped", 16, "clip_bbox=False, scale_x_y=1.25"),
        ("iou-aware", 18, "iou_aware=True, iou_aware_factor=0.25"),
    ):
        x = sample((2, channels, 2, 3)) / 4
        yield forward(f"yolo_box {name}", yolo(more), x=x, sizes=sizes)
    yield forward("yolo_box float64", yolo(""), x=sample((2, 16, 2, 3), "float64") / 4, sizes=sizes)

    prior = "paddle.vision.ops.prior_box(x, image, [2.0, 4.0], {})".format
    for name, more in {
        "defaults": "",
        "flipped": "[5.0, 9.0], [2.0, 1.0, 0.5, 3.0], flip=True",
        "squares first": "[5.0, 9.0], [2.0], min_max_aspect_ratios_order=True",
        "clipped": "steps=[3.0, 40.0], offset=0.25, clip=True",
        "one step": "steps=[3.0, 0.0]",
    }.items():
        images = {"x": sample((1, 1, 2, 3)), "image": sample((1, 1, 20, 36))}
        yield forward(f"prior_box {name}", prior(more), **images)


def _crowd(*shape: int) -> Array:
    random = np.random.RandomState(0)
    corners = random.uniform(0, 2, (*shape, 2))
    return tensor(np.concatenate([corners, corners + random.uniform(1, 4, (*shape, 2))], -1))


def _tied_scores(*shape: int) -> Array:
    return tensor(np.random.RandomState(1).randint(1, 8, shape) / 8)


def _nms(name: str, op_type: str, inputs: Mapping[str, Array], **changes: Any) -> Case:
    attrs = NMS | changes
    outputs = {"Out": inputs["Scores"].dtype.name}
    if op_type == "multiclass_nms3":
        outputs |= {"Index": "int32", "NmsRoisNum": "int32"}

    def in_pir(paddle: Any, boxes: Any, scores: Any, counts: Any = None) -> Any:
        return paddle._C_ops.multiclass_nms3(boxes, scores, counts, *attrs.values())[: len(outputs)]

    return saved_op(f"{op_type} {name}", op_type, inputs, attrs, outputs, in_pir)


def _suppression() -> Iterator[Case]:
    shared = {"BBoxes": _crowd(2, 40), "Scores": _tied_scores(2, 3, 40)}
    for op_type in ("multiclass_nms3", "multiclass_nms"):
        yield _nms("with ties", op_type, shared)
        yield _nms("of the best", op_type, shared, nms_top_k=9, keep_top_k=7, background_label=1)
        yield _nms(
            "in pixels", op_type, shared, normalized=False, nms_threshold=0.875, nms_eta=0.75
        )
        yield _nms("of nothing", op_type, shared, score_threshold=0.875)
    counts = tensor([12, 0, 8], "int32")
    regions = {"BBoxes": _crowd(20, 3), "Scores": _tied_scores(20, 3), "RoisNum": counts}
    yield _nms("of regions", "multiclass_nms3", regions, keep_top_k=6)
    odd = tensor([[[1, 1, 1, 1], [1, 1, 1, 1], [9, 9, 7, 7], [6, 6, 10, 10]]], "float64")
    close = tensor([[[0.5, 0.5 + 1e-12, 0.75, 0.625]]], "float64")
    yield _nms("of degenerate boxes", "multiclass_nms3", {"BBoxes": odd, "Scores": close})


def _fills() -> Iterator[Case]:
    def case(name: str, dtype: str, code: int, value: float, axes: tuple[int, int]) -> Case:
        attrs = {"shape": [3, 1], "dtype": code, "value": 7.0, "str_value": str(value)}
        attrs |= {"input_dim_idx": axes[0], "output_dim_idx": axes[1]}

        def in_pir(paddle: Any, x: Any) -> Any:
            place = [] if paddle.__name__ == "minigraph" else [paddle.CPUPlace()]
            kind = getattr(paddle.base.core.DataType, dtype.upper())
            return paddle._C_ops.full_batch_size_like(x, [3, 1], kind, value, *axes, *place)

        op_type, like = "fill_constant_batch_size_like", {"Input": sample((2, 4))}
        return saved_op(f"{op_type} {name}", op_type, like, attrs, {"Out": dtype}, in_pir)

    yield case("float32", "float32", 5, 1.5, (0, 0))
    yield case("other axes", "int32", 2, -3, (1, 1))
    yield case("float64", "float64", 6, 0.1, (0, 1))
    yield case("int64", "int64", 3, 2**24 + 1, (1, 0))


def cases() -> Iterator[Case]:
    for family in (_interpolation, _saved_interpolation, _boxes, _suppression, _fills):
        yield from family()
