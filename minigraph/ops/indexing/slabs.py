"""index_select, index_add and scatter, whose index lists whole slices of one axis."""

from minigraph.core import dtypes
from minigraph.core.errors import require_default
from minigraph.core.types import OPEN
from minigraph.ir.common.building import Build
from minigraph.ir.common.history import CaseView, Changed, Departure, Fault, Symptom
from minigraph.ir.common.operand import Operand
from minigraph.ir.context import emit
from minigraph.ir.declaration import op
from minigraph.ir.exports import export
from minigraph.ir.fields import Legacy, Pir
from minigraph.ir.onnx_rules import ONNX_DTYPES, OnnxBuilder, Wire, to_onnx
from minigraph.kernels.indexing import slabs
from minigraph.kernels.manipulation import lookup
from minigraph.ops.indexing.negative_indices import has_a_negative_index, without_negatives
from minigraph.ops.indexing.onnx_scatter import Scatter, scatter_rows
from minigraph.ops.manipulation.arithmetic import Arithmetic
from minigraph.ops.manipulation.integers import in_pir_terms
from minigraph.ops.provenance import may_be_empty
from minigraph.tracing import Symbol


@op("index_select", axis="dim")
def index_select_op(x: Symbol, index: Symbol, *, axis: int = 0) -> Symbol:
    if not index.ndim:
        raise ValueError("index must have an axis; gather takes a 0-D one")
    return lookup.gather(x, index, axis)


@index_select_op.grad("x")
def _(x: Symbol, index: Symbol, out_grad: Symbol, axis: int) -> Symbol:
    return lookup.gather_grad(x, index, out_grad, axis)


@export("paddle", method=True)
def index_select(
    x: Operand, index: Operand, axis: int = 0, name: str | None = None, *, out: None = None
) -> Operand:
    """The slices of `x` along `axis` that `index` lists."""
    require_default("out", out, None)
    return emit(index_select_op, x, index, axis, name=name)


@to_onnx(index_select_op, ONNX_DTYPES)
def _(onnx: OnnxBuilder, op: Pir.index_select) -> Wire:
    index = onnx("Reshape", op.index, [-1]) if op.index.ndim > 1 else op.index
    return onnx("Gather", op.x, index, axis=op.axis)


_SELECTS_FROM_THE_END = Changed(
    (3, 0),
    "`index_select` counts a negative position from the end",
    "paddle.index_select(float32([1, 2, 3]), int64([-1]))",
    before="ValueError",
    after="float32 [3]",
    shows=(Symptom("refuses", has_a_negative_index, says="expected >= 0"),),
)
_SELECTS_NOTHING = Changed(
    (3, 1),
    "`index_select` takes no indices",
    "paddle.index_select(float32([1, 2, 3]), int64([]))",
    before="ValueError",
    after="float32 []",
)
index_select_op.record(
    _SELECTS_FROM_THE_END,
    _SELECTS_NOTHING,
    Fault(
        "`index_select` has the wrong gradient for a lone negative index",
        "grad(paddle.index_select(float32([1, 2]), int64([-1])))",
        paddle2="ValueError",
        paddle3="float32 [1, 0]",
        minigraph="float32 [0, 1]",
        shows=(
            Symptom(
                "differs",
                lambda op: op.Index.size == 1 and has_a_negative_index(op),
                kind="gradient",
            ),
        ),
    ),
    Departure(
        "The width of a column of indices for `index_select` may be open until the run",
        "paddle.index_select(float32([1, 2]), int64([[1]], is_open=True))",
        paddle2="ValueError",
        paddle3="ValueError",
        minigraph="float32 [2]",
        shows=(Symptom("refuses", lambda op: op.has_open_sizes, says="must be 1-D tensor"),),
    ),
)


@index_select_op.written_as(_SELECTS_NOTHING)
def _(build: Build, op: Pir.index_select) -> Operand | None:
    return _as_a_gather(build, op.x, op.index, op.axis)


@index_select_op.legacy.written_as(_SELECTS_NOTHING)
def _(build: Build, op: Legacy.index_select) -> Operand | None:
    return _as_a_gather(build, op.X, op.Index, op.dim)


def _as_a_gather(build: Build, x: Operand, index: Operand, axis: int) -> Operand | None:
    if not may_be_empty(index):
        return None
    return in_pir_terms(build)("pd_op.gather", x, index, axis % x.ndim)


@index_select_op.legacy.written_as(_SELECTS_FROM_THE_END)
def _(build: Build, op: Legacy.index_select) -> Operand | None:
    index = without_negatives(build, op.Index, op.X, [op.dim])
    return None if index is None else build(index_select_op.legacy, op.X, index, op.dim)


@op("index_add")
def index_add_op(x: Symbol, index: Symbol, add_value: Symbol, *, axis: int = 0) -> Symbol:
    return slabs.index_add(x, index, add_value, axis)


@index_add_op.grad("x", "add_value")
def _(index: Symbol, add_value: Symbol, out_grad: Symbol, axis: int) -> tuple[Symbol, ...]:
    return out_grad, slabs.addends_grad(add_value, index, out_grad, axis)


@export("paddle", method=True)
def index_add(
    x: Operand,
    index: Operand,
    axis: int,
    value: Operand,
    alpha: float = 1,
    name: str | None = None,
    *,
    out: None = None,
) -> Operand:
    """`x`, with `alpha` times each slice of `value` added to the slice that `index` names."""
    require_default("out", out, None)
    return emit(index_add_op, x, index, value if alpha == 1 else value * alpha, axis, name=name)


