"""A saved model, from its path."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from pathlib import Path

from minigraph.core import dtypes
from minigraph.core.files import BadFile
from minigraph.core.types import TensorType
from minigraph.formats import (
    archives,
    folders,
    json_reader,
    limits,
    pairs,
    pdmodel_reader,
    signatures,
    weights,
)
from minigraph.formats.assembly import Blocker
from minigraph.formats.compressed import with_stored_types
from minigraph.formats.folders import about
from minigraph.formats.legacy_assembly import LegacyAssembler
from minigraph.formats.listing import Listing
from minigraph.formats.model import Model, Weights
from minigraph.formats.pir_assembly import PirAssembler
from minigraph.formats.stores import DISK, Store
from minigraph.formats.weights import Stream
from minigraph.ir.common.releases import Cause, Passage

OPTIMIZERS = ("sgd", "momentum", "adam", "adamw", "adagrad", "adadelta", "rmsprop", "lamb")


class Replaced(BadFile):
    """Another writer has put a new model where this one was being read."""


@dataclass
class SavedModel:
    """A graph file, read as far as it can be."""

    path: Path
    listing: Listing
    graph: Model
    blockers: list[Blocker]
    passage: Passage
    """Where its release meant something else by an op than minigraph does."""
    content: bytes = field(repr=False)
    store: Store = DISK

    @classmethod
    def at(cls, model: Path, preferred_ir: str | None = None) -> "SavedModel":
        with about(model):
            store = archives.store_of(model)
            path = folders.graph_file(model, preferred_ir, store)
        with about(path):
            limits.require_within(store.size(path), limits.GRAPH_BYTES, "bytes")
            signatures.require_graph(content := store.read(path), folders.ir_of(path))
            return replace(cls.decoded(content, path), store=store)

    @classmethod
    def decoded(cls, content: bytes, path: Path) -> "SavedModel":
        with about(path):
            reader = json_reader if folders.ir_of(path) == "PIR" else pdmodel_reader
            listing = reader.decode(content)
            _require_inference(listing)
            return cls(path, listing, *_assembled(listing, path), content)

    def reassembled(self, as_saved: Collection[Cause]) -> "SavedModel":
        """With the ops that these causes affect left as the file has them."""
        graph, blockers, passage = _assembled(self.listing, self.path, as_saved)
        return replace(self, graph=graph, blockers=blockers, passage=passage)

    @property
    def weight_types(self) -> dict[str, TensorType]:
        declared = {
            n: self.listing.declarations[key].type for n, key in self.listing.weights.items()
        }
        return {name: type for name, type in declared.items() if isinstance(type, TensorType)}

    def weight_files(self, combined: Path | None = None) -> dict[Path, dict[str, TensorType]]:
        """Each file that should hold weights, with those that it should hold."""
        types, is_file = self.weight_types, self.store.is_file
        if not types:
            return {}
        usual = folders.weights_file(self.path, self.store)
        if combined not in (None, usual) or is_file(usual):
            return {combined or usual: types}
        if is_file(waiting := pairs.waiting_weights(self.path, self.content)):
            return {waiting: types}
        apart = {folders.parameter_file(self.path, n): {n: type} for n, type in types.items()}
        return apart if not combined and any(map(is_file, apart)) else {usual: types}

    @property
    def has_weights(self) -> bool:
        with self.store.at_rest(self.path.parent):
            return all(map(self.store.is_file, self.weight_files()))

    def load(self, combined: Path | bytes | None = None, known: Weights | None = None) -> Model:
        """The model with its weights: by default, those beside the graph.

        Those in bytes that are `known` already take no more memory.
        """
        self._require_no_blocker()
        if isinstance(combined, bytes):
            found = weights.decode(weights.Sharing(combined, known or {}), self.weight_types)
        else:
            found = self.read_weights(combined)
        self.adopt_types(found)
        self._require_no_blocker()
        return replace(self.graph, weights=found)

    def adopt_types(self, found: Weights) -> None:
        """Assembles the graph anew if some weights are narrower than it declares."""
        narrowed = {
            name: declared._replace(dtype=dtypes.as_dtype(found[name].dtype))
            for name, declared in self.weight_types.items()
            if found[name].dtype != declared.dtype.numpy
        }
        if narrowed:
            self.listing = with_stored_types(self.listing, narrowed)
            self.graph, self.blockers, self.passage = _assembled(self.listing, self.path)

    def _require_no_blocker(self) -> None:
        if self.blockers:
            listed = "".join(f"\n  {blocker}" for blocker in self.blockers)
            raise BadFile(self.path, f"minigraph cannot load this model:{listed}")

    def read_weights(self, combined: Path | None = None, how: type[Stream] = Stream) -> Weights:
        with self.store.at_rest(self.path.parent):
            try:
                return self._read(self.weight_files(combined), how)
            finally:  # which explains any other error, too
                with about(self.path):
                    if self.weight_types and not self.store.still_holds(self.path, self.content):
                        raise Replaced(self.path, "it was replaced while being read; try again")

    def _read(self, files: dict[Path, dict[str, TensorType]], how: type[Stream]) -> Weights:
        found: Weights = {}
        for path in self.store.in_reading_order(files):
            with about(path):
                if not self.store.is_file(path):
                    raise ValueError(f"it is missing, and {self.path.name} needs its parameters")
                with self.store.open(path) as file:
                    signatures.require_weights(file.peek(64))
                    found |= weights.decode(how(file, self.store.size(path)), files[path])
        return found


def _assembled(
    listing: Listing, path: Path, as_saved: Collection[Cause] = ()
) -> tuple[Model, list[Blocker], Passage]:
    assembler = (PirAssembler if listing.ir == "PIR" else LegacyAssembler)(listing, as_saved)
    return *assembler.assemble(path), assembler.passage


def _require_inference(listing: Listing) -> None:
    remedy = "export it with paddle.jit.save or static.save_inference_model"
    for type in listing.op_counts:
        name = type.rpartition(".")[2].rstrip("_")
        if name.endswith("_grad") or name in OPTIMIZERS:
            raise ValueError(f"it is a training program, with ops such as {type}; {remedy}")
    if not listing.outputs:
        raise ValueError(f"it has no fetch op, so it is not an inference model; {remedy}")
