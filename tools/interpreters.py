"""The interpreters that `make` installs: one for each release of Paddle and each other client."""

import os
import sys
from collections.abc import Callable, Mapping
from pathlib import Path

from minigraph.peers import Peer

ROOT = Path(__file__).resolve().parents[1]


def python_of(name: str | None) -> Path:
    """`name` is a release of Paddle, a client such as "openvino", or None for this interpreter."""
    return ROOT / ".peers" / name / "bin/python" if name else Path(sys.executable)


def peer_in(
    name: str | None,
    setup: Callable[[], object],
    timeout: float,
    *,
    retry: bool = False,
    env: Mapping[str, str] | None = None,
) -> Peer:
    """One whose jobs can import `tools`."""
    path = os.pathsep.join(filter(None, [str(ROOT), os.environ.get("PYTHONPATH")]))
    env = {"PYTHONPATH": path, **(env or {})}
    return Peer(python_of(name), setup=setup, timeout=timeout, retry=retry, env=env)
