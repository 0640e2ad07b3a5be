"""`minigraph convert`."""

import shutil
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from minigraph.cli import model_options as shared
from minigraph.cli import summary, verdicts
from minigraph.cli.common import command
from minigraph.core import progress
from minigraph.models import batches, exporting, pipelines, targets
from minigraph.models.destinations import Folder, as_output, output_target
from minigraph.models.editing import Edits
from minigraph.models.feeds import FeedOptions
from minigraph.models.options import Options


@command
def convert(
    models: Annotated[
        list[Path], Argument(metavar="MODEL", help="A model's file, prefix, folder or archive.")
    ],
    output: Annotated[
        str,
        Option(
            "--output",
            "-o",
            metavar="PATH",
            help="OUT.json or OUT.pdmodel, with OUT.pdiparams; OUT.onnx; or a folder, which also "
            "gets inference.yml and the like. Several models each get a folder in it.",
        ),
    ],
    target: Annotated[
        str | None,
        Option(
            metavar="|".join(each.name for each in targets.EVERY),
            help="The Paddle that it is for. Default: 3.3 for a .json; for a folder, the other IR.",
        ),
    ] = None,
    outputs: shared.Outputs = None,
    fix_shape: shared.FixShapes = None,
    accept: shared.Accept = None,
    check_with: Annotated[
        list[str] | None,
        Option(
            metavar="PYTHON",
            help="First run the result in this interpreter's Paddle, OpenVINO, Paddle-Lite or "
            "paddle2onnx. May be repeated.",
        ),
    ] = None,
    verify: Annotated[bool, Option(help="Keep the result only if it gives the same.")] = True,
    feed: shared.FeedPath = None,
    shape: shared.Shapes = None,
    seed: shared.Seed = 0,
    place: shared.PlaceName = None,
    max_iterations: shared.MaxIterations = shared.MAX_ITERATIONS,
    force: shared.Force = False,
    as_json: shared.AsJson = False,
) -> None:
    """Convert models to the other IR, another version of PIR or ONNX, and prove them unchanged."""
    where = as_output(output)
    if len(models) > 1 and not isinstance(where, Folder):
        raise ValueError(f"several models need a folder for -o, and {output} names a file")
    is_onnx = output_target(where, target) is targets.ONNX
    if is_onnx and (accept or check_with or place not in (None, "cpu")):
        raise ValueError(
            "an .onnx is verified in ONNX Runtime, on the CPU; "
            "--accept, --check-with and --place are for Paddle's formats"
        )
    for python in (python for python in check_with or () if not shutil.which(python)):
        raise ValueError(f"--check-with: {python} is not a program, such as venv/bin/python")
    options = Options(
        FeedOptions(feed, shape, seed, "cpu" if is_onnx else place),
        verify,
        force,
        accepted=accept or (),
        edits=Edits(outputs or (), fix_shape or ()),
        interpreters=check_with or (),
    )

    def converted(model: Path, to: Path | Folder, options: Options) -> summary.Converted:
        if is_onnx:
            return exporting.export(model, to, options)
        return pipelines.convert(model, to, target, options)

    if len(models) == 1:
        with progress.shown() as step:
            result = converted(models[0], where, options._replace(on_step=step))
        shared.show(verdicts.as_document(result), as_json, *verdicts.as_lines(result))
        raise Exit(verdicts.status(result))

    assert isinstance(where, Folder)
    with progress.shown() as step:
        outcomes = [
            summary.attempt(model, partial(converted, model, folder, own))
            for model, folder, own in batches.planned(models, where, options._replace(on_step=step))
        ]
    shared.show(summary.as_document(outcomes), as_json, *summary.as_text(outcomes))
    raise Exit(max(outcome.status for outcome in outcomes))
