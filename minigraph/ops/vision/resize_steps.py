"""An interpolation of either IR as plainer ops, which follow its kernel step by step."""

from functools import partial
from typing import NamedTuple

import numpy as np

from minigraph.core.dtypes import DType, float32, float64, int32
from minigraph.core.types import OPEN
from minigraph.ir.common.building import Build, OpView
from minigraph.ir.common.definition import Definition
from minigraph.ir.common.operand import Operand
from minigraph.kernels.vision.resampling import Sampling, Scale, as_float32, spatial_axes
from minigraph.ops.provenance import parts_of


class _Axis(NamedTuple):
    """Each is a tensor of one element."""

    old: Operand
    new: Operand
    spacing: Operand
    reach: Operand
    """From the first pixel of a blend to the second: 0 in a copy, which must keep a -0.0."""


class Resize:
    """The op's arguments, with those that others override left out."""

    def __init__(self, definition: Definition, op: OpView) -> None:
        self.definition, self.op = definition, op
        names = (*definition.signature.inputs, definition.signature.attributes[0])
        x, out_size, size_list, tensor, layout = (getattr(op, name) for name in names)
        self.x: Operand = x
        self.size_list = parts_of(size_list)
        self.out_size: Operand | None = None if self.size_list else out_size
        self.scale_tensor: Operand | None = None if self.size_list else tensor
        self.scale: Scale = () if self.size_list or tensor is not None else tuple(op.scale)
        self.how = Sampling(layout, op.interp_method, op.align_corners, op.align_mode)
        self.axes = spatial_axes(x.ndim, layout)
        self.lengths: list[int] = [x.shape[axis] for axis in self.axes]

    @property
    def is_sized_by_a_scale(self) -> bool:
        return self.out_size is None and (self.scale_tensor is not None or bool(self.scale))

    def scaled_lengths(self, precision: DType) -> tuple[int, ...]:
        lengths, scale = (np.array(v, precision.numpy) for v in (self.lengths, self.scale))
        return tuple(map(int, lengths * scale))

    def lengths_in_a_run(self, build: Build) -> Operand:
        shape = build("pd_op.shape", self.x)
        return build("pd_op.slice", shape, [self.axes.start], [self.axes.stop], axes=[0])

    def size(self, build: Build, precision: DType | None = None) -> Operand:
        """In int32. A scale multiplies in `precision`, or else as minigraph's kernel does."""
        count = len(self.axes)
        if self.size_list:
            sizes = [_converted(build, each, int32) for each in self.size_list]
            return build("pd_op.concat", [build("pd_op.reshape", n, [1]) for n in sizes], 0)
        if self.out_size is not None:
            return _converted(build, self.out_size, int32)
        if not self.is_sized_by_a_scale:
            fixed = (self.op.out_d, self.op.out_h, self.op.out_w)[-count:]
            return build("pd_op.assign_value", (count,), int32, fixed)
        is_single = bool(self.scale) and self.scale == as_float32(self.scale)
        precision = precision or (float32 if is_single else float64)
        if self.scale and OPEN not in self.lengths:
            return build("pd_op.assign_value", (count,), int32, self.scaled_lengths(precision))
        lengths = self.lengths_in_a_run(build)
        if self.scale_tensor is not None:
            scale = build("pd_op.cast", self.scale_tensor, precision)
        else:
            scale = build("pd_op.assign_value", (count,), precision, self.scale)
        product = build("pd_op.multiply", build("pd_op.cast", lengths, precision), scale)
        return build("pd_op.cast", product, int32)

    def spelt_out(self, build: Build) -> Operand:
        """For sizes that only a run gives. To be blended, the pixels must be float32."""
        old, new = self.lengths_in_a_run(build), self.size(build)
        is_same = build("pd_op.all", build("pd_op.equal", old, new), keepdim=True)
        is_copy = build("pd_op.tile", is_same, old.shape)
        reach = build("pd_op.cast", build("pd_op.logical_not", is_copy), float32)
        by_axis = old, new, self._spacings(build, old, new, is_copy), reach
        y = self.x
        for at, axis in reversed(list(enumerate(self.axes))):
            own = (build("pd_op.slice", each, [at], [at + 1], axes=[0]) for each in by_axis)
            y = self._resized_along(build, y, axis, _Axis(*own))
        return y

    def _spacings(self, build: Build, old: Operand, new: Operand, is_copy: Operand) -> Operand:
        def filled(number: float, dtype: DType = float32) -> Operand:
            return build("pd_op.full", old.shape, number, dtype)

        before, after = (build("pd_op.cast", sizes, float32) for sizes in (old, new))
        if self.how.align_corners:
            gaps = build("pd_op.maximum", _shifted(build, after, -1), filled(1))
            return build("pd_op.divide", _shifted(build, before, -1), gaps)
        if self.scale_tensor is not None:
            real = self.scale_tensor.dtype if self.how.method == "nearest" else float32
            factors = _converted(build, self.scale_tensor, float64 if real is float64 else float32)
            inverse = build("pd_op.divide", filled(1, factors.dtype), factors)
            spacings = _converted(build, inverse, float32)
        elif self.scale:
            each = [float(self.how.spacing(float32.numpy, 2, 2, factor)) for factor in self.scale]
            spacings = build("pd_op.assign_value", old.shape, float32, each)
        else:
            spacings = build("pd_op.divide", before, after)
        if self.scale or self.scale_tensor is not None:
            spacings = build("pd_op.where", is_copy, filled(1), spacings)
        if self.how.method == "nearest":
            return spacings
        has_several = build("pd_op.greater_than", after, filled(1))
        return build("pd_op.multiply", spacings, build("pd_op.cast", has_several, float32))

    def _resized_along(self, build: Build, x: Operand, axis: int, along: _Axis) -> Operand:
        shifted, cast = partial(_shifted, build), partial(build, "pd_op.cast")
        last = shifted(cast(along.old, float32), -1)

        def inside(positions: Operand) -> Operand:
            return build("pd_op.clip", positions, 0.0, last)

        def taken(positions: Operand) -> Operand:
            return build("pd_op.gather", x, cast(positions, int32), axis)

        steps = cast(build("pd_op.arange", 0, along.new, 1, int32), float32)
        by_centres = self.how[1:] == ("bilinear", False, 0)
        steps = shifted(steps, 0.5) if by_centres else steps
        positions = build("pd_op.multiply", steps, along.spacing)
        if self.how.method == "nearest":
            positions = inside(positions)
            is_rounded = self.how.align_corners
            return taken(shifted(cast(positions, float64), 0.5) if is_rounded else positions)
        if by_centres:
            positions = build("pd_op.relu", shifted(positions, -0.5))
        before = cast(cast(positions, int32), float32)
        column = [-1] + [1] * (x.ndim - axis - 1)
        beyond = build("pd_op.reshape", build("pd_op.subtract", positions, before), column)
        taps = before, build("pd_op.add", before, along.reach)
        weights = build("pd_op.scale", beyond, -1.0, 1.0), beyond
        shares = zip(map(taken, map(inside, taps)), weights, strict=True)
        return build("pd_op.add", *(build("pd_op.multiply", *share) for share in shares))


def _shifted(build: Build, x: Operand, by: float) -> Operand:
    return build("pd_op.scale", x, 1, by)


def _converted(build: Build, x: Operand, dtype: DType) -> Operand:
    return x if x.dtype is dtype else build("pd_op.cast", x, dtype)
