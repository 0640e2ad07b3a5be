"""pad2d and strided_slice in the files of early releases."""

from minigraph.ir.common.building import Build
from minigraph.ir.common.history import Changed
from minigraph.ir.common.operand import Operand
from minigraph.ir.common.substitutes import OptionalSlot, Slot, substitute
from minigraph.ir.fields import Legacy
from minigraph.ops.manipulation import integers
from minigraph.ops.manipulation.pad import pad3d_op
from minigraph.ops.manipulation.slice import bounds_of
from minigraph.ops.manipulation.strided_slice import legacy_strided_slice
from minigraph.tracing import Ints

_MODES = {"constant": "constant", "reflect": "reflect", "edge": "replicate"}
_VOLUMES = {"NCHW": "NCDHW", "NHWC": "NDHWC"}


@substitute("pad2d")
def _(
    build: Build,
    X: Slot,
    Paddings: OptionalSlot = None,
    *,
    paddings: Ints = (),
    pad_value: float = 0.0,
    mode: str = "constant",
    data_format: str = "NCHW",
) -> Operand:
    """Its widths are top, bottom, left and right."""
    if mode not in _MODES or data_format not in _VOLUMES or X.ndim != 4:
        raise ValueError(f"it cannot pad {X.type} in {data_format!r} with the mode {mode!r}")
    widths = integers.one_by_one(build, paddings if Paddings is None else Paddings)
    if len(widths) != 4:
        raise ValueError(f"it needs 4 paddings, but has {len(widths)}")
    in_pir, volume = integers.in_pir_terms(build), _VOLUMES[data_format]
    depth, widths = [volume.index("D")], [*widths[2:], *widths[:2], 0, 0]
    deep = in_pir("pd_op.unsqueeze", X, depth)
    padded = in_pir(pad3d_op, deep, widths, _MODES[mode], pad_value, volume)
    return in_pir("pd_op.squeeze", padded, depth)


_FROM_THE_START = Changed(
    (2, 2),
    "A stride below -1 counts from the start of the slice, and not from its end",
    "paddle.strided_slice(float32([1, 2, 3, 4, 5]), [0], [4], [0], [-2])",
    before="float32 [4, 2]",
    after="float32 [5, 3]",
    before_in=(1, 8),
)
legacy_strided_slice.record(_FROM_THE_START)


@legacy_strided_slice.read_as(_FROM_THE_START)
def _(build: Build, op: Legacy.strided_slice) -> Operand | None:
    """It takes the whole range, thins that out from its far end, and then turns it round."""
    strides = integers.known(bounds_of(legacy_strided_slice, op)["strides"])
    if None in strides:
        raise NotImplementedError("in a file of its release, the strides must be constants")
    pairs = zip(op.axes, strides, strict=True)
    long = {axis: n for axis, n in pairs if n < -1 and axis not in op.decrease_axis}
    if not long:
        return None
    unit = {
        "strides": [max(n, -1) for n in strides],
        "StridesTensor": None,
        "StridesTensorList": (),
    }
    result = build(legacy_strided_slice, **vars(op) | unit)
    axes = [axis - sum(gone < axis for gone in op.decrease_axis) for axis in long]
    whole = [-1] * len(axes)
    for steps in (list(long.values()), whole):
        result = build(
            legacy_strided_slice, result, axes=axes, starts=whole, ends=whole, strides=steps
        )
    return result
