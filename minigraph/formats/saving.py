"""A model as the contents of its two files."""

from pathlib import Path
from typing import NamedTuple

from minigraph.core.files import write_whole
from minigraph.formats import folders, json_writer, pdmodel_writer, weights
from minigraph.formats.listing import PIR_RELEASES
from minigraph.formats.model import Model
from minigraph.formats.pruning import for_saving


class Encoded(NamedTuple):
    path: Path
    graph: bytes
    weights: bytes

    def write(self) -> None:
        # The graph goes last, so that there is never one without its own weights.
        write_whole(
            {folders.weights_file(self.path): self.weights, self.path: self.graph}, as_one=True
        )


def encode(model: Model, path: Path, pir_version: int = max(PIR_RELEASES)) -> Encoded:
    """In the format that `path` names, and so perhaps in the other IR."""
    ir = folders.ir_of(path)
    ready = for_saving(model.in_ir(ir))
    graph = json_writer.encode(ready, pir_version) if ir == "PIR" else pdmodel_writer.encode(ready)
    return Encoded(path, graph, weights.encode(ready.weights))
