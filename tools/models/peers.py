"""Asking a peer for the outputs of saved models."""

from functools import partial

from minigraph.formats.listing import PIR_RELEASES
from minigraph.models.clients import jobs
from minigraph.models.clients.jobs import Outputs
from minigraph.peers import Peer
from minigraph.verify import compare
from tools.interpreters import peer_in

TARGETS = {"3.0": "3.0.0", "3.1": "3.1.1", "3.2": "3.2.2", "3.3": "3.3.1"}
"""The release that stands for each --target."""
LEGACY_PEER = "2.6.2"
VERSIONS = {LEGACY_PEER: 0, **dict(zip(TARGETS.values(), PIR_RELEASES, strict=True))}
"""Of each release's .json, or 0 for a .pdmodel."""
OPENVINO = "openvino"


def model_peer(name: str, timeout: float = 120) -> Peer:
    setup = partial(jobs.import_library, "openvino" if name == OPENVINO else "paddle")
    return peer_in(name, setup, timeout, retry=True)


def relative_error(actual: Outputs, expected: Outputs) -> float:
    """The largest over the outputs, each relative to its own largest value."""
    if len(actual) != len(expected):
        return float("inf")
    return max(map(compare.relative_error, actual, expected))
