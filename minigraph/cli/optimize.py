"""`minigraph optimize`."""

from collections import Counter
from dataclasses import asdict
from typing import Annotated

from rich.table import Table
from typer import Exit, Option

from minigraph.cli import model_options as shared
from minigraph.cli import verdicts
from minigraph.cli.common import command
from minigraph.core import progress
from minigraph.core.types import JsonObject
from minigraph.migration.dashboard.plain_table import table
from minigraph.models import pipelines
from minigraph.models.feeds import FeedOptions
from minigraph.models.options import Options
from minigraph.models.results import OptimizeResult
from minigraph.passes import PassReport


@command
def optimize(
    model: shared.ModelPath,
    output: shared.OutputPath,
    names: Annotated[
        list[str] | None, Option("--pass", metavar="NAME", help="May be repeated. Default: all.")
    ] = None,
    keep_fused: Annotated[
        bool, Option("--keep-fused", help="Make fused_conv2d_add_act, for minigraph or a GPU.")
    ] = False,
    target: shared.Target = None,
    accept: shared.Accept = None,
    verify: Annotated[bool, Option(help="Keep the result only if its values stay close.")] = True,
    feed: shared.FeedPath = None,
    shape: shared.Shapes = None,
    seed: shared.Seed = 0,
    place: shared.PlaceName = None,
    max_iterations: shared.MaxIterations = shared.MAX_ITERATIONS,
    force: shared.Force = False,
    as_json: shared.AsJson = False,
) -> None:
    """Apply passes to a model, and check that its values have not moved."""
    with progress.shown() as step:
        options = Options(FeedOptions(feed, shape, seed, place), verify, force, step, accept or ())
        result = pipelines.optimize(model, output, target, options, names, keep_fused)
    shared.show(_as_document(result), as_json, *_as_text(result), *verdicts.warnings(result))
    raise Exit(verdicts.status(result))


def _as_document(result: OptimizeResult) -> JsonObject:
    return verdicts.as_document(result) | {
        "largest_error": result.largest_error,
        "seconds": result.seconds,
        "ops": {"before": result.ops_before, "after": result.ops_after},
        "passes": [
            asdict(report) | {"near_misses": [miss._asdict() for miss in report.near_misses]}
            for report in result.passes
        ],
    }


def _as_text(result: OptimizeResult) -> list[str | Table]:
    before, after = result.ops_before, result.ops_after
    parts: list[str | Table] = [
        table(["Pass", "Matches", "Left alone"], map(_row, result.passes)),
        "",
    ]
    if changed := [(op, before[op], after[op]) for op in before | after if before[op] != after[op]]:
        parts += [table(["Op", "Before", "After"], changed), ""]
    parts.append(f"Ops: {before.total()} before, {after.total()} after.")
    if result.problems:
        return [*parts, verdicts.DIFFERS, *result.problems]
    if result.seconds is None:
        return [*parts, verdicts.NOT_VERIFIED, *verdicts.wrote(result)]
    old, new = result.seconds.values()
    return [
        *parts,
        f"Time in minigraph: {1000 * old:.1f} ms before, {1000 * new:.1f} ms after.",
        f"Verified {verdicts.witness(result)}: no value moves by more than "
        f"{result.largest_error:.2g} of its largest element.",
        *verdicts.wrote(result),
    ]


def _row(report: PassReport) -> tuple[str, int | str, str]:
    if report.skipped:
        return report.name, "skipped", report.skipped
    reasons = Counter(miss.reason for miss in report.near_misses)
    return report.name, len(report.matches), "; ".join(f"{n}: {why}" for why, n in reasons.items())
