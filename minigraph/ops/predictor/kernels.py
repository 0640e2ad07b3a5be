"""Arguments for which a oneDNN kernel is wrong. Each op is spelt in a way that avoids them."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise

from minigraph.core.dtypes import DType, float16, float32, float64, uint8
from minigraph.core.types import OPEN
from minigraph.ir.common.building import Build, OpView
from minigraph.ir.common.definition import Definition
from minigraph.ir.common.history import Release
from minigraph.ir.common.kinds import IntsOrTensors
from minigraph.ir.common.operand import Operand, map_operands, operands_in
from minigraph.ir.common.releases import EVER, ClientFault
from minigraph.ops.manipulation.arithmetic import Arithmetic, Integer
from minigraph.ops.manipulation.concat import AXIS, SECTIONS, legacy_split
from minigraph.ops.manipulation.integers import FAR, from_the_front, in_pir_terms, known, one_by_one
from minigraph.ops.manipulation.slice import bounds_of, slice_op
from minigraph.ops.math.matmul import matmul_op
from minigraph.ops.nn.batch_norm import is_frozen
from minigraph.ops.predictor.forms import (
    ON_ONEDNN,
    WITHOUT_ONEDNN,
    copied,
    first_input,
    first_inputs,
    forms_of,
    may_grow,
)
from minigraph.ops.provenance import (
    kind_of,
    maker_of,
    may_be_empty,
    may_be_negative,
    may_vary,
    number_in,
)
from minigraph.ops.vision.prior_box import prior_box_op

Respelling = Callable[[Definition, Build, OpView, Operand], object]


def _avoids(
    what: str,
    names: str,
    since: Release = (0, 0),
    until: Release = EVER,
    dtypes: Sequence[DType] = (float32,),
) -> Callable[[Respelling], Respelling]:
    """Decorator: a detour for the ops in both IRs. It also gets the first input, of `dtypes`."""

    def add(respell: Respelling) -> Respelling:
        def rule(definition: Definition, build: Build, op: OpView) -> object:
            x = first_input(definition, op)
            return respell(definition, build, op, x) if x.dtype in dtypes else None

        for form in forms_of(names):
            form.written_as(ClientFault(f"Paddle's predictor {what}"), since, until)(
                partial(rule, form)
            )
        return respell

    return add


def _on(definition: Definition, build: Build, op: OpView, x: Operand, **changed: object) -> object:
    return build(definition, **vars(op) | changed | {definition.signature.inputs[0]: x})


def _in(dtype: DType, definition: Definition, build: Build, op: OpView, x: Operand) -> object:
    """The op between two casts. oneDNN has no kernel for float64."""
    cast = partial(in_pir_terms(build), "pd_op.cast")
    results = {"all": _on(definition, build, op, cast(x, dtype))}
    return map_operands(lambda y: cast(y, x.dtype), results)["all"]


@_avoids("crashes on a transpose with a negative axis", "transpose", dtypes=ON_ONEDNN)
def _(definition: Definition, build: Build, op: OpView, x: Operand) -> object:
    _, perm = vars(op).values()
    return build(definition, x, from_the_front(perm, x.ndim)) if min(perm, default=0) < 0 else None


@_avoids("crashes on pad", "pad")
def _(definition: Definition, build: Build, op: OpView, x: Operand) -> object:
    pir = in_pir_terms(build)
    value = number_in(op.pad_value) if isinstance(op.pad_value, Operand) else op.pad_value
    widths = [0, 0] * (5 - x.ndim) + list(op.paddings)
    if value is None or x.ndim > 5 or any(widths[:4]):
        return _in(float64, definition, build, op, x)
    added = list(range(5 - x.ndim))
    volume = pir("pd_op.unsqueeze", x, added) if added else x
    padded = pir("pd_op.pad3d", volume, widths[8:] + widths[6:8] + widths[4:6], pad_value=value)
    return pir("pd_op.squeeze", padded, added) if added else padded


@_avoids("gives a slice that has no dimensions one", "slice", dtypes=ON_ONEDNN)
def _(definition: Definition, build: Build, op: OpView, x: Operand) -> object:
    if len(op.decrease_axis) < x.ndim:
        return None
    pir = in_pir_terms(build)
    axes = {name: from_the_front(getattr(op, name), x.ndim) for name in ("axes", "decrease_axis")}
    column = pir("pd_op.unsqueeze", x, [x.ndim])
    return pir("pd_op.reshape", _on(definition, build, op, column, **axes), ())


def _may_leave_the_axis(
    length: int, start: int | None, end: int | None, ends: IntsOrTensors
) -> bool:
    if start is None or end is None:
        return start != 0 or any(map(may_be_negative, operands_in(ends)))
    lengths = (1, 2**31 - 1) if length == OPEN else (length,)
    return any(start < -n or not range(n)[start:end] for n in lengths)


def _plain_ends(build: Build, op: OpView, ends: IntsOrTensors) -> list[Integer]:
    """Only a slice that drops its axis takes the bounds -1 and 0 for the last element."""
    less = Arithmetic(build).if_less

    def plain(end: Integer) -> Integer:
        return less(end, 0, lambda: end, lambda: less(end, 1, lambda: FAR, lambda: end))

    rows = zip(op.axes, one_by_one(build, ends), strict=True)
    return [plain(end) if axis in op.decrease_axis else end for axis, end in rows]


@_avoids("fails on the index -1, if a tensor gives it", "slice", (3, 0), dtypes=ON_ONEDNN)
def _(definition: Definition, build: Build, op: OpView, x: Operand) -> object:
    rows = zip(op.axes, known(op.ends), strict=True)
    may_end_at_0 = any(axis in op.decrease_axis and end in (0, None) for axis, end in rows)
    if not may_end_at_0 or not may_be_negative(op.starts):
        return None
    return _on(definition, build, op, x, ends=_plain_ends(build, op, op.ends))


@_avoids("fails on a slice that is empty, or starts before the front", "slice", dtypes=ON_ONEDNN)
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
    pir, axes = in_pir_terms(build), from_the_front(op.axes, x.ndim)
    dropped = from_the_front(op.decrease_axis, x.ndim)
    ends = _plain_ends(build, op, ends) if dropped else ends
    y = pir("pd_op.strided_slice", x, starts, ends, [1] * len(axes), axes=axes)
    return pir("pd_op.squeeze", y, dropped) if dropped else y


@_avoids("fails on squeezing an empty tensor", "squeeze", since=(3, 0), until=(3, 3))
def _(definition: Definition, build: Build, op: OpView, x: Operand) -> object:
    return _in(float64, definition, build, op, x) if may_be_empty(x) else None


@_avoids("fails in float16", "nearest_interp bilinear_interp pad3d", dtypes=[float16])
def _(definition: Definition, build: Build, op: OpView, x: Operand) -> object:
    return _in(float32, definition, build, op, x)


@_avoids("cannot sum into another dtype", "sum", since=(3, 0))
def _(definition: Definition, build: Build, op: OpView, x: Operand) -> object:
    is_converted = op.dtype not in (None, x.dtype)
    return _on(definition, build, op, build("pd_op.cast", x, op.dtype)) if is_converted else None


@_avoids("divides the divisor by a smaller dividend", "divide")
def _(definition: Definition, build: Build, op: OpView, x: Operand) -> object:
    _, y, *_ = vars(op).values()
    if not may_grow(x.shape, y.shape) and getattr(op, "axis", -1) == -1:
        return None
    if getattr(op, "axis", -1) != -1 and x.ndim >= y.ndim:
        return None
    ones = in_pir_terms(build)("pd_op.full_like", y, 1.0, y.dtype)
    multiply = "pd_op.multiply" if definition.ir == "PIR" else "elementwise_mul"
    spread = build(multiply, x, ones, *list(vars(op).values())[2:])
    return build(definition, spread, y)


@_avoids("cannot add up tensors that have no dimensions", "add_n")
def _(definition: Definition, build: Build, op: OpView, x: Operand) -> object:
    if x.ndim:
        return None
    reshape = partial(in_pir_terms(build), "pd_op.reshape")
    terms = [reshape(term, [1]) for term in first_inputs(definition, op)]
    return reshape(build(definition, terms), ())


@_avoids("gives a product with a vector the wrong shape", "matmul")
def _(definition: Definition, build: Build, op: OpView, x: Operand) -> object:
    _, y, turns_x, turns_y, *_ = vars(op).values()
    if min(x.ndim, y.ndim) > 1:
        return None
    pir, fields = in_pir_terms(build), list(vars(op))
    left = pir("pd_op.unsqueeze", x, [0]) if x.ndim == 1 else x
    right = pir("pd_op.unsqueeze", y, [1]) if y.ndim == 1 else y
    changed = left, right, turns_x and x.ndim > 1, turns_y and y.ndim > 1
    product = build(definition, **vars(op) | dict(zip(fields, changed, strict=False)))
    added = [product.ndim + axis for vector, axis in ((x, -2), (y, -1)) if vector.ndim == 1]
    return pir("pd_op.squeeze", product, added)


_ONE_COLUMN = "reads past a transposed factor whose rows have one element"


def _transposed_row_length(op: OpView) -> int | None:
    _, y, _, turns_y, *_ = vars(op).values()
    return (
        y.shape[-1] if turns_y and y.ndim > 1 and y.shape[-2] != 1 and y.dtype is float32 else None
    )


@_avoids(_ONE_COLUMN, "matmul", since=(3, 0))
def _(definition: Definition, build: Build, op: OpView, x: Operand) -> object:
    if _transposed_row_length(op) != 1:
        return None
    row = build("pd_op.unsqueeze", build("pd_op.squeeze", op.y, [op.y.ndim - 1]), [op.y.ndim - 2])
    return build(definition, x, row, op.transpose_x, False)


@matmul_op.warns(ClientFault(f"Paddle's predictor silently {_ONE_COLUMN}"), since=(3, 0))
def _(op: OpView) -> str | None:
    """A transpose of its own would change how longer rows are rounded."""
    return WITHOUT_ONEDNN if _transposed_row_length(op) == OPEN else None


@_avoids("misplaces the parts of a split that follow the rest", "split", dtypes=ON_ONEDNN)
def _(definition: Definition, build: Build, op: OpView, x: Operand) -> object:
    if definition is legacy_split:
        given, axis = () if op.num else SECTIONS.read(op), AXIS.read(op)
    else:
        given, axis = op.sections, op.axis
    if -1 not in (sections := known(given))[:-1]:
        return None
    pir, [along] = in_pir_terms(build), known([axis])
    if along is None or None in sections:
        return _in(float64, definition, build, op, x)
    rest, sizes = sections.index(-1), [size or 0 for size in sections]
    cuts = [sum(sizes[:at]) if at <= rest else -sum(sizes[at:]) for at in range(len(sizes))]
    axes = [along % x.ndim]
    return [pir("pd_op.slice", x, [a], [b], axes=axes) for a, b in pairwise([*cuts, FAR])]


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


@_avoids(
    "fails on folding a batch norm of constants",
    "batch_norm_",
    since=(3, 0),
    dtypes=[float32, float64],
)
def _(definition: Definition, build: Build, op: OpView, x: Operand) -> object:
    """As the steps of its kernel."""
    if may_vary(x) or not is_frozen(op.is_test, op.use_global_stats, op.trainable_statistics):
        return None
    epsilon, one = (build("pd_op.full", op.variance.shape, n, x.dtype) for n in (op.epsilon, 1))
    std = build("pd_op.sqrt", build("pd_op.add", op.variance, epsilon))
    slope = inverse_std = build("pd_op.divide", one, std)
    slope = slope if op.scale is None else build("pd_op.multiply", slope, op.scale)
    bias = build("pd_op.full_like", slope, 0, x.dtype) if op.bias is None else op.bias
    offset = build("pd_op.subtract", bias, build("pd_op.multiply", op.mean, slope))
    channels = [-1] + [1] * (0 if op.data_format == "NHWC" else x.ndim - 2)
    slope, offset = (build("pd_op.reshape", each, channels) for each in (slope, offset))
    y = build("pd_op.add", build("pd_op.multiply", x, slope), offset)
    return y, op.mean, op.variance, op.mean, inverse_std, build("pd_op.full", [0], 0, uint8)


@_avoids("cannot both add axes and keep sizes in an expand", "expand", until=(3, 0))
def _(definition: Definition, build: Build, op: OpView, x: Operand) -> object:
    sizes = known(op.expand_shapes_tensor or op.shape if op.Shape is None else op.Shape)
    if not x.ndim < len(sizes) <= 6 or all(size is not None and size > 0 for size in sizes):
        return None
    added = list(range(len(sizes) - x.ndim))
    return _on(definition, build, op, in_pir_terms(build)("pd_op.unsqueeze", x, added))


@prior_box_op.legacy.warns(ClientFault("Paddle's predictor cannot run it in float64"))
def _(op: OpView) -> str | None:
    return WITHOUT_ONEDNN if op.Input.dtype is float64 else None
