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
from minigraph.models.rewriting import Drift
from minigraph.models.running import Feed
from minigraph.offload import OnnxRuntime
from minigraph.offload.manager import exported
from minigraph.verify.divergence import weakness


def export(
    saved: SavedModel,
    output: Path,
    feed_for: Callable[[Model], shared.Feeds] | None,
    as_json: bool,
    force: bool,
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
            found = _verified(source, model, feeds := feed_for(source))
            verdict = (
                f"Verified in ONNX Runtime on {feeds}: no value moves by more than "
                f"{found['largest_error']:.2g} of its largest element."
            )
        if not found["problems"]:
            write_whole({output: model.SerializeToString()}, force)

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


def _verified(source: Model, model: Any, feeds: shared.Feeds) -> dict[str, Any]:
    """The file's outputs, and the inner values that the same rules give."""
    try:
        session = (engine := OnnxRuntime()).compile(model, {})
    except ValueError as error:
        raise ValueError(f"{error}\n--no-verify exports it all the same") from None
    ends = {output.name: output.operand for output in source.outputs}
    offloading = Offloading(source, Settings(engine))
    drifts: list[Drift] = []
    weak: dict[str, str | None] = dict.fromkeys(ends, "it has not run")

    def problems_with(feed: Feed) -> list[str]:
        reference = reference_for(engine, source, feed, HOST)
        arrays = session.run([feed[operand.name] for operand in source.inputs])
        at_the_ends = list(map(reference.drift, ends.values(), arrays))
        steps = EngineDiff(offloading, reference, feed, HOST)
        drifts.extend([*at_the_ends, *steps.inner])
        weak.update({name: weak[name] and weakness(reference.arrays[ends[name]]) for name in ends})
        return [str(drift) for drift in (steps.first, *at_the_ends) if drift and drift.is_too_far]

    problems = next(filter(None, map(problems_with, feeds.usual())), [])
    further = feeds.further()
    while not problems and any(weak.values()) and (feed := next(further, None)) is not None:
        problems = problems_with(feed)
    return {
        "problems": problems[:1],
        "warnings": weak_outputs(weak),
        "largest_error": max(drift.error for drift in drifts),
    }
