"""The older spellings that Paddle's own tests use."""

from minigraph.base import core
from minigraph.core.places import CPUPlace, CUDAPlace
from minigraph.framework import is_compiled_with_cuda
from minigraph.static import (
    Executor,
    Program,
    Scope,
    append_backward,
    default_main_program,
    default_startup_program,
    global_scope,
    gradients,
    program_guard,
    scope_guard,
)
from minigraph.static.inputs import ParamAttr
from minigraph.utils import unique_name

__all__ = [
    "CPUPlace",
    "CUDAPlace",
    "Executor",
    "ParamAttr",
    "Program",
    "Scope",
    "append_backward",
    "core",
    "default_main_program",
    "default_startup_program",
    "global_scope",
    "gradients",
    "is_compiled_with_cuda",
    "program_guard",
    "scope_guard",
    "unique_name",
]