@to_onnx(index_add_op, ONNX_DTYPES)
def _(onnx: OnnxBuilder, op: Pir.index_add) -> Wire:
    later = op.x.ndim - 1 - op.axis % op.x.ndim
    index = onnx("Reshape", op.index, [-1, *[1] * later])
    scatter = Scatter(onnx, op.x.dtype, onnx("Expand", index, onnx("Shape", op.add_value)), op.axis)
    return scatter(op.x, op.add_value, "add")


_ADDS_FROM_THE_END = Changed(
    (3, 0),
    "`index_add` counts a negative position from the end",
    "paddle.index_add(float32([1, 2]), int64([-1]), 0, float32([5]))",
    before="ValueError",
    after="float32 [1, 7]",
    shows=(Symptom("refuses", has_a_negative_index, says="expected >= 0"),),
)
index_add_op.record(
    _ADDS_FROM_THE_END,
    Changed(
        (3, 3),
        "`index_add` takes a factor, `alpha`",
        "paddle.index_add(float32([1, 2]), int64([1]), 0, float32([5]), alpha=2)",
        before="TypeError",
        after="float32 [1, 12]",
    ),
)


@index_add_op.legacy.written_as(_ADDS_FROM_THE_END)
def _(build: Build, op: Legacy.index_add) -> Operand | None:
    index = without_negatives(build, op.Index, op.X, [op.axis])
    return None if index is None else build(index_add_op.legacy, **vars(op) | {"Index": index})


@op("scatter", index="Ids")
def scatter_op(x: Symbol, index: Symbol, updates: Symbol, *, overwrite: bool = True) -> Symbol:
    return slabs.scatter(x, index, updates, overwrite)


@scatter_op.grad("x", "updates")
def _(index: Symbol, updates: Symbol, out_grad: Symbol, overwrite: bool) -> tuple[Symbol, ...]:
    return slabs.scatter_grad(out_grad, index, updates, overwrite)


@export("paddle", method=True)
def scatter(
    x: Operand,
    index: Operand,
    updates: Operand,
    overwrite: bool = True,
    name: str | None = None,
    out: None = None,
) -> Operand:
    """`x`, with each row that `index` names replaced by its last update, or by their sum."""
    require_default("out", out, None)
    return emit(scatter_op, x, index, updates, overwrite, name=name)


@to_onnx(scatter_op, ONNX_DTYPES)
def _(onnx: OnnxBuilder, op: Pir.scatter) -> Wire:
    index, updates = onnx("Reshape", onnx.cast(op.index, dtypes.int64), [-1]), op.updates
    rows = onnx("Slice", updates, [0], onnx("Shape", index)) if op.index.ndim else updates
    reduce = "assign" if op.overwrite else "add"
    return scatter_rows(onnx, op.x.dtype, op.x, [index], rows, reduce, False)


def _has_spare_updates(op: CaseView) -> bool:
    return bool(op.Ids.ndim and len(op.Updates) > len(op.Ids))


def _overwrites_an_update(op: CaseView) -> bool:
    rows = [row % len(op.X) for row in op.Ids.flat]
    return bool(op.overwrite) and len(set(rows)) < len(rows)


_SCATTERS_FROM_THE_END = Changed(
    (3, 0),
    "`scatter` counts a negative position from the end",
    "paddle.scatter(float32([1, 2]), int64([-1]), float32([5]))",
    before="IndexError",
    after="float32 [1, 5]",
    shows=(Symptom("refuses", has_a_negative_index, says="index is out of bounds"),),
)
_SPARE_UPDATES = Changed(
    (3, 0),
    "`scatter` takes more updates than indices",
    "paddle.scatter(float32([1, 2]), int64([1]), float32([5, 6]))",
    before="ValueError",
    after="float32 [1, 5]",
    shows=(Symptom("refuses", _has_spare_updates, says="batch-size"),),
)
scatter_op.record(
    _SCATTERS_FROM_THE_END,
    _SPARE_UPDATES,
    Fault(
        "`scatter` gives a gradient to an overwritten update, and leaves a spare one's unset",
        "grad(paddle.scatter(float32([1, 2]), int64([1, 1]), float32([5, 6])))",
        paddle2="float32 [1, 0]; float32 [2, 2]",
        paddle3="float32 [1, 0]; float32 [2, 2]",
        minigraph="float32 [1, 0]; float32 [0, 2]",
        shows=(
            Symptom("differs", _overwrites_an_update, kind="gradient", results="Updates"),
            Symptom("differs", _has_spare_updates, kind="gradient", results="Updates"),
        ),
    ),
)


@scatter_op.legacy.written_as(_SCATTERS_FROM_THE_END)
def _(build: Build, op: Legacy.scatter) -> Operand | None:
    index = without_negatives(build, op.Ids, op.X, [0])
    return None if index is None else build(scatter_op.legacy, **vars(op) | {"Ids": index})


@scatter_op.legacy.written_as(_SPARE_UPDATES)
def _(build: Build, op: Legacy.scatter) -> Operand | None:
    if not op.Ids.ndim or op.Updates.shape[0] == op.Ids.shape[0] != OPEN:
        return None
    end = Arithmetic(build).size(op.Ids, 0)
    rows = in_pir_terms(build)("pd_op.slice", op.Updates, [0], [end], axes=[0])
    return build(scatter_op.legacy, **vars(op) | {"Updates": rows})
