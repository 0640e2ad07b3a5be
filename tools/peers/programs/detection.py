"""Ops of saved detection models that no function of Paddle's API builds."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from tools.peers.programs.program import (
    Array,
    Paddle,
    Program,
    Results,
    Run,
    Tensor,
    declare,
    float32,
    sample,
)

NMS: dict[str, object] = {
    "score_threshold": 0.25,
    "nms_top_k": -1,
    "keep_top_k": -1,
    "nms_threshold": 0.375,
    "normalized": True,
    "nms_eta": 1.0,
    "background_label": -1,
}


def programs() -> Iterator[Program]:
    for op in ("nearest_interp_v2", "nearest_interp", "bilinear_interp"):
        script = partial(resize, op, [5, 9], True, {"out_h": 5, "out_w": 9})
        yield Program(f"the op `{op}` with aligned corners", script)
    for op in ("nearest_interp", "bilinear_interp"):
        script = partial(resize, op, [4, 7], False, {"scale": 1.4})
        yield Program(f"the op `{op}` by a scale", script)

    shared = {"BBoxes": _crowd(2, 40), "Scores": _tied_scores(2, 3, 40)}
    for op in ("multiclass_nms3", "multiclass_nms"):
        yield _nms(op, "with ties", shared)
        yield _nms(op, "of the best", shared, nms_top_k=9, keep_top_k=7, background_label=1)
        yield _nms(op, "in pixels", shared, normalized=False, nms_threshold=0.875, nms_eta=0.75)
        yield _nms(op, "where no score passes the threshold", shared, score_threshold=0.875)
    counts = np.array([12, 0, 8], "int32")
    regions = {"BBoxes": _crowd(20, 3), "Scores": _tied_scores(20, 3), "RoisNum": counts}
    yield _nms("multiclass_nms3", "of regions", regions, keep_top_k=6)
    odd = np.array([[[1.0, 1, 1, 1], [1, 1, 1, 1], [9, 9, 7, 7], [6, 6, 10, 10]]])
    close = np.array([[[0.5, 0.5 + 1e-12, 0.75, 0.625]]])
    yield _nms("multiclass_nms3", "of degenerate boxes", {"BBoxes": odd, "Scores": close})

    for dtype, code, value, axes in [
        ("float32", 5, 1.5, (0, 0)),
        ("int32", 2, -3, (1, 1)),
        ("float64", 6, 0.1, (0, 1)),
        ("int64", 3, 2**24 + 1, (1, 0)),
    ]:
        what = f"the op `fill_constant_batch_size_like` of {dtype} {value}, with the axes {axes}"
        yield Program(what, partial(fill, dtype, code, value, axes))


def _crowd(*shape: int) -> Array:
    random = np.random.RandomState(0)
    corners = random.uniform(0, 2, (*shape, 2))
    return float32(np.concatenate([corners, corners + random.uniform(1, 4, (*shape, 2))], -1))


def _tied_scores(*shape: int) -> Array:
    return float32(np.random.RandomState(1).randint(1, 8, shape) / 8)


def _nms(op: str, what: str, inputs: dict[str, Array], **changes: float) -> Program:
    return Program(f"the op `{op}` {what}", partial(suppress, op, inputs, NMS | changes))


def resize(
    op: str, size: list[int], corners: bool, attrs: dict[str, object], paddle: Paddle, run: Run
) -> Results:
    method = op.split("_")[0]

    def in_pir(x: Tensor) -> list[Tensor]:
        rest = ("NCHW", -1, *size, [], method, corners, 0)
        return [getattr(paddle._C_ops, f"{method}_interp")(x, None, None, None, *rest)]

    attrs = attrs | {"interp_method": method, "align_corners": corners, "align_mode": 0}
    inputs = {"X": float32(range(1, 16)).reshape(1, 1, 3, 5)}
    return run(_build(paddle, op, inputs, attrs, {"Out": "float32"}, in_pir), **inputs)


def suppress(
    op: str, inputs: dict[str, Array], attrs: dict[str, object], paddle: Paddle, run: Run
) -> Results:
    def in_pir(boxes: Tensor, scores: Tensor, counts: Tensor = None) -> list[Tensor]:
        return list(paddle._C_ops.multiclass_nms3(boxes, scores, counts, *attrs.values()))

    dtype = inputs["Scores"].dtype.name
    if op == "multiclass_nms3":
        outputs = {"Out": dtype, "Index": "int32", "NmsRoisNum": "int32"}
        return run(_build(paddle, op, inputs, attrs, outputs, in_pir), **inputs)
    out = _build(paddle, op, inputs, attrs, {"Out": dtype}, in_pir)[0]
    # Paddle does not fetch a result that has a LoD. A product takes its left operand's.
    return run([paddle.ones([1], dtype) * out], **inputs)


def fill(
    dtype: str, code: int, value: float, axes: tuple[int, int], paddle: Paddle, run: Run
) -> Results:
    def in_pir(x: Tensor) -> list[Tensor]:
        place = [] if paddle.__name__ == "minigraph" else [paddle.CPUPlace()]
        kind = getattr(paddle.base.core.DataType, dtype.upper())
        return [paddle._C_ops.full_batch_size_like(x, [3, 1], kind, value, *axes, *place)]

    attrs = {"shape": [3, 1], "dtype": code, "value": 7.0, "str_value": str(value)}
    attrs |= {"input_dim_idx": axes[0], "output_dim_idx": axes[1]}
    op, inputs = "fill_constant_batch_size_like", {"Input": sample((2, 4))}
    return run(_build(paddle, op, inputs, attrs, {"Out": dtype}, in_pir), **inputs)


def _build(
    paddle: Paddle,
    op: str,
    inputs: dict[str, Array],
    attrs: dict[str, object],
    outputs: dict[str, str],
    in_pir: Callable[..., list[Tensor]],
) -> list[Tensor]:
    """The legacy op's outputs, which have these dtypes; or under PIR, `in_pir` of the inputs."""
    tensors = {slot: declare(paddle, slot, array) for slot, array in inputs.items()}
    program = paddle.static.default_main_program()
    if isinstance(program, paddle.pir.Program):
        return in_pir(*tensors.values())
    block = program.global_block()
    slots = {slot: block.create_var(name=slot, dtype=dtype) for slot, dtype in outputs.items()}
    block.append_op(type=op, inputs=tensors, outputs=slots, attrs=attrs)
    return list(slots.values())
