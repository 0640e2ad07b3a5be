"""A saved model, from its path."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from minigraph.core.files import BadFile
from minigraph.core.types import TensorType
from minigraph.formats import folders, json_reader, limits, pdmodel_reader, weights
from minigraph.formats.assembly import Blocker
from minigraph.formats.legacy_assembly import LegacyAssembler
from minigraph.formats.listing import Listing
from minigraph.formats.model import Model, Weights
from minigraph.formats.pir_assembly import PirAssembler

_OPTIMIZERS = ("sgd", "momentum", "adam", "adamw", "adagrad", "adadelta", "rmsprop", "lamb")


@contextmanager
def _about(path: Path) -> Iterator[None]:
    """Makes whatever goes wrong name the file."""
    try:
        yield
    except BadFile:
        raise
    except ValueError as error:
        raise BadFile(path, str(error)) from None
    except OSError as error:
        raise BadFile(path, f"cannot read it: {error.strerror}") from None


@dataclass
class SavedModel:
    """A graph file, read as far as it can be."""

    path: Path
    listing: Listing
    graph: Model
    blockers: list[Blocker]

    @classmethod
    def at(cls, model: Path, preferred_ir: str | None = None) -> "SavedModel":
        with _about(model):
            path = folders.graph_file(model, preferred_ir)
        with _about(path):
            limits.require_within(path.stat().st_size, limits.GRAPH_BYTES, "bytes")
            folders.require_kind(path, "graph")
            return cls.decoded(path.read_bytes(), path)

    @classmethod
    def decoded(cls, content: bytes, path: Path) -> "SavedModel":
        with _about(path):
            reader = json_reader if folders.ir_of(path) == "PIR" else pdmodel_reader
            listing = reader.decode(content)
            _require_inference(listing)
            assembler = PirAssembler if listing.ir == "PIR" else LegacyAssembler
            return cls(path, listing, *assembler(listing).assemble(path))

    @property
    def weight_types(self) -> dict[str, TensorType]:
        declared = {
            n: self.listing.declarations[key].type for n, key in self.listing.weights.items()
        }
        return {name: type for name, type in declared.items() if isinstance(type, TensorType)}

    def weight_files(self, combined: Path | None = None) -> dict[Path, dict[str, TensorType]]:
        """Each file that should hold weights, with those that it should hold."""
        types, combined = self.weight_types, combined or folders.weights_file(self.path)
        if not types:
            return {}
        if not combined.exists():
            apart = {folders.parameter_file(self.path, n): {n: type} for n, type in types.items()}
            with _about(self.path):
                if any(map(Path.is_file, apart)):
                    return apart
        return {combined: types}

    def load(self, combined: Path | bytes | None = None) -> Model:
        """The model with its weights: by default, those beside the graph."""
        if self.blockers:
            listed = "".join(f"\n  {blocker}" for blocker in self.blockers)
            raise BadFile(self.path, f"minigraph cannot load this model:{listed}")
        if isinstance(combined, bytes):
            return replace(
                self.graph, weights=weights.decode(io.BytesIO(combined), self.weight_types)
            )
        return replace(self.graph, weights=self.read_weights(combined))

    def read_weights(self, combined: Path | None = None) -> Weights:
        found: Weights = {}
        for path, types in self.weight_files(combined).items():
            with _about(path):
                if not path.is_file():
                    raise ValueError(f"it is missing, and {self.path.name} needs its parameters")
                folders.require_kind(path, "weights")
                with path.open("rb") as file:
                    found |= weights.decode(file, types)
        return found


def _require_inference(listing: Listing) -> None:
    remedy = "export it with paddle.jit.save or static.save_inference_model"
    for type in listing.op_counts:
        name = type.rpartition(".")[2].rstrip("_")
        if name.endswith("_grad") or name in _OPTIMIZERS:
            raise ValueError(f"it is a training program, with ops such as {type}; {remedy}")
    if not listing.outputs:
        raise ValueError(f"it has no fetch op, so it is not an inference model; {remedy}")
