"""Ops on ids: embedding, its older form lookup_table, and one_hot."""

from typing import Any

from minigraph.core import dtypes
from minigraph.core.errors import require_default, unsupported
from minigraph.core.types import OPEN
from minigraph.ir.common import kinds
from minigraph.kernels.manipulation import lookup, slicing
from minigraph.kernels.manipulation.lookup import NO_PADDING
from minigraph.ops.manipulation.integers import FAR, integer
from minigraph.ops.manipulation.views import pir_squeeze
from minigraph.ops.toolkit import (
    BugfixWithBehaviorChanged,
    Build,
    NewAttr,
    OnnxBuilder,
    Operand,
    OpView,
    Scalar,
    Symbol,
    api,
    correspond,
    emit,
    legacy_op,
    pir_op,
    require_tensor,
    to_onnx,
    to_pir,
)

# How training stores the gradient, and how a parameter server would hold the table.
_TRAINING = dict.fromkeys(
    [
        *("is_sparse", "grad_inplace", "is_test", "is_distributed", "remote_prefetch", "epmap"),
        *("entry", "entry_config", "table_class", "table_names", "height_sections"),
        *("trainer_id", "slot"),
    ]
)


@legacy_op("lookup_table_v2", api_order="Ids W padding_idx")
def legacy_embedding(W: Symbol, Ids: Symbol, *, padding_idx: int = NO_PADDING) -> Any:
    return lookup.embedding(W, Ids, padding_idx)


@legacy_embedding.gradient_op("W")
def _(W: Symbol, Ids: Symbol, Out_GRAD: Symbol, *, padding_idx: int = NO_PADDING) -> Any:
    return lookup.embedding_grad(W, Ids, Out_GRAD, padding_idx)


@pir_op("pd_op.embedding", api_order="x weight padding_idx sparse")
def pir_embedding(x: Symbol, weight: Symbol, *, padding_idx: int = NO_PADDING) -> Any:
    return lookup.embedding(weight, x, padding_idx)


@pir_embedding.gradient_op("weight")
def pir_embedding_grad(
    x: Symbol, weight: Symbol, out_grad: Symbol, *, padding_idx: int = NO_PADDING
) -> Any:
    return lookup.embedding_grad(weight, x, out_grad, padding_idx)


correspond(legacy_embedding, pir_embedding, x="Ids", weight="W", padding_idx="padding_idx")
legacy_embedding.stored(wide="padding_idx", ignored=_TRAINING)
legacy_embedding.checkpoint("the ids may be int32", BugfixWithBehaviorChanged())
pir_embedding.stored(wide="padding_idx", ignored={**_TRAINING, "sparse": False})


@api
def embedding(
    x: Operand,
    weight: Operand,
    padding_idx: int | None = None,
    max_norm: float | None = None,
    norm_type: float = 2.0,
    sparse: bool = False,
    scale_grad_by_freq: bool = False,
    name: str | None = None,
) -> Any:
    """The row of `weight` for each id, and zeros for `padding_idx`. The gradient is dense."""
    require_default("max_norm", max_norm, None)
    require_default("norm_type", norm_type, 2.0)
    require_default("scale_grad_by_freq", scale_grad_by_freq, False)
    padding = NO_PADDING if padding_idx is None else _row(weight, padding_idx)
    return emit(pir_embedding, x, weight, padding, name=name)


def _row(weight: Operand, padding_idx: object) -> int:
    index: int = kinds.accept("padding_idx", kinds.integer, padding_idx)
    height: int = next(iter(require_tensor(weight, "weight").shape), OPEN)
    if height == OPEN and index >= 0:
        return index
    if not -height <= index < height:
        raise ValueError(f"padding_idx {index} is no row of the shape {list(weight.shape)}")
    return index % height


@legacy_op("lookup_table", api_order="Ids W padding_idx", retired=True)
def legacy_lookup_table(W: Symbol, Ids: Symbol, *, padding_idx: int = NO_PADDING) -> Any:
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
) -> Any:
    return lookup.embedding_grad(W, Ids, Out_GRAD, padding_idx)


legacy_lookup_table.stored(wide="padding_idx", ignored=_TRAINING)
legacy_lookup_table.checkpoint("for parameter servers", NewAttr("entry_config", ""))


@to_pir(legacy_lookup_table)
def _(build: Build, op: OpView) -> Any:
    return build(pir_embedding, build(pir_squeeze, op.Ids, -1), op.W, op.padding_idx)


@to_pir(legacy_lookup_table_grad)
def _(build: Build, op: OpView) -> Any:
    return build(pir_embedding_grad, op.Ids, op.W, op.Out_GRAD, op.padding_idx)


@legacy_op("one_hot_v2", differentiable=False, api_order="X depth_tensor|depth")
def legacy_one_hot(X: Symbol, depth_tensor: Symbol | None = None, *, depth: int = -1) -> Any:
    return lookup.one_hot(X, integer("num_classes", depth_tensor or depth))


@pir_op("pd_op.one_hot", differentiable=False)
def pir_one_hot(x: Symbol, num_classes: Scalar) -> Any:
    return lookup.one_hot(x, integer("num_classes", num_classes))


correspond(legacy_one_hot, pir_one_hot, x="X", num_classes="depth_tensor|depth")
legacy_one_hot.stored(fixed={"dtype": dtypes.float32.code, "allow_out_of_range": False})


@api
def one_hot(x: Operand, num_classes: object = -1, name: str | None = None) -> Any:
    """A float32 row of `num_classes` for each id, with 1 at that id and 0 elsewhere."""
    classes = integer("num_classes", num_classes)
    if isinstance(classes, int) and classes == -1:
        raise unsupported("num_classes=-1", "give a number or a tensor")
    return emit(pir_one_hot, x, classes, name=name)


@to_onnx(pir_embedding, dtypes.INDICES)
def _(onnx: OnnxBuilder, op: OpView) -> Any:
    onnx.require(op.padding_idx == NO_PADDING, "it has a padding row")
    return onnx("Gather", op.weight, op.x)
