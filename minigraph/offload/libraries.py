"""onnx and onnxruntime, which are optional and slow to import."""

import importlib
from types import ModuleType

from minigraph.core.errors import MissingExtra


def library(name: str) -> ModuleType:
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError as error:
        raise MissingExtra(
            f"this needs {name}, which is not installed ({error}); install minigraph's extra "
            "'onnx', as in: pip install '.[onnx]'"
        ) from None
