"""`minigraph convert`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from minigraph.cli import model_options as shared
from minigraph.cli.common import CHECK_FAILED, command
from minigraph.cli.diff import as_document
from minigraph.core.files import BadFile
from minigraph.formats import folders
from minigraph.formats.listing import LEGACY_RELEASE, PIR_RELEASES
from minigraph.formats.loading import SavedModel
from minigraph.formats.saving import encode
from minigraph.ir.common.storage import Release
from minigraph.models.conversion import interface_differences, release_text, release_warnings
from minigraph.models.running import describe, subject
from minigraph.verify.divergence import compare


@command
def convert(
    model: shared.ModelPath,
    output: Annotated[
        Path,
        Option("--output", "-o", help="OUT.json or OUT.pdmodel. OUT.pdiparams goes beside it."),
    ],
    target: Annotated[
        str | None,
        Option(metavar="3.0|3.1|3.2|3.3", help="The Paddle that a .json is for. Default: 3.3."),
    ] = None,
    verify: Annotated[bool, Option(help="Keep the result only if it gives the same bits.")] = True,
    feed: shared.FeedPath = None,
    shape: shared.Shapes = None,
    seed: shared.Seed = 0,
    place: shared.PlaceName = None,
    force: shared.Force = False,
    as_json: shared.AsJson = False,
) -> None:
    """Convert a model to the other IR, or to another version of PIR, and prove it unchanged."""
    version, release = _target(output, target)
    files, diff, problems, lines = [output, folders.weights_file(output)], None, [], []
    with shared.progress() as step:
        step(f"Reading {model}")
        saved = SavedModel.at(model)
        shared.require_free(files, [saved], feed, force)
        source = saved.load()
        step("Converting")
        encoded = encode(source, output, version)
        warnings = release_warnings(source, saved.listing.release, release)
        if verify:
            step("Verifying")
            device = shared.device_named(place)
            result = SavedModel.decoded(encoded.graph, output).load(encoded.weights)
            inputs = shared.chosen_feed(source, feed, shape, seed, device)
            diff = compare(subject(source), subject(result), inputs, device)
            problems = interface_differences(source, result) + [str(diff)] * (not diff.is_same)
            warnings += [
                f"the output {o.name!r} is weak evidence, as {o.weakness}; --feed a real input"
                for o in diff.outputs
                if o.weakness
            ]
            lines.append(
                f"Verified on {describe(inputs)}: {len(diff.outputs)} output(s) and "
                f"the results of {len(diff.ops)} op(s) are bit-identical."
            )
        if not problems:
            step("Writing")
            encoded.write()

    if problems:
        lines = ["The result differs from its source, so nothing was written.", *problems]
    else:
        lines = lines or ["NOT VERIFIED: --no-verify was given."]
        lines.append(f"Wrote {files[0]} and {files[1]}, for Paddle {release_text(release)}.")
    document = {
        "written": [] if problems else list(map(str, files)),
        "target": release_text(release),
        "verified": verify and not problems,
        "problems": problems,
        "warnings": warnings,
        "comparison": diff and as_document(diff, with_ops=False),
    }
    shared.show(document, as_json, *lines, *(f"Warning: {warning}" for warning in warnings))
    if problems:
        raise typer.Exit(CHECK_FAILED)


def _target(output: Path, target: str | None) -> tuple[int, Release]:
    """The version of the format, and the release that it is for."""
    if output.suffix not in folders.SUFFIXES.values():
        raise BadFile(output, "the output must end in .json, for PIR, or in .pdmodel, for legacy")
    releases = PIR_RELEASES if folders.ir_of(output) == "PIR" else {0: LEGACY_RELEASE}
    by_text = {release_text(release): (version, release) for version, release in releases.items()}
    if target is not None and target not in by_text:
        raise ValueError(
            f"--target for a {output.suffix} must be {' or '.join(by_text)}, not {target!r}"
        )
    return by_text[target or max(by_text)]
