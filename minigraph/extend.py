"""Defining ops and porting them, from any package. See docs/porting.md."""

from minigraph.core.dtypes import ALL as ALL_DTYPES
from minigraph.core.dtypes import FLOATS, INEXACT, INTEGERS, DType
from minigraph.core.types import TensorType
from minigraph.ir.legacy import LegacyOp
from minigraph.ir.pir import PirOp
from minigraph.kernels.inference import broadcasting, like_first
from minigraph.kernels.precision import narrow, scalar, widen
from minigraph.ops.toolkit import (
    BugfixWithBehaviorChanged,
    IntArray,
    Ints,
    Link,
    ModifyAttr,
    NewAttr,
    NewInput,
    NewOutput,
    Numbers,
    OnnxBuilder,
    Scalar,
    api,
    correspond,
    emit,
    legacy_op,
    pir_op,
    to_legacy,
    to_onnx,
    to_pir,
)
from minigraph.ops.toolkit import Symbol as Tensor
from minigraph.ops.toolkit import Symbols as Tensors
from minigraph.tracing import Array, Arrays, Backend, Shaped, kernel

__all__ = [
    "ALL_DTYPES",
    "FLOATS",
    "INEXACT",
    "INTEGERS",
    "Array",
    "Arrays",
    "Backend",
    "BugfixWithBehaviorChanged",
    "DType",
    "IntArray",
    "Ints",
    "LegacyOp",
    "Link",
    "ModifyAttr",
    "NewAttr",
    "NewInput",
    "NewOutput",
    "Numbers",
    "OnnxBuilder",
    "PirOp",
    "Scalar",
    "Shaped",
    "Tensor",
    "TensorType",
    "Tensors",
    "api",
    "broadcasting",
    "correspond",
    "emit",
    "kernel",
    "legacy_op",
    "like_first",
    "narrow",
    "pir_op",
    "scalar",
    "to_legacy",
    "to_onnx",
    "to_pir",
    "widen",
]
