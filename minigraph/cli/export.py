"""`minigraph convert MODEL -o OUT.onnx`."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import typer

from minigraph.cli import model_options as shared
from minigraph.cli.common import CHECK_FAILED
from minigraph.core.files import write_whole
from minigraph.formats.loading import SavedModel
from minigraph.formats.model import Model
from minigraph.ir.onnx_rules import OPSET
from minigraph.kernels.devices import HOST
from minigraph.models.conversion import weak_outputs
from minigraph.models.offloading import EngineDiff, Offloading, Settings, reference_for
from minigraph.models.running import Feed, describe
from minigraph.offload import OnnxRuntime
from minigraph.offload.manager import exported
from minigraph.verify.divergence import weakness


def export(
    saved: SavedModel, output: Path, feed_for: Callable[[Model], Feed] | None, as_json: bool
) -> None:
    """Verified, unless there is no `feed_for`."""
    found: dict[str, Any] = {"problems": [], "warnings": [], "largest_error": None}
    verdict = "NOT VERIFIED: --no-verify was given."
    with shared.progress() as step:
        step("Exporting")
        source = saved.load()
        model = exported(source.program, source.inputs, source.outputs, dict(source.weights))
        if feed_for:
            step("Verifying")
            found = _verified(source, model, feed := feed_for(source))
            verdict = (
                f"Verified in ONNX Runtime on {describe(feed)}: no value moves by more than "
                f"{found['largest_error']:.2g} of its largest element."
            )
        if not found["problems"]:
            write_whole({output: model.SerializeToString()})

    lines = [verdict, f"Wrote {output}, for opset {OPSET}."]
    if problems := found["problems"]:
        lines = ["The result differs from its source, so nothing was written.", *problems]
    document = found | {
        "written": [] if problems else [str(output)],
        "target": f"opset {OPSET}",
        "verified": bool(feed_for) and not problems,
    }
    shared.show(document, as_json, *lines, *(f"Warning: {text}" for text in found["warnings"]))
    if problems:
        raise typer.Exit(CHECK_FAILED)


def _verified(source: Model, model: Any, feed: Feed) -> dict[str, Any]:
    """The file's outputs, and the inner values that the same rules give."""
    reference = reference_for(engine := OnnxRuntime(), source, feed, HOST)
    try:
        session = engine.compile(model, {})
    except ValueError as error:
        raise ValueError(f"{error}\n--no-verify exports it all the same") from None
    ends = {output.name: output.operand for output in source.outputs}
    arrays = session.run([feed[operand.name] for operand in source.inputs])
    drifts = list(map(reference.drift, ends.values(), arrays))
    steps = EngineDiff(Offloading(source, Settings(engine)), reference, feed, HOST)
    wrong = [drift for drift in (steps.first, *drifts) if drift and drift.is_too_far]
    return {
        "problems": list(map(str, wrong[:1])),
        "warnings": weak_outputs({n: weakness(reference.arrays[v]) for n, v in ends.items()}),
        "largest_error": max(drift.error for drift in (*drifts, *steps.inner)),
    }
