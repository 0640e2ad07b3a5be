"""PaddlePaddle's static graphs, in its legacy IR and in PIR: `import minigraph as paddle`.

PYTEST_DONT_REWRITE, or pytest would warn a program that imports this before it calls `pytest.main`.
"""

from minigraph.core.dtypes import DType as dtype
from minigraph.core.dtypes import (
    bfloat16,
    complex64,
    complex128,
    float16,
    float32,
    float64,
    get_default_dtype,
    int8,
    int16,
    int32,
    int64,
    set_default_dtype,
    uint8,
)
from minigraph.core.dtypes import bool_ as bool
from minigraph.core.places import CPUPlace, CUDAPlace
from minigraph.core.seeding import seed
from minigraph.core.version import VERSION as __version__
from minigraph.framework import (
    disable_static,
    enable_static,
    in_dynamic_mode,
    is_compiled_with_cuda,
)
from minigraph.ir.exports import publish as _publish
from minigraph.static.inputs import ParamAttr, create_parameter

__all__ = [
    "CPUPlace",
    "CUDAPlace",
    "ParamAttr",
    "_C_ops",
    "__version__",
    "base",
    "bfloat16",
    "bool",
    "complex64",
    "complex128",
    "create_parameter",
    "disable_static",
    "dtype",
    "enable_static",
    "extend",
    "float16",
    "float32",
    "float64",
    "framework",
    "geometric",
    "get_default_dtype",
    "in_dynamic_mode",
    "int8",
    "int16",
    "int32",
    "int64",
    "is_compiled_with_cuda",
    "linalg",
    "nn",
    "offload",
    "optimizer",
    "passes",
    "pir",
    "pir_utils",
    "seed",
    "set_default_dtype",
    "static",
    "tensor",
    "text",
    "uint8",
    "utils",
    "vision",
]
_publish("paddle", __name__)
