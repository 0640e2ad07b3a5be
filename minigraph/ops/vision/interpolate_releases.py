"""An interpolation in the files of each release.

Before 3.3 a size is multiplied by the scale in float32, and since then in float64, so that 0.7 of
10 is 7 or 6. Where that can matter, the size is worked out by ops and passed in as a tensor.
Where the two would take a lone pixel from different places, the op is spelt out.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np

from minigraph.core.dtypes import DType, float32, float64, uint8
from minigraph.core.types import OPEN
from minigraph.ir.common.building import Build, OpView
from minigraph.ir.common.definition import Definition
from minigraph.ir.common.operand import Operand
from minigraph.kernels.vision.resampling import Scale, as_float32, narrowest_scale
from minigraph.ops.manipulation.integers import in_pir_terms
from minigraph.ops.vision.interpolate import BY_METHOD
from minigraph.ops.vision.interpolate_history import (
    DOUBLE_SCALE,
    LONE_PIXEL,
    WHOLE_WEIGHTS,
    WIDENED_SCALE,
    is_short,
)
from minigraph.ops.vision.resize_steps import Resize


def _is_sized_by_a_tensor_s_scale(resize: Resize) -> bool:
    return resize.is_sized_by_a_scale and resize.scale_tensor is not None


def _is_saved_without_a_double(resize: Resize) -> bool:
    """As the op's saved form can be, where its sizes are known."""
    if resize.out_size is not None or OPEN in resize.lengths:
        return False
    size = resize.scaled_lengths(float64)
    scale = narrowest_scale(resize.x.symbol, size, resize.scale, resize.how)
    return scale == as_float32(scale)


def _has_another_size(resize: Resize) -> bool:
    """Whether multiplying by the attribute in float32 and in float64 can give two sizes."""
    if resize.out_size is not None or all(map(is_short, resize.scale)):
        return False
    sizes = map(resize.scaled_lengths, (float32, float64))
    return OPEN in resize.lengths or len(set(sizes)) > 1


def _sized_in(precision: DType, resize: Resize, build: Build, scale: Scale = ()) -> Operand:
    """The op with its size as a tensor, and perhaps with another attribute."""
    arguments = vars(resize.op) | ({"scale": scale} if scale else {})
    arguments[resize.definition.signature.inputs[1]] = resize.size(in_pir_terms(build), precision)
    resized: Operand = build(resize.definition, **arguments)
    return resized


def _singles_near(factor: float) -> Iterator[float]:
    nearest = np.float32(factor)
    yield float(nearest)
    yield from (float(np.nextafter(nearest, np.float32(side))) for side in (0, np.inf))


def _single_for(resize: Resize, factor: float) -> float | None:
    """A float32 that spaces the pixels as `factor` does, if there is one."""
    spacing = partial(resize.how.spacing, resize.x.dtype.numpy, 2, 2)
    return next((f for f in _singles_near(factor) if spacing(f) == spacing(factor)), None)


def _read_before(definition: Definition, build: Build, op: OpView) -> Operand | None:
    resize = Resize(definition, op)
    return _sized_in(float32, resize, build) if _is_sized_by_a_tensor_s_scale(resize) else None


def _written_before(definition: Definition, build: Build, op: OpView) -> Operand | None:
    resize = Resize(definition, op)
    if _is_sized_by_a_tensor_s_scale(resize):
        return _sized_in(float64, resize, build)
    if resize.scale == as_float32(resize.scale) or _is_saved_without_a_double(resize):
        return None
    singles = tuple(filter(None, (_single_for(resize, factor) for factor in resize.scale)))
    if len(singles) == len(resize.scale):
        return _sized_in(float64, resize, build, singles)
    if op.interp_method == "nearest":
        return resize.spelt_out(in_pir_terms(build))
    raise NotImplementedError("This one blends float64, which a float32 scale would change")


def _since_3_3(
    precision: DType, definition: Definition, build: Build, op: OpView
) -> Operand | None:
    """minigraph multiplies in float32 by an attribute that is a float32."""
    resize = Resize(definition, op)
    is_affected = resize.scale == as_float32(resize.scale) and _has_another_size(resize)
    return _sized_in(precision, resize, build) if is_affected else None


def _may_centre_a_lone_pixel(resize: Resize) -> bool:
    if not resize.how.centres_a_lone_pixel:
        return False
    is_scaled = resize.is_sized_by_a_scale and resize.scale
    axes = zip(resize.pairs, resize.scale if is_scaled else [0] * len(resize.axes), strict=True)
    return any(old != 1 and new in (1, OPEN) and factor < 1 for (old, new), factor in axes)


def _with_a_lone_pixel(
    is_read: bool, definition: Definition, build: Build, op: OpView
) -> Operand | None:
    resize = Resize(definition, op)
    if not _may_centre_a_lone_pixel(resize):
        return None
    if is_read:  # bilinear is the same blend, but still takes the first pixel
        resize.how = resize.how._replace(method="bilinear")
    if resize.has_known_pixels:
        return resize.gathered(in_pir_terms(build))
    return resize.spelt_out(in_pir_terms(build), float32 if is_read else None)


for _form in (form for op in BY_METHOD.values() for form in (op, op.legacy)):
    _form.read_as(LONE_PIXEL)(partial(_with_a_lone_pixel, True, _form))
    _form.written_as(LONE_PIXEL)(partial(_with_a_lone_pixel, False, _form))
    _form.read_as(DOUBLE_SCALE)(partial(_read_before, _form))
    _form.written_as(DOUBLE_SCALE)(partial(_written_before, _form))
    _form.read_as(WIDENED_SCALE, since=(3, 3))(partial(_since_3_3, float64, _form))
    _form.written_as(WIDENED_SCALE, since=(3, 3))(partial(_since_3_3, float32, _form))


def _blends_bytes(op: OpView) -> bool:
    return op.x.dtype is uint8


def _in_float32(build: Build, op: OpView) -> Operand | None:
    if not _blends_bytes(op):
        return None
    pixels = build("pd_op.cast", op.x, float32)
    return build("pd_op.cast", build(BY_METHOD["linear"], **vars(op) | {"x": pixels}), uint8)


BY_METHOD["linear"].written_as(WHOLE_WEIGHTS, since=(3, 3))(_in_float32)
BY_METHOD["linear"].miscomputed(WHOLE_WEIGHTS, since=(3, 3))(_blends_bytes)
