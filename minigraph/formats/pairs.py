"""Replacing a graph and its weights as one, which no single rename can do.

The old weights step aside, the graph is replaced, and the new weights step in. Meanwhile each set
of weights waits under a hidden name that is made from its own graph. So at every moment there is a
graph, the weights beside it are its own or absent, and if they are absent our reader finds them.
"""

import hashlib
import os
from collections.abc import Callable, Mapping
from pathlib import Path

from minigraph.core import replacing
from minigraph.core.files import require_writable, write_whole, writing


def waiting_weights(graph_path: Path, graph: bytes) -> Path:
    return replacing.hidden(graph_path, f"{hashlib.sha256(graph).hexdigest()[:16]}.weights")


def holds(path: Path, content: bytes) -> bool:
    if not path.is_file() or path.stat().st_size != len(content):
        return False
    with path.open("rb") as file:  # in pieces, as it may be gigabytes
        return hashlib.file_digest(file, "sha256").digest() == hashlib.sha256(content).digest()


def write_pair(
    graph_path: Path,
    graph: bytes,
    weights_path: Path,
    weights: bytes,
    replace: bool,
    check: Callable[[], None],
    companions: Mapping[Path, bytes] = {},
) -> None:
    """`check` may refuse, once no other writer can interfere. No `weights` means no such file.

    The `companions` are written with the pair or not at all.
    """
    paths = [graph_path, weights_path, *companions]
    with writing(graph_path):
        if any(map(replacing.is_stream, paths)):
            check()
            pair = ({weights_path: weights} if weights else {}) | {graph_path: graph}
            write_whole({**companions, **pair}, replace)
            return
        with replacing.replacement(paths) as change:
            for path in paths:
                require_writable(path, replace)
            check()
            old = graph_path.read_bytes() if graph_path.exists() else None
            moves = [(change.draft(graph_path, graph), graph_path)]
            # Unless both files change, one rename takes the old pair to the new one.
            if weights and (old in (None, graph) or holds(weights_path, weights)):
                moves.insert(0, (change.draft(weights_path, weights), weights_path))
            else:
                aside, new = (waiting_weights(graph_path, each) for each in (old or b"", graph))
                if weights:
                    like = weights_path if weights_path.exists() else aside
                    moves.append((change.draft(like, weights, new), weights_path))
                if os.path.lexists(weights_path):
                    moves.insert(0, (weights_path, change.scrap(aside)))
            change.commit([(change.draft(p, c), p) for p, c in companions.items()] + moves)
