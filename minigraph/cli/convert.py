"""`minigraph convert`."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from minigraph.cli import model_options as shared
from minigraph.cli.common import CHECK_FAILED, command
from minigraph.cli.diff import as_document
from minigraph.cli.export import export
from minigraph.formats import folders
from minigraph.formats.loading import SavedModel
from minigraph.formats.saving import encode
from minigraph.kernels.devices import HOST
from minigraph.models.conversion import (
    interface_differences,
    release_text,
    release_warnings,
    weak_evidence,
)
from minigraph.models.running import subject
from minigraph.verify.sameness import sameness
from minigraph.verify.tolerances import EXACT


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
    if output.suffix.lower() == ".onnx":
        if target or place not in (None, "cpu"):
            raise ValueError("an .onnx has no --target, and is verified on the CPU")
        shared.require_free([output], [saved := SavedModel.at(model)], feed, force)
        feed_for = partial(shared.Feeds, path=feed, shapes=shape, seed=seed, device=HOST)
        export(saved, output, feed_for if verify else None, as_json, force)
        return
    version, release = shared.target_of(output, target)
    files, diff, problems, lines = [output, folders.weights_file(output)], None, [], []
    with shared.progress() as step:
        step(f"Reading {model}")
        saved = SavedModel.at(model)
        shared.require_free(files, [saved], feed, force)
        source = saved.load()
        step("Converting")
        encoded = encode(source, output, version)
        encoded.spare_sibling()
        warnings = release_warnings(source, saved.listing.release, release)
        if verify:
            step("Verifying")
            device = shared.device_named(place)
            result = SavedModel.decoded(encoded.graph, output).load(encoded.weights)
            feeds = shared.Feeds(source, feed, shape, seed, device, is_exact=True)
            both = subject(source), subject(result)
            diff = sameness(*both, feeds.usual(), device, EXACT, further=feeds.further())
            diff.settles = True
            problems = interface_differences(source, result) + [str(diff)] * (not diff.is_same)
            warnings += weak_evidence(diff)
            lines.append(
                f"Verified on {feeds}: {len(diff.outputs)} output(s) and the results of "
                f"{len(diff.ops)} op(s) are bit-identical, and {diff.coverage}."
            )
        if not problems:
            step("Writing")
            encoded.write(force)

    written = [] if problems else list(map(str, reversed(encoded.files)))
    if problems:
        is_shown = diff and (diff.runs_differ or diff.graph_differences or not diff.not_shown)
        finding = "differs from" if is_shown else "is not shown to be the same as"
        lines = [f"The result {finding} its source, so nothing was written.", *problems]
    else:
        lines = lines or ["NOT VERIFIED: --no-verify was given."]
        lines.append(f"Wrote {' and '.join(written)}, for Paddle {release_text(release)}.")
    document = {
        "written": written,
        "target": release_text(release),
        "verified": verify and not problems,
        "problems": problems,
        "warnings": warnings,
        "comparison": diff and as_document(diff, with_ops=False),
    }
    shared.show(document, as_json, *lines, *(f"Warning: {warning}" for warning in warnings))
    if problems:
        raise typer.Exit(CHECK_FAILED)
