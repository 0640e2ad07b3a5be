"""Imitations of the clients' libraries, with only the calls that our jobs make."""

from pathlib import Path

_SHARED = """
import os
from contextlib import nullcontext
from pathlib import Path
from types import SimpleNamespace as Object

import numpy as np

def answer(graph, feed, onednn=False):
    assert Path(graph).read_bytes()
    {answer}
"""

_PADDLE = """
def graph_at(prefix):
    return next(p for p in Path(prefix).parent.iterdir() if p.suffix in (".json", ".pdmodel"))

def load(prefix, executor):
    return graph_at(prefix), ["x"], None

class Layer:
    def __init__(self, prefix): self.graph = graph_at(prefix)
    def eval(self): pass
    def __call__(self, x): return [Object(numpy=y.copy) for y in answer(self.graph, {"x": x})]

class Config:
    def __init__(self, graph, weights): self.graph, self.onednn = graph, True
    def disable_mkldnn(self): self.onednn = False

class Predictor:
    def __init__(self, config): self.config, self.feed = config, {}
    def get_input_handle(self, name):
        return Object(copy_from_cpu=lambda x: self.feed.update({name: x}))
    def run(self): self.outputs = answer(self.config.graph, self.feed, self.config.onednn)
    def get_output_names(self): return range(len(self.outputs))
    def get_output_handle(self, name): return Object(copy_to_cpu=self.outputs[name].copy)

enable_static = disable_static = CPUPlace = lambda *_: None
to_tensor, pir_utils, jit = np.array, Object(), Object(load=Layer)
static = Object(
    Scope=dict,
    scope_guard=nullcontext,
    Executor=lambda place: Object(run=lambda graph, feed, *_, **__: answer(graph, feed)),
    load_inference_model=load,
)
"""

_OPENVINO = """
class Core:
    def compile_model(self, graph, device, settings):
        return lambda feed: dict(enumerate(answer(graph, feed)))
"""

_LITE = """
class CxxConfig:
    def set_model_file(self, graph): self.graph = graph
    def set_param_file(self, weights): pass
    def set_valid_places(self, places): pass

class Predictor:
    def __init__(self, config): self.graph, self.feed = config.graph, {}
    def get_input_by_name(self, name):
        return Object(from_numpy=lambda x: self.feed.update({name: x}))
    def run(self): self.outputs = answer(self.graph, self.feed)
    def get_output_names(self): return self.outputs
    def get_output(self, index): return Object(numpy=self.outputs[index].copy)

TargetType, PrecisionType, Place = Object(X86=0, Host=1), Object(FP32=0, INT64=1), slice
"""

_ONNXRUNTIME = """
def InferenceSession(exported, providers):
    return Object(run=lambda names, feed: answer(exported, feed))
"""

_SOURCES = {
    "paddle": _PADDLE,
    "openvino": _OPENVINO,
    "paddlelite": _LITE,
    "paddle2onnx": "def export(graph, weights): return graph",
    "onnxruntime": _ONNXRUNTIME,
}
_SUBMODULES = {
    "paddle": ("inference", "from paddle import Config, Predictor as create_predictor"),
    "paddlelite": ("lite", "from paddlelite import *; create_paddle_predictor = Predictor"),
}


def imitate(folder, answer, **versions):
    """Writes each library. `answer` is a line of Python that returns the outputs for `feed`."""
    for library, version in versions.items():
        package = Path(folder, library)
        package.mkdir(parents=True)
        source = f"{_SHARED.format(answer=answer)}\n__version__ = {version!r}\n{_SOURCES[library]}"
        (package / "__init__.py").write_text(source)
        if library in _SUBMODULES:
            name, source = _SUBMODULES[library]
            (package / f"{name}.py").write_text(source)
    return Path(folder).resolve()
