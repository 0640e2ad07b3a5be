"""Ops on ids: embedding, its older form lookup_table, and one_hot."""

from typing import Annotated

import numpy as np

from minigraph.core import dtypes
from minigraph.core.errors import require_default, unsupported
from minigraph.core.types import OPEN
from minigraph.ir.common import kinds
from minigraph.ir.common.building import Build
from minigraph.ir.common.history import (
    BugfixWithBehaviorChanged,
    Changed,
    Checkpoint,
    Departure,
    Fault,
    NewAttr,
    Symptom,
)
from minigraph.ir.common.kinds import Scalar
from minigraph.ir.common.operand import Operand
from minigraph.ir.common.storage import Wide
from minigraph.ir.context import emit
from minigraph.ir.declaration import LegacyForm, Spelled, op
from minigraph.ir.exports import export
from minigraph.ir.fields import Legacy, Pir
from minigraph.ir.legacy import legacy_op
from minigraph.ir.onnx_rules import OnnxBuilder, Wire, to_onnx
from minigraph.ir.rules import to_pir
from minigraph.kernels.manipulation import lookup, slicing
from minigraph.kernels.manipulation.lookup import NO_PADDING
from minigraph.ops.arguments import require_tensor
from minigraph.ops.manipulation.integers import FAR, integer
from minigraph.ops.manipulation.views import squeeze_op
from minigraph.tracing import Symbol

# How training stores the gradient, and how a parameter server would hold the table.
_TRAINING = dict.fromkeys(
    [
        "is_sparse",
        "grad_inplace",
        "is_test",
        "is_distributed",
        "remote_prefetch",
        "epmap",
        "entry",
        "entry_config",
        "table_class",
        "table_names",
        "height_sections",
        "trainer_id",
        "slot",
    ]
)
_Row = Annotated[int, Wide()]


@op(
    "embedding",
    legacy=LegacyForm(
        "lookup_table_v2", order="W Ids", api_order="Ids W padding_idx", ignores=_TRAINING
    ),
    api_order="x weight padding_idx sparse",
    ignores=_TRAINING | {"sparse": False},
    x="Ids",
    weight="W",
)
def embedding_op(x: Symbol, weight: Symbol, *, padding_idx: _Row = NO_PADDING) -> Symbol:
    return lookup.embedding(weight, x, padding_idx)


@embedding_op.grad("weight")
def embedding_grad_op(x: Symbol, weight: Symbol, out_grad: Symbol, padding_idx: int) -> Symbol:
    return lookup.embedding_grad(weight, x, out_grad, padding_idx)


_GRADIENT_DEPARTURES = (
    Departure(
        "An embedding's gradient is dense, so it can be fetched, whatever `is_sparse` says",
        "grad(legacy_op('lookup_table_v2', W=float32([[1], [2]]), Ids=int64([1]), is_sparse=True))",
        paddle2="ValueError",
        paddle3="ValueError",
        minigraph="float32 2x1 [0, 1]",
        shows=(
            Symptom(
                "refuses",
                lambda op: op.arguments.get("is_sparse"),
                kind="gradient",
                routes="legacy pir_translated",
                says="(?i)SelectedRows",
            ),
        ),
    ),
    Departure(
        "An embedding's 16-bit gradient adds a repeated id's rows in float32",
        "grad(F.embedding(int64([0, 0, 0]), float16([[1]])), [[4096], [1], [-4096]])",
        paddle2="float16 1x1 [0]",
        paddle3="float16 1x1 [0]",
        minigraph="float16 1x1 [1]",
        shows=(
            Symptom(
                "differs",
                lambda op: (
                    op.W.dtype.name in ("float16", "bfloat16")
                    and (np.unique(op.Ids, return_counts=True)[1] > 2).any()
                ),
                kind="gradient",
            ),
        ),
    ),
)
embedding_op.record(
    Checkpoint("the ids may be int32", BugfixWithBehaviorChanged()), *_GRADIENT_DEPARTURES
)


@export("nn.functional")
def embedding(
    x: Operand,
    weight: Operand,
    padding_idx: int | None = None,
    max_norm: float | None = None,
    norm_type: float = 2.0,
    sparse: bool = False,
    scale_grad_by_freq: bool = False,
    name: str | None = None,
) -> Operand:
    """The row of `weight` for each id, and zeros for `padding_idx`. The gradient is dense."""
    require_default("max_norm", max_norm, None)
    require_default("norm_type", norm_type, 2.0)
    require_default("scale_grad_by_freq", scale_grad_by_freq, False)
    padding = NO_PADDING if padding_idx is None else _row(weight, padding_idx)
    return emit(embedding_op, x, weight, padding, name=name)


def _row(weight: Operand, padding_idx: object) -> int:
    index = kinds.accept("padding_idx", kinds.integer, padding_idx)
    height: int = next(iter(require_tensor(weight, "weight").shape), OPEN)
    if height == OPEN and index >= 0:
        return index
    if not -height <= index < height:
        raise ValueError(f"padding_idx {index} is no row of the shape {list(weight.shape)}")
    return index % height


@legacy_op("lookup_table", api_order="Ids W padding_idx", retired=True, ignores=_TRAINING)
def legacy_lookup_table(W: Symbol, Ids: Symbol, *, padding_idx: _Row = NO_PADDING) -> Symbol:
    """Its ids end in a dimension of size 1, which the result lacks."""
    if Ids.shape[-1:] not in ((1,), (OPEN,)):
        raise ValueError(f"Ids must end in a dimension of size 1, but is {Ids.type}")
    last = (Ids.ndim - 1,)
    return lookup.embedding(
        W, slicing.sliced(Ids, last, (0,), (FAR,), (1,), last, False), padding_idx
    )


