"""Pooling whose windows are uneven, or may reach beyond the image and its padding."""

from functools import partial

from minigraph.core.dtypes import float32
from minigraph.core.types import OPEN
from minigraph.ir.common.building import Build, OpView
from minigraph.ir.common.definition import Definition
from minigraph.ir.common.releases import ClientFault
from minigraph.kernels.nn.pooling import with_ceiling
from minigraph.kernels.nn.windows import Sweep, nchw_shape, sweeps
from minigraph.ops.manipulation.integers import in_pir_terms, known
from minigraph.ops.nn.pool import pool2d_op
from minigraph.ops.predictor.forms import WITHOUT_ONEDNN, first_input
from minigraph.tracing import Known

_OVERHANG = ClientFault(
    "Paddle's predictor silently counts all of a window that overhangs the padding in its average"
)
_CEILING = ClientFault("Paddle's predictor fails on ceil_mode if the paddings differ")
_EMPTY_WINDOW = ClientFault("Paddle's predictor cannot average a window that has no pixel in it")
_UNEVEN_BINS = ClientFault(
    "If its first input divides evenly, Paddle's predictor silently pools later ones as if they did"
)


def _window(definition: Definition, op: OpView) -> Known:
    return known(op.ksize if definition.ir == "legacy" else op.kernel_size)


def _averaged(definition: Definition, op: OpView) -> list[Sweep]:
    """The rows and the columns, if oneDNN averages windows along them."""
    x = first_input(definition, op)
    if op.pooling_type == "max" or op.adaptive or op.global_pooling or x.dtype is not float32:
        return []
    taps = tuple(size or OPEN for size in _window(definition, op))
    lengths = nchw_shape(x.shape, op.data_format)[2:]
    return sweeps(lengths, taps, op.strides, (1, 1), op.paddings, op.padding_algorithm)


def _overhanging(definition: Definition, op: OpView) -> list[Sweep] | None:
    """Those of an average that counts the padding, if it may reach beyond it."""
    axes = [] if op.exclusive else _averaged(definition, op)

    def overhangs(axis: Sweep) -> bool:
        if axis.is_open:
            is_uneven = op.padding_algorithm == "SAME" and axis.taps != 1 and axis.stride > 1
            return is_uneven or axis.after > axis.before or (op.ceil_mode and axis.stride > 1)
        last = (axis.counted(op.ceil_mode).stops - 1) * axis.stride - axis.before + axis.taps
        return last > axis.length + axis.before

    return axes if any(map(overhangs, axes)) else None


def _can_be_padded(axes: list[Sweep], op: OpView) -> bool:
    is_known = op.padding_algorithm != "SAME" or not any(axis.is_open for axis in axes)
    return is_known and all(axis.after >= axis.before or not op.ceil_mode for axis in axes)


def _padded_first(definition: Definition, build: Build, op: OpView) -> object:
    """The padding that counts becomes part of the image, and the rest is left out."""
    axes = _overhanging(definition, op)
    if axes is None or op.data_format == "NHWC" or not _can_be_padded(axes, op):
        return None
    x = first_input(definition, op)
    zeros = [n for axis in axes for n in (axis.before, min(axis.before, axis.after))]
    rest = [n for axis in axes for n in (0, max(axis.after - axis.before, 0))]
    padded = in_pir_terms(build)("pd_op.pad", x, 0.0, [0] * 4 + zeros) if any(zeros) else x
    changed = {"exclusive": True, "paddings": rest, "padding_algorithm": "EXPLICIT"}
    return build(definition, **vars(op) | changed | {definition.signature.inputs[0]: padded})


def _rounded_down(definition: Definition, build: Build, op: OpView) -> object:
    """To round a count of windows up is to pad the far side by less than a stride."""
    is_windowed = not (op.adaptive or op.global_pooling) and op.padding_algorithm == "EXPLICIT"
    if not (is_windowed and op.ceil_mode and len(set(op.paddings)) > 1):
        return None
    if first_input(definition, op).dtype is not float32:
        return None
    paddings = with_ceiling(op.paddings, op.strides)
    return build(definition, **vars(op) | {"ceil_mode": False, "paddings": paddings})


def _advice_on_pooling(definition: Definition, op: OpView) -> str | None:
    axes = _overhanging(definition, op)
    return WITHOUT_ONEDNN if axes and not _can_be_padded(axes, op) else None


def _advice_on_empty_windows(definition: Definition, op: OpView) -> str | None:
    def may_miss(axis: Sweep) -> bool:
        if max(axis.before, axis.after) >= axis.taps > 0:
            return True
        if axis.is_open:
            return bool(op.ceil_mode) and axis.stride + axis.after > max(axis.taps, 1) + 1
        return (axis.counted(op.ceil_mode).stops - 1) * axis.stride > axis.before + axis.length

    return (
        WITHOUT_ONEDNN if op.exclusive and any(map(may_miss, _averaged(definition, op))) else None
    )


def _advice_on_bins(definition: Definition, op: OpView) -> str | None:
    x = first_input(definition, op)
    if op.pooling_type == "max" or not op.adaptive or x.dtype is not float32:
        return None
    axes = zip(nchw_shape(x.shape, op.data_format)[2:], _window(definition, op), strict=True)
    return WITHOUT_ONEDNN if any(length == OPEN and count != 1 for length, count in axes) else None


for _op in pool2d_op, pool2d_op.legacy:
    _op.written_as(_OVERHANG)(partial(_padded_first, _op))
    _op.written_as(_CEILING)(partial(_rounded_down, _op))
    _op.warns(_OVERHANG)(partial(_advice_on_pooling, _op))
    _op.warns(_EMPTY_WINDOW)(partial(_advice_on_empty_windows, _op))
    _op.warns(_UNEVEN_BINS)(partial(_advice_on_bins, _op))
