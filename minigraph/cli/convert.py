"""`minigraph convert`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from minigraph.cli import model_options as shared
from minigraph.cli.common import command
from minigraph.cli.diff import as_document
from minigraph.core.types import JsonObject
from minigraph.models import pipelines
from minigraph.models.feeds import FeedOptions
from minigraph.models.pipelines import ConvertResult, ExportResult


@command
def convert(
    model: shared.ModelPath,
    output: Annotated[
        Path,
        Option("--output", "-o", help="OUT.json or OUT.pdmodel, with OUT.pdiparams; or OUT.onnx."),
    ],
    target: shared.Target = None,
    verify: Annotated[bool, Option(help="Keep the result only if it gives the same.")] = True,
    feed: shared.FeedPath = None,
    shape: shared.Shapes = None,
    seed: shared.Seed = 0,
    place: shared.PlaceName = None,
    max_iterations: shared.MaxIterations = shared.MAX_ITERATIONS,
    force: shared.Force = False,
    as_json: shared.AsJson = False,
) -> None:
    """Convert a model to the other IR, another version of PIR or ONNX, and prove it unchanged."""
    is_onnx = output.suffix.lower() == ".onnx"
    if is_onnx and (target or place not in (None, "cpu")):
        raise ValueError("an .onnx has no --target, and is verified on the CPU")
    inputs = FeedOptions(feed, shape, seed, "cpu" if is_onnx else place)
    with shared.progress() as step:
        options = pipelines.Options(inputs, verify, force, step)
        if is_onnx:
            result: ConvertResult | ExportResult = pipelines.export(model, output, options)
        else:
            result = pipelines.convert(model, output, target, options)
    document, lines = _exported(result) if isinstance(result, ExportResult) else _converted(result)
    shared.show_result(result, document, as_json, *lines)


def _converted(result: ConvertResult) -> tuple[JsonObject, list[str]]:
    diff = result.diff
    document: JsonObject = {
        "written": result.written,
        "target": result.target,
        "verified": result.is_verified,
        "problems": result.problems,
        "warnings": result.warnings,
        "comparison": as_document(diff, with_ops=False) if diff else None,
    }
    wrote = shared.wrote(result)
    if diff is None:
        return document, [shared.NOT_VERIFIED, wrote]
    if not result.problems:
        verdict = (
            f"Verified on {result.feeds}: {len(diff.outputs)} output(s) and the results of "
            f"{len(diff.ops)} op(s) are bit-identical, and {diff.coverage}."
        )
        return document, [verdict, wrote]
    if diff.runs_differ or diff.graph_differences or not diff.not_shown:
        return document, [shared.DIFFERS, *result.problems]
    verdict = "The result is not shown to be the same as its source, so nothing was written."
    return document, [verdict, *result.problems]


def _exported(result: ExportResult) -> tuple[JsonObject, list[str]]:
    document: JsonObject = {
        "problems": result.problems,
        "warnings": result.warnings,
        "largest_error": result.largest_error,
        "written": result.written,
        "target": result.target,
        "verified": result.is_verified,
    }
    if result.problems:
        return document, [shared.DIFFERS, *result.problems]
    verdict = shared.NOT_VERIFIED
    if result.is_verified:
        verdict = (
            f"Verified in ONNX Runtime on {result.feeds}: no value moves by more than "
            f"{result.largest_error:.2g} of its largest element."
        )
    return document, [verdict, f"Wrote {result.written[0]}, for {result.target}."]
