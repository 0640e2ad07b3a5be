"""What Paddle keeps under `pir.core` and `autograd.ir_backward`."""

from minigraph import static
from minigraph.core import dtypes
from minigraph.core.errors import require_default
from minigraph.ir.common.operand import Operand
from minigraph.ir.pir import Value
from minigraph.static import default_main_program, default_startup_program
from minigraph.testing.as_paddle.build import DataType
from minigraph.testing.as_paddle.framework import convert_np_dtype_to_dtype_, program_guard

__all__ = [
    "DataType",
    "OpResult",
    "convert_np_dtype_to_dtype_",
    "datatype_to_vartype",
    "default_main_program",
    "default_startup_program",
    "grad",
    "program_guard",
    "vartype_to_datatype",
]

OpResult = Value
vartype_to_datatype = datatype_to_vartype = {dtype: dtype for dtype in dtypes.ALL}
"""Both IRs have the same dtypes here."""


def grad(
    outputs: object,
    inputs: object,
    grad_outputs: object = None,
    retain_graph: bool | None = None,
    create_graph: bool = False,
    only_inputs: bool = True,
    allow_unused: bool = False,
    no_grad_vars: object = None,
) -> list[Operand | None]:
    require_default("create_graph", create_graph, False)
    return static.gradients(outputs, inputs, grad_outputs, no_grad_vars)
