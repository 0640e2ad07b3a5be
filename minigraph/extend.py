"""Defining ops and porting them, from any package. See docs/porting.md."""

from minigraph.core.dtypes import ALL as ALL_DTYPES
from minigraph.core.dtypes import FLOATS, INEXACT, INTEGERS, DType
from minigraph.core.types import TensorType
from minigraph.ir.common.definition import ReplacedOpWarning
from minigraph.ir.common.history import (
    BugfixWithBehaviorChanged,
    Changed,
    Departure,
    Fault,
    ModifyAttr,
    NewAttr,
    NewInput,
    NewOutput,
    Symptom,
)
from minigraph.ir.common.kinds import IntArray, Numbers, Scalar
from minigraph.ir.common.kinds import Symbols as Tensors
from minigraph.ir.common.storage import Mark, Wide
from minigraph.ir.common.transaction import api
from minigraph.ir.context import emit
from minigraph.ir.correspondence import Link, correspond
from minigraph.ir.declaration import LegacyForm, Spelled, op
from minigraph.ir.legacy import LegacyOp, legacy_op
from minigraph.ir.onnx_rules import OnnxBuilder, to_onnx
from minigraph.ir.pir import PirOp, pir_op
from minigraph.ir.rules import to_legacy, to_pir
from minigraph.kernels.inference import broadcasting, like_first
from minigraph.kernels.precision import narrow, scalar, widen
from minigraph.tracing import Array, Arrays, Backend, Ints, Shaped, kernel
from minigraph.tracing import Symbol as Tensor

__all__ = [
    "ALL_DTYPES",
    "FLOATS",
    "INEXACT",
    "INTEGERS",
    "Array",
    "Arrays",
    "Backend",
    "BugfixWithBehaviorChanged",
    "Changed",
    "DType",
    "Departure",
    "Fault",
    "IntArray",
    "Ints",
    "LegacyForm",
    "LegacyOp",
    "Link",
    "Mark",
    "ModifyAttr",
    "NewAttr",
    "NewInput",
    "NewOutput",
    "Numbers",
    "OnnxBuilder",
    "PirOp",
    "ReplacedOpWarning",
    "Scalar",
    "Shaped",
    "Spelled",
    "Symptom",
    "Tensor",
    "TensorType",
    "Tensors",
    "Wide",
    "api",
    "broadcasting",
    "correspond",
    "emit",
    "kernel",
    "legacy_op",
    "like_first",
    "narrow",
    "op",
    "pir_op",
    "scalar",
    "to_legacy",
    "to_onnx",
    "to_pir",
    "widen",
]
