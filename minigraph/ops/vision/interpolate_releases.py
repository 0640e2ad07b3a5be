"""An interpolation's scale in the files of each release.

Before 3.3 a size is multiplied by the scale in float32, and since then in float64, so that 0.7 of
10 is 7 or 6. Where that can matter, the size is worked out by ops and passed in as a tensor.
"""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from minigraph.core.dtypes import DType, float32, float64, int32
from minigraph.core.types import OPEN
from minigraph.ir.common.building import Build, OpView
from minigraph.ir.common.definition import Definition
from minigraph.ir.common.operand import Operand, operands_in
from minigraph.kernels.vision.resampling import (
    Sampling,
    Scale,
    as_float32,
    narrowest_scale,
    spatial_axes,
)
from minigraph.ops.manipulation.integers import in_pir_terms
from minigraph.ops.vision.interpolate import BY_METHOD
from minigraph.ops.vision.interpolate_history import DOUBLE_SCALE, WIDENED_SCALE, is_short


class _Resize(NamedTuple):
    """The op of either IR."""

    definition: Definition
    op: OpView
    x: Operand
    out_size: Operand | None
    has_size_list: bool
    tensor: Operand | None
    layout: str

    @classmethod
    def of(cls, definition: Definition, op: OpView) -> "_Resize":
        names = (*definition.signature.inputs, definition.signature.attributes[0])
        x, out_size, size_list, tensor, layout = (getattr(op, name) for name in names)
        return cls(definition, op, x, out_size, bool(operands_in(size_list)), tensor, layout)

    @property
    def scale(self) -> Scale:
        """The attribute, if it counts."""
        return () if self.has_size_list or self.tensor is not None else tuple(self.op.scale)

    @property
    def axes(self) -> range:
        return spatial_axes(self.x.ndim, self.layout)

    @property
    def lengths(self) -> list[int]:
        return [self.x.shape[axis] for axis in self.axes]

    @property
    def is_sized_by_a_tensor_s_scale(self) -> bool:
        return self.tensor is not None and self.out_size is None and not self.has_size_list

    @property
    def how(self) -> Sampling:
        op = self.op
        return Sampling(self.layout, op.interp_method, op.align_corners, op.align_mode)

    @property
    def is_saved_without_a_double(self) -> bool:
        """As the op's saved form can be, where its sizes are known."""
        if self.out_size is not None or OPEN in self.lengths:
            return False
        scale = narrowest_scale(self.x.symbol, self._sizes(float64), self.scale, self.how)
        return scale == as_float32(scale)

    def has_another_size(self) -> bool:
        """Whether multiplying by the attribute in float32 and in float64 can give two sizes."""
        if self.out_size is not None or all(map(is_short, self.scale)):
            return False
        return OPEN in self.lengths or self._sizes(float32) != self._sizes(float64)

    def _sizes(self, precision: DType) -> tuple[int, ...]:
        lengths, scale = (np.array(v, precision.numpy) for v in (self.lengths, self.scale))
        return tuple(map(int, lengths * scale))

    def sized_in(self, precision: DType, build: Build, scale: Scale | None = None) -> Operand:
        """The op with its size as a tensor, and perhaps with another attribute."""
        arguments = vars(self.op) | ({} if scale is None else {"scale": scale})
        arguments[self.definition.signature.inputs[1]] = self.size(precision, in_pir_terms(build))
        resized: Operand = build(self.definition, **arguments)
        return resized

    def lengths_in_a_run(self, build: Build) -> Operand:
        shape = build("pd_op.shape", self.x)
        return build("pd_op.slice", shape, [self.axes.start], [self.axes.stop], axes=[0])

    def size(self, precision: DType, build: Build) -> Operand:
        if self.out_size is not None:
            return self.out_size
        if self.scale and OPEN not in self.lengths:
            return build("pd_op.assign_value", (len(self.axes),), int32, self._sizes(precision))
        lengths = self.lengths_in_a_run(build)
        if self.tensor is not None:
            scale = build("pd_op.cast", self.tensor, precision)
        else:
            scale = build("pd_op.assign_value", (len(self.scale),), precision, self.scale)
        product = build("pd_op.multiply", build("pd_op.cast", lengths, precision), scale)
        return build("pd_op.cast", product, int32)


