"""A model as the contents of its two files."""

from pathlib import Path
from typing import NamedTuple

from minigraph.core.files import BadFile, writing
from minigraph.formats import annotations, folders, json_writer, pairs, pdmodel_writer, weights
from minigraph.formats.listing import PIR_RELEASES, release_of
from minigraph.formats.loading import SavedModel
from minigraph.formats.model import Model
from minigraph.formats.predictor.distinct_outputs import keep_outputs_distinct
from minigraph.formats.predictor.overwriting import with_private_copies
from minigraph.formats.predictor.placeholder import ensure_a_parameter
from minigraph.formats.pruning import for_saving
from minigraph.ir.common.releases import Passage


class Encoded(NamedTuple):
    path: Path
    graph: bytes
    weights: bytes

    @property
    def files(self) -> dict[Path, bytes]:
        """Paddle's jit.load refuses an empty file of weights."""
        weights = {folders.weights_file(self.path): self.weights} if self.weights else {}
        return weights | {self.path: self.graph}

    def write(self, replace: bool = True) -> None:
        """Leaves the old pair or the new one. Without `replace`, a file that exists is an error."""
        beside = folders.weights_file(self.path)
        pairs.write_pair(
            self.path, self.graph, beside, self.weights, replace, self.check_shared_weights
        )

    def check_shared_weights(self) -> None:
        """NAME.json and NAME.pdmodel share NAME.pdiparams, so writing one can break the other."""
        with writing(self.path):
            shared = folders.weights_file(self.path)
            if pairs.holds(shared, self.weights) or not (self.weights or shared.exists()):
                return
            for sibling in filter(_needs_weights, folders.siblings(self.path)):
                verb = "holds" if shared.exists() else "would be taken for"
                raise BadFile(
                    shared,
                    f"it {verb} the weights of {sibling.name}; "
                    "choose another name, or delete that model first",
                )
            if not self.weights and not self.path.exists():
                raise BadFile(shared, "it would be deleted; choose another name, or move it first")


def _needs_weights(graph: Path) -> bool:
    try:
        return bool(SavedModel.at(graph).listing.weights)
    except BadFile:  # Paddle may read what we cannot
        return folders.weights_file(graph).exists()


def encode(model: Model, path: Path, pir_version: int = max(PIR_RELEASES)) -> Encoded:
    """In the format that `path` names, and so perhaps in the other IR."""
    passage = Passage(release_of(folders.ir_of(path), pir_version), "detour")
    encoded, written = encode_for(model, path, pir_version, passage)
    refusals = [(each.op, each.detail) for each in passage.found("refusal")]
    for op, why in refusals + annotations.lost(model, written):
        major, minor = passage.release
        raise NotImplementedError(f"saving {op} for Paddle {major}.{minor}: {why}")
    return encoded


def encode_for(
    model: Model, path: Path, pir_version: int, passage: Passage
) -> tuple[Encoded, Model]:
    """The files, and the model that they hold. `passage` notes the ops that its release refuses."""
    ir = folders.ir_of(path)
    ready = with_private_copies(for_saving(model.in_ir(ir), passage))
    ensure_a_parameter(ready, passage.release)
    keep_outputs_distinct(ready)
    graph = json_writer.encode(ready, pir_version) if ir == "PIR" else pdmodel_writer.encode(ready)
    return Encoded(path, graph, weights.encode(ready.weights)), ready
