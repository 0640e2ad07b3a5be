"""A model as the contents of its two files."""

from pathlib import Path
from typing import NamedTuple

from minigraph.core.files import BadFile, read_bytes, write_whole
from minigraph.formats import folders, json_writer, pdmodel_writer, weights
from minigraph.formats.listing import PIR_RELEASES
from minigraph.formats.model import Model
from minigraph.formats.pruning import for_saving


class Encoded(NamedTuple):
    path: Path
    graph: bytes
    weights: bytes

    @property
    def files(self) -> dict[Path, bytes]:
        """Paddle's jit.load refuses an empty file of weights."""
        weights = {folders.weights_file(self.path): self.weights} if self.weights else {}
        return weights | {self.path: self.graph}

    def write(self) -> None:
        # The graph goes last, so that there is never one without its own weights.
        write_whole(self.files, as_one=True)
        if not self.weights:
            folders.weights_file(self.path).unlink(missing_ok=True)

    def spare_sibling(self) -> None:
        """NAME.json and NAME.pdmodel share NAME.pdiparams."""
        shared = folders.weights_file(self.path)
        for sibling in map(self.path.with_suffix, folders.SUFFIXES.values()):
            is_at_risk = sibling != self.path and sibling.is_file() and shared.is_file()
            if is_at_risk and read_bytes(shared) != self.weights:
                raise BadFile(
                    shared, f"it holds the weights of {sibling.name}; choose another name"
                )


def encode(model: Model, path: Path, pir_version: int = max(PIR_RELEASES)) -> Encoded:
    """In the format that `path` names, and so perhaps in the other IR."""
    ir = folders.ir_of(path)
    ready = for_saving(model.in_ir(ir))
    graph = json_writer.encode(ready, pir_version) if ir == "PIR" else pdmodel_writer.encode(ready)
    return Encoded(path, graph, weights.encode(ready.weights))
