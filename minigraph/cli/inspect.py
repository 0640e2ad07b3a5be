"""`minigraph inspect`."""

from typing import Any

from minigraph.cli.common import command
from minigraph.cli.model_options import AsJson, ModelPath, show, typed
from minigraph.core.types import TensorType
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

    def ends(pairs: list[tuple[str, Any]]) -> list[dict[str, Any]]:
        types = (
            (name, getattr(listing.declarations.get(key), "type", None)) for name, key in pairs
        )
        return [
            typed(n, *t) if isinstance(t, TensorType) else {"name": n, "dtype": None, "shape": None}
            for n, t in types
        ]

    inputs, outputs, counts = ends(listing.inputs), ends(listing.outputs), listing.op_counts
    document = {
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
        *("", table(["", "Name", "Dtype", "Shape"], interface)),
        *("", table(["Op", "Count"], counts.most_common()), ""),
        f"{len(blockers)} blocker(s):" if blockers else "No blockers.",
        *(f"  {blocker}" for blocker in blockers),
    )
