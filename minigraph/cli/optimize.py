"""`minigraph optimize`."""

from collections import Counter
from dataclasses import asdict
from typing import Annotated, Any

import typer
from typer import Option

from minigraph.cli import model_options as shared
from minigraph.cli.common import CHECK_FAILED, command
from minigraph.formats import folders
from minigraph.formats.loading import SavedModel
from minigraph.formats.model import Model
from minigraph.formats.saving import encode
from minigraph.kernels.devices import Device
from minigraph.migration.dashboard.plain_table import table
from minigraph.models.conversion import (
    interface_differences,
    release_text,
    release_warnings,
    weak_evidence,
)
from minigraph.models.optimization import Optimization, seconds_to_run
from minigraph.models.rewriting import Reference
from minigraph.models.running import subject
from minigraph.passes import PassReport, registry
from minigraph.verify.sameness import sameness
from minigraph.verify.tolerances import EXACT

_NO_CPU_KERNEL = "Paddle's CPU builds cannot run the fused op; --keep-fused applies it anyway"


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
    version, release = shared.target_of(output, target)
    chosen = list(map(registry.named, names)) if names else registry.every_pass()
    left_out = [each for each in chosen if each.needs_gpu_in_paddle and not keep_fused]
    files = [output, folders.weights_file(output)]
    found: dict[str, Any] = {"problems": [], "warnings": [], "largest_error": None, "seconds": None}
    with shared.progress() as step:
        step(f"Reading {model}")
        saved = SavedModel.at(model)
        shared.require_free(files, [saved], feed, force)
        source = saved.load()
        step("Optimising")
        done = Optimization(source, [each for each in chosen if each not in left_out])
        encoded = encode(done.model, output, version)
        encoded.spare_sibling()
        result = SavedModel.decoded(encoded.graph, output)
        unoptimized = saved
        if saved.listing.ir != result.listing.ir:  # PIR has ops for what legacy has attributes
            unoptimized = SavedModel.decoded(encode(source, output, version).graph, output)
        if verify:
            step("Verifying")
            device = shared.device_named(place)
            feeds = shared.Feeds(source, feed, shape, seed, device)
            found = _verified(done, result.load(encoded.weights), feeds, device)
        if not found["problems"]:
            encoded.write(force)

    reports = done.reports + [PassReport(each.name, skipped=_NO_CPU_KERNEL) for each in left_out]
    before, after = unoptimized.listing.op_counts, result.listing.op_counts
    warnings = release_warnings(source, saved.listing.release, release) + found.pop("warnings")
    lines = [f"Ops: {before.total()} before, {after.total()} after."]
    if found["problems"]:
        lines += ["The result differs from its source, so nothing was written.", *found["problems"]]
    elif verify:
        old, new = found["seconds"].values()
        lines += [
            f"Time in minigraph: {1000 * old:.1f} ms before, {1000 * new:.1f} ms after.",
            f"Verified on {feeds}: no value moves by more than "
            f"{found['largest_error']:.2g} of its largest element.",
        ]
    else:
        lines.append("NOT VERIFIED: --no-verify was given.")
    written = [] if found["problems"] else list(map(str, reversed(encoded.files)))
    if written:
        lines.append(f"Wrote {' and '.join(written)}, for Paddle {release_text(release)}.")
    document = found | {
        "written": written,
        "verified": verify and not found["problems"],
        "warnings": warnings,
        "ops": {"before": dict(before), "after": dict(after)},
        "passes": [
            asdict(r) | {"near_misses": [m._asdict() for m in r.near_misses]} for r in reports
        ],
    }
    changed = [(op, before[op], after[op]) for op in before | after if before[op] != after[op]]
    counts: list[Any] = [table(["Op", "Before", "After"], changed), ""] if changed else []
    shared.show(
        document,
        as_json,
        *(table(["Pass", "Matches", "Left alone"], map(_row, reports)), ""),
        *counts,
        *lines,
        *(f"Warning: {warning}" for warning in warnings),
    )
    if found["problems"]:
        raise typer.Exit(CHECK_FAILED)


def _verified(
    done: Optimization, read_back: Model, feeds: shared.Feeds, device: Device
) -> dict[str, Any]:
    """The passes may move a value a little, and the file not at all."""
    both = subject(done.model), subject(read_back)
    saving = sameness(*both, feeds.usual(), device, EXACT, further=feeds.further())
    saving.settles = True
    drifts = [
        drift
        for feed, _ in feeds.tried
        for drift in done.drifts(Reference(done.source, feed, device), feed, device)
    ]
    problems = [str(drift) for drift in drifts if drift.is_too_far][:1]
    problems += interface_differences(done.source, read_back) + [str(saving)] * (not saving.is_same)
    before, after = seconds_to_run([done.source, read_back], feeds.first, device)
    return {
        "problems": problems,
        "warnings": weak_evidence(saving),
        "largest_error": max((drift.error for drift in drifts), default=0.0),
        "seconds": {"before": before, "after": after},
    }


def _row(report: PassReport) -> tuple[object, ...]:
    if report.skipped:
        return report.name, "skipped", report.skipped
    reasons = Counter(miss.reason for miss in report.near_misses)
    return report.name, len(report.matches), "; ".join(f"{n}: {why}" for why, n in reasons.items())
