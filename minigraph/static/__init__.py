"""Building and running static graphs."""

from minigraph.ir.context import default_main_program, default_startup_program, program_guard
from minigraph.ir.exports import publish
from minigraph.ir.legacy import Variable
from minigraph.runtime.scope import Scope, global_scope, scope_guard
from minigraph.static.backward import append_backward, gradients
from minigraph.static.executor import Executor
from minigraph.static.inputs import create_global_var, create_parameter, data
from minigraph.static.io import load_inference_model, save_inference_model
from minigraph.static.program import Program

__all__ = [
    "Executor",
    "Program",
    "Scope",
    "Variable",
    "append_backward",
    "create_global_var",
    "create_parameter",
    "data",
    "default_main_program",
    "default_startup_program",
    "global_scope",
    "gradients",
    "load_inference_model",
    "nn",
    "program_guard",
    "save_inference_model",
    "scope_guard",
]
publish("static", __name__)
