"""Everything that an op's module needs from the layers below."""

from minigraph.core.dtypes import COMPLEXES, DType
from minigraph.core.errors import unsupported
from minigraph.ir.common import kinds
from minigraph.ir.common.definition import Build, OpView
from minigraph.ir.common.kinds import IntArray, Numbers, Predicate, Scalar, Symbols
from minigraph.ir.common.operand import Operand
from minigraph.ir.common.storage import Change, survives_narrowing
from minigraph.ir.common.transaction import api
from minigraph.ir.context import emit, named
from minigraph.ir.correspondence import Link, alternatives, correspond
from minigraph.ir.legacy import LegacyOp, legacy_op
from minigraph.ir.legacy.versions import (
    BugfixWithBehaviorChanged,
    ModifyAttr,
    NewAttr,
    NewInput,
    NewOutput,
)
from minigraph.ir.onnx_rules import (
    ONNX_DTYPES,
    ONNX_FLOATS,
    ONNX_NUMBERS,
    OnnxBuilder,
    same_in_onnx,
    to_onnx,
)
from minigraph.ir.pir import PirOp, pir_op
from minigraph.ir.rules import to_legacy, to_pir
from minigraph.kernels.philox import Stream
from minigraph.tracing import Ints, Symbol

__all__ = [
    "ONNX_DTYPES",
    "ONNX_FLOATS",
    "ONNX_NUMBERS",
    "BugfixWithBehaviorChanged",
    "Build",
    "Change",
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
    "OpView",
    "Operand",
    "PirOp",
    "Predicate",
    "Scalar",
    "Stream",
    "Symbol",
    "Symbols",
    "alternatives",
    "api",
    "correspond",
    "emit",
    "legacy_op",
    "named",
    "pir_op",
    "require_one_shape",
    "require_real",
    "require_tensor",
    "same_in_onnx",
    "survives_narrowing",
    "to_legacy",
    "to_onnx",
    "to_pir",
]


def require_real(**scalars: Scalar) -> None:
    """For an op whose `Scalar` arguments, be they numbers or tensors, cannot be complex."""
    for name, value in scalars.items():
        if isinstance(value, complex) or (isinstance(value, Symbol) and value.dtype in COMPLEXES):
            raise TypeError(f"{name} must be a real number, but is complex")


def require_one_shape(shape: object, next_argument: object) -> None:
    """Or the 3 of `ones(2, 3)` would be taken for a dtype's number."""
    if type(shape) is int and type(next_argument) is int:
        raise unsupported("a shape as separate arguments", "put the sizes in a list")


def require_tensor(x: object, what: str = "x") -> Operand:
    """For an API function that must look at its argument before it emits anything."""
    operand: Operand = kinds.accept(what, kinds.tensor, x)
    return operand
