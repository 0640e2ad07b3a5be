"""The clients, and which releases of each read which format."""

import re
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import NamedTuple

from minigraph.models.clients import jobs
from minigraph.models.clients.jobs import Feed, Outputs

Job = Callable[[Path, Feed], Outputs | None]


class Workaround(NamedTuple):
    line: str
    job: Job
    """Runs the model with that line."""


class Client(NamedTuple):
    name: str
    library: str
    job: Job
    formats: Mapping[str, range]
    """For a graph's suffix, the library's major versions that read it."""
    workaround: Workaround | None = None

    def reads(self, suffix: str, version: str) -> bool:
        major = int(re.split(r"\D", version)[0] or 0)
        # A build from source calls itself 0.0.0, and is taken for the newest.
        return (_NEWEST if version == "0.0.0" else major) in self.formats.get(suffix, ())


_NEWEST = 9999


def _since(major: int) -> range:
    return range(major, _NEWEST + 1)


_IN_PADDLE = {".pdmodel": _since(2), ".json": _since(3)}

EXECUTOR = Client("Paddle's Executor", "paddle", jobs.in_executor, _IN_PADDLE)
PREDICTOR = Client(
    "Paddle's predictor",
    "paddle",
    jobs.in_predictor,
    _IN_PADDLE,
    Workaround("config.disable_mkldnn()", partial(jobs.in_predictor, onednn=False)),
)
JIT = Client("Paddle's jit.load", "paddle", jobs.in_jit, _IN_PADDLE | {".pdmodel": range(2, 3)})
OPENVINO = Client("OpenVINO", "openvino", jobs.in_openvino, {".pdmodel": _since(0)})
LITE = Client("Paddle-Lite", "paddlelite", jobs.in_lite, {".pdmodel": _since(0)})
PADDLE2ONNX = Client(
    "paddle2onnx",
    "paddle2onnx",
    jobs.through_paddle2onnx,
    {".pdmodel": _since(0), ".json": _since(2)},
)

CLIENTS = (EXECUTOR, PREDICTOR, JIT, OPENVINO, LITE, PADDLE2ONNX)
