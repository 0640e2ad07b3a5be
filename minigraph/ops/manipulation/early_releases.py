"""expand, pad2d and strided_slice in the files of early releases."""

from minigraph.ir.common.building import Build, Gradients
from minigraph.ir.common.history import Changed, Departure, Fault, Symptom
from minigraph.ir.common.kinds import Symbols
from minigraph.ir.common.operand import Operand
from minigraph.ir.common.substitutes import OptionalSlot, Slot, substitute
from minigraph.ir.correspondence import alternatives
from minigraph.ir.fields import Legacy, LegacyBackward
from minigraph.ir.legacy import legacy_op
from minigraph.ir.rules import to_pir
from minigraph.kernels.manipulation import rearranging
from minigraph.ops.arguments import overridden
from minigraph.ops.manipulation import integers
from minigraph.ops.manipulation.pad import pad3d_op
from minigraph.ops.manipulation.slice import bounds_of
from minigraph.ops.manipulation.strided_slice import legacy_strided_slice
from minigraph.ops.manipulation.tile import tile_op
from minigraph.tracing import Ints, Passing, Symbol, static_argument

_MODES = {"constant": "constant", "reflect": "reflect", "edge": "replicate"}
_VOLUMES = {"NCHW": "NCDHW", "NHWC": "NDHWC"}


@legacy_op("expand", retired=True, api_order="X ExpandTimes|expand_times_tensor|expand_times")
def legacy_expand(
    X: Symbol,
    ExpandTimes: Symbol | None = None,
    expand_times_tensor: Symbols = (),
    *,
    expand_times: Ints = (),
) -> Symbol:
    """What is now `tile`, with a count for each axis."""
    times = overridden(expand_times, ExpandTimes, expand_times_tensor)
    if (count := len(static_argument(times, Passing.INTS, "expand_times"))) != X.ndim:
        raise ValueError(f"there must be a count for each of {X.ndim} axes, but got {count}")
    return rearranging.tile(X, times)


@legacy_expand.gradient
def _(build: Build, op: LegacyBackward.expand) -> Gradients:
    times = op.ExpandTimes, op.expand_times_tensor, op.expand_times
    return {"X": build("tile_grad", op.X, op.Out_GRAD, *times)}


_TIMES = alternatives(legacy_expand, "ExpandTimes|expand_times_tensor|expand_times")


@to_pir(legacy_expand, tile_op)
def _(build: Build, op: Legacy.expand) -> Operand:
    return build(tile_op, op.X, _TIMES.read(op))


legacy_expand.record(
    Fault(
        "Translation to PIR refuses the retired `expand`",
        "legacy_op('expand', X=float32([1]), expand_times=[2])",
        paddle2="float32 [1, 1]",
        paddle3="SystemError",
        minigraph="float32 [1, 1]",
        shows=(Symptom("refuses", routes="pir_translated", says="pd_op.legacy_expand"),),
    ),
    Fault(
        "The retired `expand` of a 0-D tensor crashes",
        "legacy_op('expand', X=float32(1), expand_times=[])",
        paddle2="crash",
        paddle3="SystemError",
        minigraph="float32 1",
        shows=(Symptom("crashes", lambda op: op.X.ndim == 0, routes="legacy"),),
    ),
    Departure(
        "Tensors for the retired `expand` may be int64, and the counts they override anything",
        "legacy_op('expand', X=float32([1]), ExpandTimes=int64([2]), expand_times=[0])",
        paddle2="ValueError",
        paddle3="SystemError",
        minigraph="float32 [1, 1]",
        shows=(
            Symptom(
                "refuses",
                lambda op: op.ExpandTimes is not None or op.expand_times_tensor,
                routes="legacy pir_translated",
                says=r"expand_times|of 'shape'|type of data \(int64\)",
            ),
        ),
    ),
)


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
