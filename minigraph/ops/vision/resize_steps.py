"""An interpolation of either IR as plainer ops, which follow its kernel step by step."""

from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from minigraph.core.dtypes import DType, as_dtype, float16, float32, float64, int32
from minigraph.core.types import OPEN, HostArray, Shape
from minigraph.ir.common.building import Build, OpView
from minigraph.ir.common.definition import Definition
from minigraph.ir.common.operand import Operand, map_operands
from minigraph.kernels.vision import resampling
from minigraph.kernels.vision.resampling import Sampling, Scale, as_float32, spatial_axes
from minigraph.ops.provenance import parts_of


class _Axis(NamedTuple):
    """Each is one float."""

    old: Operand
    new: Operand
    spacing: Operand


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
        self.has_open_scale = self.scale_tensor is not None
        self.real = float64 if x.dtype is float64 and op.interp_method != "nearest" else float32
        """The dtype of positions and weights."""

    @cached_property
    def shape(self) -> Shape:
        """The result's."""
        symbols = map_operands(lambda x: x.symbol, vars(self.op))
        return tuple(self.definition.lower(**symbols).shape)

    @property
    def pairs(self) -> list[tuple[int, int]]:
        """Each axis's old length and its new one."""
        return [(self.x.shape[axis], self.shape[axis]) for axis in self.axes]

    @property
    def has_known_pixels(self) -> bool:
        return not self.has_open_scale and all(OPEN not in pair for pair in self.pairs)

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

    def _pixels(self, build: Build) -> Operand:
        """In a dtype that `gather` takes, and in which the kernel blends."""
        is_moved = self.how.method == "nearest" and self.x.dtype is not float16
        return self.x if is_moved else _converted(build, self.x, self.real)

    def gathered(self, build: Build) -> Operand:
        """The steps of the kernel, in its order."""

        def constant(array: HostArray, trailing: int = 0) -> Operand:
            shape, dtype = (len(array), *[1] * trailing), as_dtype(array.dtype)
            return build("pd_op.assign_value", shape, dtype, array.tolist())

        def share(y: Operand, axis: int, tap: resampling.Tap) -> Operand:
            taken = build("pd_op.gather", y, constant(tap.sources), axis)
            if tap.weights is None:
                return taken
            return build("pd_op.multiply", taken, constant(tap.weights, y.ndim - axis - 1))

        y = self._pixels(build)
        for axis, taps in reversed(
            resampling.passes(self.x.symbol, self.shape, self.scale, self.how)
        ):
            y, *others = [share(y, axis, tap) for tap in taps]
            for other in others:
                y = build("pd_op.add", y, other)
        return build("pd_op.assign", y) if y is self.x else _converted(build, y, self.x.dtype)

    def spelt_out(self, build: Build, precision: DType | None = None) -> Operand:
        """For sizes that only a run gives, by any method but the cubic."""
        sizes = self.lengths_in_a_run(build), self.size(build, precision)
        old, new = (build("pd_op.cast", each, self.real) for each in sizes)
        moves = self._moves(build, old, new)
        by_axis = old, new, self._spacings(build, old, new, moves)
        y = self._pixels(build)
        for at, axis in reversed(list(enumerate(self.axes))):
            own = (build("pd_op.slice", each, [at], [at + 1], axes=[0]) for each in by_axis)
            y = self._resized_along(build, y, axis, _Axis(*own), moves)
        return _converted(build, y, self.x.dtype)

    def _moves(self, build: Build, old: Operand, new: Operand) -> Operand | None:
        """0 if no size changes, since the op then copies, and otherwise 1. None if that is moot."""
        has_scale = bool(self.scale) or self.scale_tensor is not None
        is_resized = self.is_sized_by_a_scale and any(not 1 <= k < 2 for k in self.scale)
        if is_resized or (self.how.method == "nearest" and not has_scale):
            return None
        change = build("pd_op.subtract", new, old)
        total = build("pd_op.sum", build("pd_op.multiply", change, change), [0], keepdim=True)
        return build("pd_op.clip", total, 0.0, 1.0)

    def _spacings(self, build: Build, old: Operand, new: Operand, moves: Operand | None) -> Operand:
        def ones(dtype: DType = self.real) -> Operand:
            return build("pd_op.full", old.shape, 1, dtype)

        if self.how.align_corners:
            gaps = build("pd_op.maximum", _shifted(build, new, -1), ones())
            return build("pd_op.divide", _shifted(build, old, -1), gaps)
        if self.scale_tensor is not None:
            is_double = self.scale_tensor.dtype is float64 and self.how.method == "nearest"
            factors = _converted(build, self.scale_tensor, float64 if is_double else self.real)
            spacings = _converted(
                build, build("pd_op.divide", ones(factors.dtype), factors), self.real
            )
        elif self.scale:
            each = [float(self.how.spacing(self.real.numpy, 2, 2, factor)) for factor in self.scale]
            spacings = build("pd_op.assign_value", old.shape, self.real, each)
        else:
            spacings = build("pd_op.divide", old, new)
        if moves is not None:
            stays = build("pd_op.scale", moves, -1.0, 1.0)
            spacings = build("pd_op.add", build("pd_op.multiply", spacings, moves), stays)
        if self.how.method == "nearest" or self.how.centres_a_lone_pixel:
            return spacings
        has_several = build("pd_op.clip", _shifted(build, new, -1), 0.0, 1.0)
        return build("pd_op.multiply", spacings, has_several)

    def _resized_along(
        self, build: Build, x: Operand, axis: int, along: _Axis, moves: Operand | None
    ) -> Operand:
        shifted, cast = partial(_shifted, build), partial(build, "pd_op.cast")
        last = shifted(along.old, -1)

        def inside(positions: Operand) -> Operand:
            return build("pd_op.clip", positions, 0.0, last)

        def taken(positions: Operand) -> Operand:
            return build("pd_op.gather", x, cast(positions, int32), axis)

        steps = build("pd_op.arange", 0, along.new, 1, self.real)
        by_centres = self.how.is_by_centres
        steps = shifted(steps, 0.5) if by_centres else steps
        positions = build("pd_op.multiply", steps, along.spacing)
        if self.how.method == "nearest":
            positions = inside(positions)
            is_rounded = self.how.align_corners
            return taken(shifted(cast(positions, float64), 0.5) if is_rounded else positions)
        if by_centres:
            positions = build("pd_op.relu", shifted(positions, -0.5))
        before = cast(cast(positions, int32), self.real)
        column = [-1] + [1] * (x.ndim - axis - 1)
        beyond = build("pd_op.reshape", build("pd_op.subtract", positions, before), column)
        # A copy blends each pixel with itself, which keeps a -0.0.
        taps = before, shifted(before, 1) if moves is None else build("pd_op.add", before, moves)
        weights = build("pd_op.scale", beyond, -1.0, 1.0), beyond
        shares = zip(map(taken, map(inside, taps)), weights, strict=True)
        return build("pd_op.add", *(build("pd_op.multiply", *share) for share in shares))


def _shifted(build: Build, x: Operand, by: float) -> Operand:
    return build("pd_op.scale", x, 1, by)


def _converted(build: Build, x: Operand, dtype: DType) -> Operand:
    return x if x.dtype is dtype else build("pd_op.cast", x, dtype)
