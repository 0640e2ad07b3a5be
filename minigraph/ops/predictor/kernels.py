"""Arguments for which a oneDNN kernel is wrong. Each op is spelt in a way that avoids them."""

from collections.abc import Callable
from functools import partial

from minigraph.core.dtypes import float32, float64
from minigraph.core.types import OPEN
from minigraph.ir.common.building import Build, OpView
from minigraph.ir.common.definition import Definition
from minigraph.ir.common.history import Release
from minigraph.ir.common.kinds import IntsOrTensors
from minigraph.ir.common.operand import Operand, operands_in
from minigraph.ir.common.releases import EVER, ClientFault
from minigraph.ops.manipulation.integers import from_the_front, in_pir_terms, known
from minigraph.ops.manipulation.slice import bounds_of, slice_op
from minigraph.ops.predictor.forms import WITHOUT_ONEDNN, copied, first_input, forms_of
from minigraph.ops.provenance import kind_of, maker_of, may_be_empty, may_be_negative, number_in
from minigraph.ops.vision.prior_box import prior_box_op

Respelling = Callable[[Definition, Build, OpView, Operand], object]


def _avoids(
    what: str, name: str, since: Release = (0, 0), until: Release = EVER
) -> Callable[[Respelling], Respelling]:
    """Decorator: a detour for the op in both IRs. It is also given the first input, of float32."""

    def add(respell: Respelling) -> Respelling:
        def rule(definition: Definition, build: Build, op: OpView) -> object:
            x = first_input(definition, op)
            return respell(definition, build, op, x) if x.dtype is float32 else None

        for form in forms_of(name):
            form.written_as(ClientFault(f"Paddle's predictor {what}"), since, until)(
                partial(rule, form)
            )
        return respell

    return add


def _on(definition: Definition, build: Build, op: OpView, x: Operand, **changed: object) -> object:
    return build(definition, **vars(op) | changed | {definition.signature.inputs[0]: x})


@_avoids("crashes on a transpose with a negative axis", "transpose")
def _(definition: Definition, build: Build, op: OpView, x: Operand) -> object:
    _, perm = vars(op).values()
    return build(definition, x, from_the_front(perm, x.ndim)) if min(perm, default=0) < 0 else None


@_avoids("crashes on pad", "pad")
def _(definition: Definition, build: Build, op: OpView, x: Operand) -> object:
    pir = in_pir_terms(build)
    value = number_in(op.pad_value) if isinstance(op.pad_value, Operand) else op.pad_value
    widths = [0, 0] * (5 - x.ndim) + list(op.paddings)
    if value is None or x.ndim > 5 or any(widths[:4]):
        padded = _on(definition, build, op, pir("pd_op.cast", x, float64))
        return pir("pd_op.cast", padded, float32)
    added = list(range(5 - x.ndim))
    volume = pir("pd_op.unsqueeze", x, added) if added else x
    padded = pir("pd_op.pad3d", volume, widths[8:] + widths[6:8] + widths[4:6], pad_value=value)
    return pir("pd_op.squeeze", padded, added) if added else padded


@_avoids("gives a slice that has no dimensions one", "slice")
def _(definition: Definition, build: Build, op: OpView, x: Operand) -> object:
    if len(op.decrease_axis) < x.ndim:
        return None
    return in_pir_terms(build)("pd_op.reshape", _on(definition, build, op, x, decrease_axis=()), ())


def _may_leave_the_axis(
    length: int, start: int | None, end: int | None, ends: IntsOrTensors
) -> bool:
    if start is None or end is None:
        return start != 0 or any(map(may_be_negative, operands_in(ends)))
    lengths = (1, 2**31 - 1) if length == OPEN else (length,)
    return any(start < -n or not range(n)[start:end] for n in lengths)


@_avoids("fails on a slice that is empty, or starts before the front", "slice")
def _(definition: Definition, build: Build, op: OpView, x: Operand) -> object:
    """oneDNN has no strided slice."""
    bounds = vars(op) if definition is slice_op else bounds_of(slice_op.legacy, op)
    starts, ends = bounds["starts"], bounds["ends"]
    rows = zip(op.axes, known(starts), known(ends), strict=True)
    kept = [
        (x.shape[axis], start, end) for axis, start, end in rows if axis not in op.decrease_axis
    ]
    if not any(_may_leave_the_axis(*row, ends) for row in kept):
        return None
    pir = in_pir_terms(build)
    axes = from_the_front(op.axes, x.ndim)
    y = pir("pd_op.strided_slice", x, starts, ends, [1] * len(axes), axes=axes)
    return pir("pd_op.squeeze", y, op.decrease_axis) if op.decrease_axis else y


@_avoids("fails on scaling an empty tensor", "scale")
def _(definition: Definition, build: Build, op: OpView, x: Operand) -> object:
    """Paddle 2's export ends each output with a scale by 1."""
    factor = op.scale if getattr(op, "ScaleTensor", None) is None else op.ScaleTensor
    is_copy = not op.bias and (number_in(factor) if isinstance(factor, Operand) else factor) == 1
    is_cut = kind_of(maker_of(x)) in ("slice", "strided_slice") and OPEN in x.shape
    return copied(build, x) if is_copy and (is_cut or may_be_empty(x)) else None


@_avoids("ignores the scale or the bias of a layer norm that lacks the other", "layer_norm")
def _(definition: Definition, build: Build, op: OpView, x: Operand) -> object:
    _, scale, bias = definition.signature.inputs
    given = [each for each in (getattr(op, scale), getattr(op, bias)) if each is not None]
    if len(given) != 1:
        return None
    # Adding 0.0 would turn -0.0 into 0.0.
    name, neutral = (scale, 1.0) if getattr(op, scale) is None else (bias, -0.0)
    filled = in_pir_terms(build)("pd_op.full_like", given[0], neutral, given[0].dtype)
    return _on(definition, build, op, x, **{name: filled})


@_avoids("refuses a layer norm over several axes", "layer_norm", since=(3, 0))
def _(definition: Definition, build: Build, op: OpView, x: Operand) -> object:
    if op.begin_norm_axis == x.ndim - 1:
        return None
    rows = build("pd_op.flatten", x, start_axis=op.begin_norm_axis, stop_axis=-1)
    y, *statistics = build(definition, **vars(op) | {"x": rows})
    tail = list(x.shape[op.begin_norm_axis :])
    shape = build("pd_op.shape", x) if OPEN in tail else [0] * op.begin_norm_axis + tail
    return build("pd_op.reshape", y, shape), *statistics


@_avoids("cannot both add axes and keep sizes in an expand", "expand", until=(3, 0))
def _(definition: Definition, build: Build, op: OpView, x: Operand) -> object:
    sizes = known(op.expand_shapes_tensor or op.shape if op.Shape is None else op.Shape)
    if len(sizes) == x.ndim or all(size is not None and size > 0 for size in sizes):
        return None
    added = list(range(len(sizes) - x.ndim))
    return _on(definition, build, op, in_pir_terms(build)("pd_op.unsqueeze", x, added))


@prior_box_op.legacy.warns(ClientFault("Paddle's predictor cannot run it in float64"))
def _(op: OpView) -> str | None:
    return WITHOUT_ONEDNN if op.Input.dtype is float64 else None
