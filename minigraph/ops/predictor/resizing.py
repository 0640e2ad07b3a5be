"""Interpolation, for which oneDNN knows only one way to place the pixels, and Paddle 3.3 none."""

from functools import partial

import numpy as np

from minigraph.core import dtypes
from minigraph.core.types import OPEN, HostArray
from minigraph.ir.common.building import Build, OpView
from minigraph.ir.common.definition import Definition
from minigraph.ir.common.operand import Operand, map_operands, operands_in
from minigraph.ir.common.releases import EVER, ClientFault
from minigraph.kernels.vision import resampling
from minigraph.ops.manipulation.integers import in_pir_terms
from minigraph.ops.predictor.forms import WITHOUT_ONEDNN, layout_field
from minigraph.ops.vision.interpolate import BY_METHOD

_MISPLACED = ClientFault("Paddle's predictor silently takes other pixels for this interpolation")
_REFUSED = ClientFault("Paddle's predictor cannot run an interpolation on oneDNN")
_ON_ONEDNN = (dtypes.float32, dtypes.bfloat16, dtypes.uint8)


class _Resize:
    """What is known of an interpolation before a run."""

    def __init__(self, definition: Definition, op: OpView) -> None:
        self.x: Operand
        self.x, size, sizes, scale = (getattr(op, name) for name in definition.signature.inputs)
        sizes = operands_in(sizes)
        layout = getattr(op, layout_field(op))
        self.how = resampling.Sampling(layout, op.interp_method, op.align_corners, op.align_mode)
        self.axes = resampling.spatial_axes(self.x.ndim, layout)
        self.shape = definition.lower(**map_operands(lambda x: x.symbol, vars(op))).shape
        self.scale: resampling.Scale = () if sizes else op.scale
        self.has_open_scale = scale is not None and not sizes
        self.is_sized_by_scale = bool(self.scale) and size is None
        self.lengths = [(self.x.shape[axis], self.shape[axis]) for axis in self.axes]

    @property
    def has_known_pixels(self) -> bool:
        return not self.has_open_scale and all(OPEN not in pair for pair in self.lengths)

    @property
    def ratios(self) -> list[float] | None:
        """Of each new length to the old, if the pixels are spaced by just that."""
        if self.has_open_scale or self.how.align_corners:
            return None
        if self.has_known_pixels:
            ratios = [new / old for old, new in self.lengths]
            return ratios if not self.scale or list(self.scale) == ratios else None
        is_whole = self.is_sized_by_scale and all(float(k).is_integer() for k in self.scale)
        return list(self.scale) if is_whole else None

    @property
    def repeats(self) -> list[int] | None:
        """How often it takes each pixel along each axis, if that is all it does."""
        ratios = self.ratios if self.how.method == "nearest" else None
        # A spacing that float32 rounds down may fall short of a pixel's edge.
        if ratios and all(k == int(k) and float(np.float32(1 / k)) >= 1 / k for k in ratios):
            return list(map(int, ratios))
        return None

    @property
    def is_as_in_onednn(self) -> bool:
        """That lines up the images' outer edges, even for a result of one pixel."""
        if self.how.method == "nearest":
            return self.repeats is not None
        if self.how.align_mode or self.how.align_corners or self.has_open_scale:
            return False
        if self.scale and self.ratios is None:
            return False
        return (self.is_sized_by_scale and not self.has_known_pixels) or all(
            new > 1 or old == 1 for old, new in self.lengths
        )

    @property
    def has_detour(self) -> bool:
        is_unrounded = self.how.method == "nearest" or self.x.dtype is dtypes.float32
        return self.repeats is not None or (self.has_known_pixels and is_unrounded)

    def repeated(self, build: Build, repeats: list[int]) -> Operand:
        y = self.x
        for axis, count in reversed(list(zip(self.axes, repeats, strict=True))):
            counts = [count if at == axis + 1 else 1 for at in range(y.ndim + 1)]
            copies = build("pd_op.tile", build("pd_op.unsqueeze", y, [axis + 1]), counts)
            y = build("pd_op.flatten", copies, start_axis=axis, stop_axis=axis + 1)
        return y

    def gathered(self, build: Build) -> Operand:
        """The steps of the kernel, in its order."""

        def constant(array: HostArray, trailing: int = 0) -> Operand:
            shape, dtype = (len(array), *[1] * trailing), dtypes.as_dtype(array.dtype)
            return build("pd_op.assign_value", shape, dtype, array.tolist())

        def share(y: Operand, axis: int, tap: resampling.Tap) -> Operand:
            taken = build("pd_op.gather", y, constant(tap.sources), axis)
            if tap.weights is None:
                return taken
            return build("pd_op.multiply", taken, constant(tap.weights, y.ndim - axis - 1))

        y = self.x
        for axis, taps in reversed(resampling.passes(y.symbol, self.shape, self.scale, self.how)):
            y, *others = [share(y, axis, tap) for tap in taps]
            for other in others:
                y = build("pd_op.add", y, other)
        return build("pd_op.assign", y) if y is self.x else y


def _affected(fault: ClientFault, definition: Definition, op: OpView) -> _Resize | None:
    resize = _Resize(definition, op)
    is_spared = fault is _MISPLACED and resize.is_as_in_onednn
    return resize if resize.x.dtype in _ON_ONEDNN and not is_spared else None


def _spelt_out(fault: ClientFault, definition: Definition, build: Build, op: OpView) -> object:
    resize = _affected(fault, definition, op)
    if resize is None or not resize.has_detour:
        return None
    if repeats := resize.repeats:
        return resize.repeated(in_pir_terms(build), repeats)
    return resize.gathered(in_pir_terms(build))


def _advice(fault: ClientFault, definition: Definition, op: OpView) -> str | None:
    resize = _affected(fault, definition, op)
    return WITHOUT_ONEDNN if resize and not resize.has_detour else None


_nearest, _bilinear = BY_METHOD["nearest"], BY_METHOD["bilinear"]
for _op, _fault, _since, _until in (
    (_nearest.legacy, _MISPLACED, (2, 6), (3, 0)),  # its bilinear_interp_v2 stays off oneDNN
    (_nearest, _MISPLACED, (3, 0), (3, 3)),
    (_bilinear, _MISPLACED, (3, 0), (3, 3)),
    (_nearest, _REFUSED, (3, 3), EVER),
    (_bilinear, _REFUSED, (3, 3), EVER),
):
    _op.written_as(_fault, _since, _until)(partial(_spelt_out, _fault, _op))
    _op.warns(_fault, _since, _until)(partial(_advice, _fault, _op))
