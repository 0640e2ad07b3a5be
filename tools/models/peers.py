"""Asking a peer for the outputs of saved models."""

from functools import partial
from typing import NamedTuple

from minigraph.formats.listing import PIR_RELEASES
from minigraph.models.clients import Client, jobs, roster
from minigraph.models.clients.jobs import Outputs
from minigraph.peers import Peer
from minigraph.verify import compare
from tools.interpreters import peer_in

TARGETS = {"3.0": "3.0.0", "3.1": "3.1.1", "3.2": "3.2.2", "3.3": "3.3.1"}
"""The release that stands for each --target."""
LEGACY_PEER = "2.6.2"
VERSIONS = {LEGACY_PEER: 0, **dict(zip(TARGETS.values(), PIR_RELEASES, strict=True))}
"""Of each release's .json, or 0 for a .pdmodel."""


class Reader(NamedTuple):
    client: Client
    interpreter: str
    suffix: str


READERS = {
    "Executor 3.3.1": Reader(roster.EXECUTOR, "3.3.1", ".json"),
    "Predictor 3.3.1": Reader(roster.PREDICTOR, "3.3.1", ".json"),
    "jit.load 3.3.1": Reader(roster.JIT, "3.3.1", ".json"),
    "paddle2onnx 2": Reader(roster.PADDLE2ONNX, "paddle2onnx", ".json"),
    "Executor 2.6.2": Reader(roster.EXECUTOR, LEGACY_PEER, ".pdmodel"),
    "Predictor 2.6.2": Reader(roster.PREDICTOR, LEGACY_PEER, ".pdmodel"),
    "jit.load 2.6.2": Reader(roster.JIT, LEGACY_PEER, ".pdmodel"),
    "OpenVINO": Reader(roster.OPENVINO, "openvino", ".pdmodel"),
    "Paddle-Lite": Reader(roster.LITE, "paddlelite", ".pdmodel"),
    "paddle2onnx 1": Reader(roster.PADDLE2ONNX, "paddle2onnx-1", ".pdmodel"),
}


def model_peer(name: str, timeout: float = 120) -> Peer:
    setup = partial(jobs.import_library, name if name in ("openvino", "paddlelite") else "paddle")
    return peer_in(name, setup, timeout, retry=True)


def relative_error(actual: Outputs, expected: Outputs) -> float:
    """The largest over the outputs, each relative to its own largest value."""
    if len(actual) != len(expected):
        return float("inf")
    return max(map(compare.relative_error, actual, expected))
