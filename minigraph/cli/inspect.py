"""`minigraph inspect`."""

from minigraph.cli.common import command
from minigraph.cli.model_options import AsJson, ModelPath, show, tensor_json
from minigraph.core.types import JsonObject, TensorType
from minigraph.formats.listing import Key
from minigraph.formats.loading import SavedModel
from minigraph.migration.dashboard.plain_table import table


@command
def inspect(model: ModelPath, as_json: AsJson = False) -> None:
    """Show a model's format, interface and ops, and everything that keeps it from converting."""
    saved = SavedModel.at(model)
    listing, blockers = saved.listing, saved.blockers
    has_weights = saved.has_weights
    if has_weights:
        saved.read_weights()

    def described(name: str, key: Key) -> JsonObject:
        declared = listing.declarations.get(key)
        if declared and isinstance(declared.type, TensorType):
            return tensor_json(name, str(declared.type.dtype), declared.type.shape)
        return {"name": name, "dtype": None, "shape": None}

    inputs = [described(name, key) for name, key in listing.inputs]
    outputs = [described(name, key) for name, key in listing.outputs]
    counts = listing.op_counts
    document: JsonObject = {
        "path": str(saved.path),
        "format": listing.ir.lower(),
        "version": listing.version,
        "inputs": inputs,
        "outputs": outputs,
        "parameters": len(listing.weights),
        "has_weights": has_weights,
        "ops": dict(counts.most_common()),
        "blockers": [blocker._asdict() for blocker in blockers],
    }
    weights = (
        f"{len(listing.weights)} parameter(s){'' if has_weights else ', whose weights are missing'}"
    )
    interface = [
        (side, *end.values())
        for side, found in (("input", inputs), ("output", outputs))
        for end in found
    ]
    show(
        document,
        as_json,
        f"{saved.path}: {listing.ir}, {listing.version_text}; {counts.total()} op(s), {weights}",
        "",
        table(["", "Name", "Dtype", "Shape"], interface),
        "",
        table(["Op", "Count"], counts.most_common()),
        "",
        f"{len(blockers)} blocker(s):" if blockers else "No blockers.",
        *(f"  {blocker}" for blocker in blockers),
    )
