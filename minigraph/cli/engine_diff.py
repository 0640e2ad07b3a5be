"""`minigraph diff MODEL --engine`."""

import typer

from minigraph.cli import engine_options as engines
from minigraph.cli import model_options as shared
from minigraph.cli.common import CHECK_FAILED
from minigraph.core.types import JsonObject
from minigraph.formats.model import Model
from minigraph.migration.dashboard.plain_table import table
from minigraph.models.conversion import weak_outputs
from minigraph.models.feeds import Feeds
from minigraph.models.offloading import EngineDiff, Offloading, Settings, reference_for
from minigraph.offload import OnnxRuntime
from minigraph.verify.divergence import weakness
from minigraph.verify.tolerances import Tolerance


def diff_on_engine(
    model: Model,
    settings: Settings,
    feeds: Feeds,
    tolerance: Tolerance | None,
    as_json: bool,
) -> None:
    if isinstance(settings.engine, OnnxRuntime):
        settings.engine.shares_memory = True
    offloading = Offloading(model, settings)
    if not offloading.result.subgraphs:
        why = "".join(dict.fromkeys(f"\n  {miss.reason}" for miss in offloading.result.left_behind))
        raise ValueError(f"the engine takes no op, so there is nothing to compare:{why}")
    for feed in feeds.usual():
        reference = reference_for(settings.engine, model, feed, feeds.device, tolerance)
        if (found := EngineDiff(offloading, reference, feed, feeds.device)).first:
            break
    outputs = list(zip(model.outputs, found.outputs, strict=True))
    notes = weak_outputs({o.name: weakness(reference.arrays[o.operand]) for o in model.outputs})
    if found.is_from_fusion:
        notes.append("it differs only where the engine fuses it with earlier ops")
    document: JsonObject = {
        "same": found.first is None,
        "first_difference": found.first and found.first._asdict(),
        "compared": len(found.inner),
        "outputs": [
            {"name": o.name, "error": d.error, "difference": d.difference} for o, d in outputs
        ],
        "ops": [drift._asdict() for drift in found.inner],
        "engine": engines.as_document(offloading),
        "notes": notes,
    }
    verdict = f"The first op that differs is {found.first}" if found.first else "The results agree"
    rows = [(o.name, f"{d.error:.3g}", d.difference or "") for o, d in outputs]
    shared.show(
        document,
        as_json,
        *engines.as_text(offloading),
        table(["Output", "Largest relative error", ""], rows),
        "",
        f"Input: {feeds}",
        *(f"Note: {note}" for note in notes),
        f"{verdict}. {len(found.inner)} value(s) were compared.",
    )
    if found.first:
        raise typer.Exit(CHECK_FAILED)