@legacy_lookup_table.gradient_op("W")
def legacy_lookup_table_grad(
    W: Symbol, Ids: Symbol, Out_GRAD: Symbol, *, padding_idx: int = NO_PADDING
) -> Symbol:
    return lookup.embedding_grad(W, Ids, Out_GRAD, padding_idx)


legacy_lookup_table.record(
    Checkpoint("for parameter servers", NewAttr("entry_config", "")),
    *_GRADIENT_DEPARTURES,
    Changed(
        (3, 0),
        "`lookup_table` takes int32 ids",
        "legacy_op('shape', Input=legacy_op('lookup_table', W=float32([[1]]), Ids=int32([[0]])))",
        before="ValueError",
        after="int32 [1, 1]",
        shows=(Symptom("refuses", lambda op: op.Ids.dtype == "int32", says=r"retrieve \(int64\)"),),
    ),
    Departure(
        "The last size of `lookup_table`'s ids may be open",
        "legacy_op('lookup_table', W=float32([[1], [2]]), Ids=int64([[1]], is_open=True))",
        paddle2="ValueError",
        paddle3="ValueError",
        minigraph="float32 1x1 [2]",
        shows=(Symptom("refuses", lambda op: op.has_open_sizes, says="last dimensions = -1"),),
    ),
    Fault(
        "The translator refuses a `lookup_table` whose ids are 1-D",
        "legacy_op('lookup_table', W=float32([[1], [2]]), Ids=int64([1]))",
        paddle2="float32 [2]",
        paddle3="ValueError",
        minigraph="float32 [2]",
        shows=(
            Symptom(
                "refuses", lambda op: op.Ids.ndim == 1, routes="pir_translated", says="Each axis"
            ),
        ),
    ),
    Fault(
        "The translator refuses the gradient of `lookup_table`",
        "grad(legacy_op('lookup_table', W=float32([[1], [2]]), Ids=int64([[1]])))",
        paddle2="float32 2x1 [0, 1]",
        paddle3="ValueError",
        minigraph="float32 2x1 [0, 1]",
        shows=(
            Symptom(
                "refuses", kind="gradient", routes="pir_translated", says="lookup_table_grad arg"
            ),
        ),
    ),
)


@to_pir(legacy_lookup_table, embedding_op)
def _(build: Build, op: Legacy.lookup_table) -> Operand:
    return build(embedding_op, build(squeeze_op, op.Ids, -1), op.W, op.padding_idx)


@to_pir(legacy_lookup_table_grad)
def _(build: Build, op: Legacy.lookup_table_grad) -> Operand:
    return build(embedding_grad_op, op.Ids, op.W, op.Out_GRAD, op.padding_idx)


@op(
    "one_hot",
    legacy=LegacyForm(
        "one_hot_v2", fixes={"dtype": dtypes.float32.code, "allow_out_of_range": False}
    ),
    dtypes=lookup.one_hot.dtypes,
    differentiable=False,
    num_classes=Spelled("depth_tensor|depth", -1),
)
def one_hot_op(x: Symbol, num_classes: Scalar) -> Symbol:
    return lookup.one_hot(x, integer("num_classes", num_classes))


@to_onnx(one_hot_op, dtypes.INDICES)
def _(onnx: OnnxBuilder, op: Pir.one_hot) -> Wire:
    """ONNX's own op takes no 0-D tensor."""
    zero, one = (onnx.constant(n, dtypes.int64) for n in (0, 1))
    every = onnx("Range", zero, onnx.scalar(op.num_classes, dtypes.int64), one)
    column = onnx("Unsqueeze", onnx.cast(op.x, dtypes.int64), [-1])
    return onnx.cast(onnx("Equal", column, every), dtypes.float32)


one_hot_op.record(
    Fault(
        "The translator rounds the depth of `one_hot_v2` to a float32",
        "legacy_op('one_hot_v2', X=int64([]), depth=2**24 + 1)",
        paddle2="float32 0x16777217 []",
        paddle3="float32 0x16777216 []",
        minigraph="float32 0x16777217 []",
        shows=(
            Symptom(
                "differs",
                lambda op: op.depth_tensor is None and int(np.float32(op.depth)) != op.depth,
                routes="pir_translated",
            ),
        ),
    )
)


@export("nn.functional")
def one_hot(x: Operand, num_classes: int | Operand = -1, name: str | None = None) -> Operand:
    """A float32 row of `num_classes` for each id, with 1 at that id and 0 elsewhere."""
    classes = integer("num_classes", num_classes)
    if isinstance(classes, int) and classes == -1:
        raise unsupported("num_classes=-1", "give a number or a tensor")
    return emit(one_hot_op, x, classes, name=name)


@to_onnx(embedding_op, dtypes.INDICES)
def _(onnx: OnnxBuilder, op: Pir.embedding) -> Wire:
    if op.padding_idx == NO_PADDING:
        return onnx("Gather", op.weight, op.x)
    ids = onnx.cast(op.x, dtypes.int64)
    is_padding = onnx("Equal", ids, onnx.constant(op.padding_idx, dtypes.int64))
    rows = onnx("Where", is_padding, onnx.constant(0, dtypes.int64), ids)  # it need not be a row
    zero, found = onnx.constant(0, op.weight.dtype), onnx("Gather", op.weight, rows)
    return onnx("Where", onnx("Unsqueeze", is_padding, [-1]), zero, found)
