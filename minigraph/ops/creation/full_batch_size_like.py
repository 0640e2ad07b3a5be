"""fill_constant_batch_size_like, with which old models make a state for each sample of a batch."""

from typing import Annotated

import numpy as np

from minigraph.core import dtypes
from minigraph.core.dtypes import DType
from minigraph.ir.common.building import Build
from minigraph.ir.common.history import Fault, Symptom
from minigraph.ir.common.operand import Operand
from minigraph.ir.common.storage import ANY_DEVICE, PLACE, Wide
from minigraph.ir.correspondence import Link, correspond
from minigraph.ir.fields import Legacy, Pir
from minigraph.ir.legacy import legacy_op
from minigraph.ir.onnx_rules import ONNX_DTYPES, OnnxBuilder, Wire, to_onnx
from minigraph.ir.pir import pir_op
from minigraph.kernels.creation import batch_fill
from minigraph.ops.creation.full import (
    ANY_NUMBER_AS_A_BOOL,
    IGNORED_TEXT,
    INT64_THROUGH_A_FLOAT,
    parse_number,
)
from minigraph.tracing import Ints, Symbol


@legacy_op(
    "fill_constant_batch_size_like",
    differentiable=False,
    api_order="Input shape str_value|value dtype input_dim_idx output_dim_idx",
    ignores=ANY_DEVICE,
)
def legacy_fill_constant_batch_size_like(
    Input: Symbol,
    *,
    shape: Ints,
    input_dim_idx: int = 0,
    output_dim_idx: int = 0,
    dtype: DType = dtypes.float32,
    value: float = 0.0,
    str_value: str = "",
) -> Symbol:
    fill = parse_number(str_value) if str_value else value
    return batch_fill.full_batch_size_like(Input, shape, input_dim_idx, output_dim_idx, fill, dtype)


@legacy_fill_constant_batch_size_like.saved_as
def _(build: Build, op: Legacy.fill_constant_batch_size_like) -> Operand | None:
    """A file's `value` is a float32, so any other number goes into `str_value`."""
    with np.errstate(over="ignore"):
        single = float(np.float32(op.value))
    if op.str_value or single == op.value:
        return None
    exact = {"value": single, "str_value": repr(op.value)}
    return build(legacy_fill_constant_batch_size_like, **vars(op) | exact)


@pir_op(
    "pd_op.full_batch_size_like",
    differentiable=False,
    api_order="input shape dtype value input_dim_idx output_dim_idx place",
    ignores=PLACE,
)
def pir_full_batch_size_like(
    input: Symbol,
    *,
    shape: Ints,
    dtype: DType,
    value: Annotated[float, Wide()],
    input_dim_idx: int,
    output_dim_idx: int,
) -> Symbol:
    return batch_fill.full_batch_size_like(
        input, shape, input_dim_idx, output_dim_idx, value, dtype
    )


correspond(
    legacy_fill_constant_batch_size_like,
    pir_full_batch_size_like,
    input="Input",
    value=Link(
        ("value", "str_value"),
        read=lambda op: parse_number(op.str_value) if op.str_value else op.value,
        write=lambda build, value: {"value": value},
    ),
    **{name: name for name in ("shape", "dtype", "input_dim_idx", "output_dim_idx")},
)


@to_onnx(pir_full_batch_size_like, ONNX_DTYPES)
def _(onnx: OnnxBuilder, op: Pir.full_batch_size_like) -> Wire:
    source, target = op.input_dim_idx, op.output_dim_idx
    batch = onnx("Shape", op.input, start=source, end=source + 1)
    sizes = onnx("Concat", op.shape[:target], batch, op.shape[target + 1 :], axis=0)
    return onnx("Expand", onnx.scalar(op.value, op.dtype), sizes)


legacy_fill_constant_batch_size_like.record(
    INT64_THROUGH_A_FLOAT,
    IGNORED_TEXT,
    ANY_NUMBER_AS_A_BOOL,
    Fault(
        "For an empty input, `full_batch_size_like` has that input's shape",
        "legacy_op('fill_constant_batch_size_like', Input=float32(np.ones((0, 2))), shape=[1, 3])",
        paddle2="float32 0x3 []",
        paddle3="float32 0x2 []",
        minigraph="float32 0x3 []",
        shows=(Symptom("differs", lambda op: not op.Input.size, since=(3, 0)),),
    ),
)
