"""A peer's jobs: finding the networks in a file, and exporting one."""

import importlib
import importlib.util
import sys
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

SIZES = (2, 3)


def _networks(file: Path) -> dict[str, Any]:
    spec = importlib.util.spec_from_file_location(f"zoo_{file.stem}", file)
    assert spec and spec.loader
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return {n: each for n, each in vars(module).items() if n[0] != "_" and hasattr(each, "feed")}


def names_in(file: Path) -> list[str]:
    return list(_networks(file))


def export(file: Path, name: str, prefix: Path) -> list[dict[str, NDArray[np.generic]]]:
    """Gives a feed of each size."""
    paddle = importlib.import_module("paddle")
    paddle.disable_static()
    paddle.seed(0)
    net = _networks(file)[name]()
    for weight in net.parameters():
        if weight.ndim == 1:  # biases start as 0 and gains as 1, which would hide a lost one
            weight.set_value(weight + paddle.rand(weight.shape) / 2)
    net.eval()
    first, second = ({slot: x.numpy() for slot, x in net.feed(n).items()} for n in SIZES)
    specs = []
    for slot, x in first.items():
        shape = [a if a == b else None for a, b in zip(x.shape, second[slot].shape, strict=True)]
        specs.append(paddle.static.InputSpec(shape, x.dtype.name, slot))
    paddle.jit.save(net, str(prefix), specs)
    return [first, second]
