"""What `convert` and `optimize` do: read, encode, read back, compare, and only then write."""

from collections.abc import Sequence
from pathlib import Path

from minigraph.formats.model import Model
from minigraph.models import targets
from minigraph.models.client_checks import client_checks
from minigraph.models.compatibility import Move
from minigraph.models.conversion import interface, interface_differences, weak_evidence
from minigraph.models.destinations import Folder, output_target
from minigraph.models.feeds import Feeds
from minigraph.models.optimization import Optimization, seconds_to_run
from minigraph.models.options import Options
from minigraph.models.results import ConvertResult, OptimizeResult
from minigraph.models.rewriting import Reference
from minigraph.models.running import as_side
from minigraph.models.tasks import Task
from minigraph.passes import PassReport, registry
from minigraph.verify.findings import Diff
from minigraph.verify.sameness import sameness
from minigraph.verify.tolerances import EXACT

_NO_CPU_KERNEL = "Paddle's CPU builds cannot run the fused op; --keep-fused applies it anyway"


def convert(
    model: Path, output: Path | Folder, target: str | None, options: Options
) -> ConvertResult:
    """To a .json or a .pdmodel, which must give the same bits as the source."""
    task = Task.begun(model, output, output_target(output, target, targets.IN_PADDLE), options)
    source = task.saved.load()

    options.on_step("Converting")
    port = _move(task).convert(source)
    encoded = port.encoded
    encoded.check_shared_weights()
    result = ConvertResult(task.release, task.destination.target.name, interface(source))
    result.warnings += port.warnings

    if options.verify:
        options.on_step("Verifying")
        read_back = port.read_back.load(encoded.weights, source.weights)
        result.feeds = Feeds(source, task.options.feed, is_exact=True)
        result.diff = _compare_bits(source, read_back, result.feeds)
        result.problems = _problems(source, read_back, result.diff)
        result.warnings += weak_evidence(result.diff)
    if not result.problems:
        result.clients = client_checks(source, encoded, port.client_faults, task.options)
        result.problems = [str(check.verdict) for check in result.clients if not check.has_passed]
    task.finish(result, encoded)
    return result


def optimize(
    model: Path,
    output: Path,
    target: str | None,
    options: Options,
    pass_names: Sequence[str] | None = None,
    keep_fused: bool = False,
) -> OptimizeResult:
    """The passes may move a value within a tolerance, and saving it must not move it at all."""
    chosen = list(map(registry.named, pass_names)) if pass_names else registry.every_pass()
    skipped = [each for each in chosen if each.needs_gpu_in_paddle and not keep_fused]
    task = Task.begun(model, output, output_target(output, target, targets.IN_PADDLE), options)
    source = task.saved.load()

    options.on_step("Optimising")
    move = _move(task)
    optimized = Optimization(source, [each for each in chosen if each not in skipped])
    port = move.port(optimized.model)
    # Like with like: the target may need ops for constants, and for detours.
    before, after, encoded = move.convert(source).read_back, port.read_back, port.encoded
    encoded.check_shared_weights()
    result = OptimizeResult(
        task.release,
        task.destination.target.name,
        interface(source),
        warnings=port.warnings,
        passes=optimized.reports + [PassReport(p.name, skipped=_NO_CPU_KERNEL) for p in skipped],
        ops_before=before.listing.op_counts,
        ops_after=after.listing.op_counts,
    )

    if options.verify:
        options.on_step("Verifying")
        result.feeds = feeds = Feeds(source, task.options.feed)
        read_back, device = after.load(encoded.weights, optimized.model.weights), feeds.device
        diff = _compare_bits(optimized.model, read_back, feeds)
        drifts = [
            drift
            for feed, _ in feeds.tried
            for drift in optimized.drifts(Reference(source, feed, device), feed, device)
        ]
        result.problems = [str(drift) for drift in drifts if drift.is_too_far][:1]
        result.problems += _problems(source, read_back, diff)
        result.warnings += weak_evidence(diff)
        result.largest_error = max((drift.error for drift in drifts), default=0.0)
        old, new = seconds_to_run([source, read_back], feeds.first, device)
        result.seconds = {"before": old, "after": new}
    task.finish(result, encoded)
    return result


def _move(task: Task) -> Move:
    """Among several models, an accepted op need not be in each."""
    plan = task.saved, task.destination.path, task.destination.target.version
    accepted = task.options.accepted
    if accepted and task.options.other_inputs:
        blocking = {blocker.op.removeprefix("pd_op.") for blocker in Move(*plan).assess()[0]}
        accepted = [name for name in accepted if name.removeprefix("pd_op.") in blocking]
    return Move(*plan, accepted)


def _compare_bits(model: Model, read_back: Model, feeds: Feeds) -> Diff:
    a, b = as_side(model), as_side(read_back)
    diff = sameness(a, b, feeds.usual(), feeds.device, EXACT, further=feeds.further())
    diff.accepts_weak_outputs = True
    return diff


def _problems(source: Model, read_back: Model, diff: Diff) -> list[str]:
    return interface_differences(source, read_back) + ([] if diff.is_same else [str(diff)])
