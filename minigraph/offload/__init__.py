"""Running parts of a program in an inference engine, by way of ONNX. See docs/engines.md."""

from minigraph.kernels.engines import Compiled, Engine, ShapeRange
from minigraph.offload.engine_ops import run_onnx
from minigraph.offload.manager import Offloaded, apply, export
from minigraph.offload.onnx_runtime import OnnxRuntime

__all__ = [
    "Compiled",
    "Engine",
    "Offloaded",
    "OnnxRuntime",
    "ShapeRange",
    "apply",
    "export",
    "run_onnx",
]
