"""Interpolation, for which oneDNN knows only one way to place the pixels, and Paddle 3.3 none."""

from collections.abc import Callable
from functools import partial

from minigraph.core import dtypes
from minigraph.formats.predictor.overwriting import ONEDNN_DTYPES
from minigraph.ir.common.building import Build, OpView
from minigraph.ir.common.definition import Definition
from minigraph.ir.common.operand import Operand
from minigraph.ir.common.releases import EVER, ClientFault
from minigraph.kernels.vision import resampling
from minigraph.ops.manipulation.integers import in_pir_terms
from minigraph.ops.predictor.forms import WITHOUT_ONEDNN
from minigraph.ops.vision.interpolate import BY_METHOD
from minigraph.ops.vision.resize_steps import Resize

_MISPLACED = ClientFault("Paddle's predictor may silently take other pixels for this interpolation")
_REFUSED = ClientFault("Paddle's predictor cannot run an interpolation on oneDNN")


class _Resize(Resize):
    """As oneDNN sees it."""

    @property
    def ratios(self) -> list[float] | None:
        """Of each new length to the old, if the pixels are spaced by just that."""
        if self.has_open_scale or self.how.align_corners:
            return None
        if self.has_known_pixels:
            ratios = [new / old for old, new in self.pairs]
            return ratios if not self.scale or list(self.scale) == ratios else None
        is_whole = self.is_sized_by_a_scale and all(float(k).is_integer() for k in self.scale)
        return list(self.scale) if is_whole else None

    @property
    def repeats(self) -> list[int] | None:
        return resampling.repeats(self.ratios or (), self.how)

    @property
    def is_spaced_as_in_onednn(self) -> bool:
        """That lines up the images' outer edges."""
        if self.how.method == "nearest":
            return min(self.repeats or [1]) > 1  # it misreads an axis that stays 1 long
        if self.how[1:] != ("bilinear", False, 0) or self.has_open_scale:
            return False
        return not self.scale or self.ratios is not None

    @property
    def may_shrink_to_one(self) -> bool:
        """Paddle then takes the first pixel, and oneDNN the middle one."""
        is_enlarged = self.is_sized_by_a_scale and not self.has_known_pixels
        return not is_enlarged and any(new <= 1 and old != 1 for old, new in self.pairs)

    def repeated(self, build: Build, repeats: list[int]) -> Operand:
        y = self.x
        for axis, count in reversed(list(zip(self.axes, repeats, strict=True))):
            counts = [count if at == axis + 1 else 1 for at in range(y.ndim + 1)]
            copies = build("pd_op.tile", build("pd_op.unsqueeze", y, [axis + 1]), counts)
            y = build("pd_op.flatten", copies, start_axis=axis, stop_axis=axis + 1)
        return y


Detour = Callable[[Build], Operand]


def _is_affected(fault: ClientFault, resize: _Resize) -> bool:
    is_spared = resize.is_spaced_as_in_onednn and (resize.repeats or not resize.may_shrink_to_one)
    return resize.x.dtype in ONEDNN_DTYPES and not (fault is _MISPLACED and is_spared)


def _detour(fault: ClientFault, resize: _Resize) -> Detour | None:
    """Dozens of ops for open sizes are worth it only against pixels that are always misplaced."""
    if resize.x.dtype is dtypes.float32 and (repeats := resize.repeats):  # for tile's kernels
        return partial(resize.repeated, repeats=repeats)
    if resize.how.method != "nearest" and resize.x.dtype is not dtypes.float32:
        return None
    if resize.has_known_pixels:
        return resize.gathered
    is_misplaced = fault is _MISPLACED and not resize.is_spaced_as_in_onednn
    return resize.spelt_out if is_misplaced and resize.how.method != "bicubic" else None


def _steered(fault: ClientFault, definition: Definition, build: Build, op: OpView) -> object:
    resize = _Resize(definition, op)
    detour = _detour(fault, resize) if _is_affected(fault, resize) else None
    return detour(in_pir_terms(build)) if detour else None


def _advice(fault: ClientFault, definition: Definition, op: OpView) -> str | None:
    resize = _Resize(definition, op)
    return WITHOUT_ONEDNN if _is_affected(fault, resize) and not _detour(fault, resize) else None


_nearest, _bilinear = BY_METHOD["nearest"], BY_METHOD["bilinear"]
for _op, _fault, _since, _until in (
    (_nearest.legacy, _MISPLACED, (2, 6), (3, 0)),  # its bilinear_interp_v2 stays off oneDNN
    (_nearest, _MISPLACED, (3, 0), (3, 3)),
    (_bilinear, _MISPLACED, (3, 0), (3, 3)),
    (_nearest, _REFUSED, (3, 3), EVER),
    (_bilinear, _REFUSED, (3, 3), EVER),
):
    _op.written_as(_fault, _since, _until)(partial(_steered, _fault, _op))
    _op.warns(_fault, _since, _until)(partial(_advice, _fault, _op))