def _singles_near(factor: float) -> Iterator[float]:
    nearest = np.float32(factor)
    yield float(nearest)
    yield from (float(np.nextafter(nearest, np.float32(side))) for side in (0, np.inf))


def _single_for(resize: _Resize, factor: float) -> float | None:
    """A float32 that spaces the pixels as `factor` does, if there is one."""
    spacing = partial(resize.how.spacing, resize.x.dtype.numpy, 2, 2)
    return next((f for f in _singles_near(factor) if spacing(f) == spacing(factor)), None)


def _counting(build: Build, count: Operand) -> Operand:
    """0 to `count` less 1, as float32. An interpolation draws the line, at any length."""
    ends = build("pd_op.assign_value", (1, 1, 1, 2), float32, (0, 1))
    size = build("pd_op.concat", [build("pd_op.full", (1,), 1, int32), count], 0)
    line = build("pd_op.reshape", build(BY_METHOD["bilinear"], ends, size), (-1,))
    last = build("pd_op.scale", build("pd_op.cast", count, float32), 1.0, -1.0)
    halfway = build("pd_op.scale", build("pd_op.multiply", line, last), 1.0, 0.5)
    return build("pd_op.cast", build("pd_op.cast", halfway, int32), float32)


def _gathered(resize: _Resize, build: Build) -> Operand:
    """The nearest pixels, picked by index."""
    size, lengths = resize.size(float64, build), resize.lengths_in_a_run(build)
    is_copy = build("pd_op.all", build("pd_op.equal", size, lengths))
    x = resize.x
    for position, (axis, factor) in enumerate(zip(resize.axes, resize.scale, strict=True)):
        new, old = (
            build("pd_op.slice", sizes, [position], [position + 1], axes=[0])
            for sizes in (size, lengths)
        )
        spacings = (build("pd_op.full", (), number, float32) for number in (1, 1 / factor))
        spacing = build("pd_op.where", is_copy, *spacings)
        index = build("pd_op.cast", build("pd_op.multiply", _counting(build, new), spacing), int32)
        index = build("pd_op.minimum", index, build("pd_op.scale", old, 1, -1))
        x = build("pd_op.gather", x, index, axis)
    return x


def _read_before(definition: Definition, build: Build, op: OpView) -> Operand | None:
    resize = _Resize.of(definition, op)
    return resize.sized_in(float32, build) if resize.is_sized_by_a_tensor_s_scale else None


def _written_before(definition: Definition, build: Build, op: OpView) -> Operand | None:
    resize = _Resize.of(definition, op)
    if resize.is_sized_by_a_tensor_s_scale:
        return resize.sized_in(float64, build)
    if resize.scale == as_float32(resize.scale) or resize.is_saved_without_a_double:
        return None
    singles = tuple(filter(None, (_single_for(resize, factor) for factor in resize.scale)))
    if len(singles) == len(resize.scale):
        return resize.sized_in(float64, build, singles)
    if op.interp_method == "nearest":
        return _gathered(resize, in_pir_terms(build))
    raise NotImplementedError("This one blends float64, which a float32 scale would change")


def _since_3_3(
    precision: DType, definition: Definition, build: Build, op: OpView
) -> Operand | None:
    """minigraph multiplies in float32 by an attribute that is a float32."""
    resize = _Resize.of(definition, op)
    is_affected = resize.scale == as_float32(resize.scale) and resize.has_another_size()
    return resize.sized_in(precision, build) if is_affected else None


for _form in (form for op in BY_METHOD.values() for form in (op, op.legacy)):
    _form.read_as(DOUBLE_SCALE)(partial(_read_before, _form))
    _form.written_as(DOUBLE_SCALE)(partial(_written_before, _form))
    _form.read_as(WIDENED_SCALE, since=(3, 3))(partial(_since_3_3, float64, _form))
    _form.written_as(WIDENED_SCALE, since=(3, 3))(partial(_since_3_3, float32, _form))
