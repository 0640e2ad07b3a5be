"""What `convert` and `optimize` do: read, encode, read back, compare, and only then write."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from minigraph.core.files import BadFile, write_whole
from minigraph.formats import folders
from minigraph.formats.listing import LEGACY_RELEASE, PIR_RELEASES
from minigraph.formats.loading import SavedModel
from minigraph.formats.model import Model
from minigraph.formats.saving import Encoded
from minigraph.ir.common.history import Release
from minigraph.ir.onnx_rules import OPSET
from minigraph.models.compatibility import Move
from minigraph.models.conversion import (
    interface_differences,
    release_text,
    weak_evidence,
    weak_outputs,
)
from minigraph.models.destinations import require_free
from minigraph.models.feeds import FeedOptions, Feeds
from minigraph.models.offloading import EngineDiff, Offloading, Settings, reference_for
from minigraph.models.optimization import Optimization, seconds_to_run
from minigraph.models.rewriting import Drift, Reference
from minigraph.models.running import Feed, as_side
from minigraph.offload import OnnxRuntime
from minigraph.offload.manager import exported
from minigraph.passes import PassReport, registry
from minigraph.verify.divergence import weakness
from minigraph.verify.findings import Diff
from minigraph.verify.sameness import sameness
from minigraph.verify.tolerances import EXACT

if TYPE_CHECKING:
    from onnx import ModelProto

_NO_CPU_KERNEL = "Paddle's CPU builds cannot run the fused op; --keep-fused applies it anyway"


class Options(NamedTuple):
    feed: FeedOptions = FeedOptions()
    verify: bool = True
    force: bool = False
    on_step: Callable[[str], None] = lambda step: None
    accepted: Sequence[str] = ()
    """Ops whose blockers for the target are to become warnings."""


@dataclass
class Result:
    target: str
    """A release of Paddle such as "3.3", or "opset 18"."""
    feeds: Feeds | None = None
    """What it was verified on."""
    problems: list[str] = field(default_factory=list)
    """If there is one, nothing is written."""
    warnings: list[str] = field(default_factory=list)
    written: list[str] = field(default_factory=list)

    @property
    def is_verified(self) -> bool:
        return self.feeds is not None and not self.problems


@dataclass
class ConvertResult(Result):
    diff: Diff | None = None


@dataclass
class ExportResult(Result):
    largest_error: float | None = None


@dataclass(kw_only=True)
class OptimizeResult(Result):
    passes: list[PassReport]
    ops_before: Counter[str]
    ops_after: Counter[str]
    largest_error: float | None = None
    seconds: dict[str, float] | None = None
    """For one run, "before" and "after"."""


def convert(model: Path, output: Path, target: str | None, options: Options) -> ConvertResult:
    """To a .json or a .pdmodel, which must give the same bits as the source."""
    version, release = _format_version(output, target)
    options.on_step(f"Reading {model}")
    saved = _read(model, [output, folders.weights_file(output)], options)
    source = saved.load()

    options.on_step("Converting")
    move = Move(saved, output, version, options.accepted)
    port = move.convert(source)
    encoded = port.encoded
    encoded.check_shared_weights()
    result = ConvertResult(release_text(release), warnings=port.warnings)

    if options.verify:
        options.on_step("Verifying")
        read_back = port.read_back.load(encoded.weights)
        result.feeds = Feeds(source, options.feed, is_exact=True)
        result.diff = _compare_bits(source, read_back, result.feeds)
        result.problems = _problems(source, read_back, result.diff)
        result.warnings += weak_evidence(result.diff)
    if not result.problems:
        options.on_step("Writing")
        result.written = _write(encoded, options)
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
    version, release = _format_version(output, target)
    chosen = list(map(registry.named, pass_names)) if pass_names else registry.every_pass()
    skipped = [each for each in chosen if each.needs_gpu_in_paddle and not keep_fused]
    options.on_step(f"Reading {model}")
    saved = _read(model, [output, folders.weights_file(output)], options)
    source = saved.load()

    options.on_step("Optimising")
    move = Move(saved, output, version, options.accepted)
    optimized = Optimization(source, [each for each in chosen if each not in skipped])
    port = move.port(optimized.model)
    before, after, encoded = saved, port.read_back, port.encoded
    encoded.check_shared_weights()
    if before.listing.ir != after.listing.ir:  # count in one IR: PIR has ops for constants
        before = move.convert(source).read_back
    result = OptimizeResult(
        release_text(release),
        warnings=port.warnings,
        passes=optimized.reports + [PassReport(p.name, skipped=_NO_CPU_KERNEL) for p in skipped],
        ops_before=before.listing.op_counts,
        ops_after=after.listing.op_counts,
    )

    if options.verify:
        options.on_step("Verifying")
        result.feeds = feeds = Feeds(source, options.feed)
        read_back, device = after.load(encoded.weights), feeds.device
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
    if not result.problems:
        result.written = _write(encoded, options)
    return result


def export(model: Path, output: Path, options: Options) -> ExportResult:
    """To an .onnx, whose values in ONNX Runtime must be within a tolerance of the source's."""
    saved = _read(model, [output], options)
    options.on_step("Exporting")
    source = saved.load()
    onnx_model = exported(source.program, source.inputs, source.outputs, dict(source.weights))
    result = ExportResult(f"opset {OPSET}")
    if options.verify:
        options.on_step("Verifying")
        result.feeds = Feeds(source, options.feed)
        _verify_export(source, onnx_model, result.feeds, result)
    if not result.problems:
        write_whole({output: onnx_model.SerializeToString()}, options.force)
        result.written = [str(output)]
    return result


def _format_version(output: Path, target: str | None) -> tuple[int, Release]:
    """The version of the format, and the release that it is for."""
    if output.suffix.lower() not in folders.SUFFIXES.values():
        raise BadFile(
            output,
            "the output must end in .json, for PIR, or in .pdmodel, for legacy; "
            "convert also writes .onnx",
        )
    releases = PIR_RELEASES if folders.ir_of(output) == "PIR" else {0: LEGACY_RELEASE}
    by_text = {release_text(release): (version, release) for version, release in releases.items()}
    if target is not None and target not in by_text:
        raise ValueError(
            f"--target for a {output.suffix} must be {' or '.join(by_text)}, not {target!r}"
        )
    return by_text[target or max(by_text)]


def _read(model: Path, outputs: Sequence[Path], options: Options) -> SavedModel:
    saved = SavedModel.at(model)
    require_free(outputs, [saved], options.feed.path, options.force)
    return saved


def _write(encoded: Encoded, options: Options) -> list[str]:
    encoded.write(options.force)
    return list(map(str, reversed(encoded.files)))


def _compare_bits(model: Model, read_back: Model, feeds: Feeds) -> Diff:
    a, b = as_side(model), as_side(read_back)
    diff = sameness(a, b, feeds.usual(), feeds.device, EXACT, further=feeds.further())
    diff.accepts_weak_outputs = True
    return diff


def _problems(source: Model, read_back: Model, diff: Diff) -> list[str]:
    return interface_differences(source, read_back) + ([] if diff.is_same else [str(diff)])


def _verify_export(
    source: Model, onnx_model: "ModelProto", feeds: Feeds, result: ExportResult
) -> None:
    """Checks the file's outputs, and the intermediate values that the same ONNX rules give."""
    try:
        engine = OnnxRuntime()
        session = engine.compile(onnx_model, {})
    except ValueError as error:
        raise ValueError(f"{error}\n--no-verify exports it all the same") from None
    outputs = {output.name: output.operand for output in source.outputs}
    offloading = Offloading(source, Settings(engine))
    drifts: list[Drift] = []
    weak: dict[str, str | None] = dict.fromkeys(outputs, "it has not run")

    def first_problem(feed: Feed) -> str | None:
        reference = reference_for(engine, source, feed, feeds.device)
        arrays = session.run([feed[operand.name] for operand in source.inputs])
        of_outputs = list(map(reference.drift, outputs.values(), arrays))
        by_op = EngineDiff(offloading, reference, feed, feeds.device)
        drifts.extend([*of_outputs, *by_op.inner])
        for name, operand in outputs.items():
            weak[name] = weak[name] and weakness(reference.arrays[operand])
        return next((str(d) for d in (by_op.first, *of_outputs) if d and d.is_too_far), None)

    problem = next(filter(None, map(first_problem, feeds.usual())), None)
    further = feeds.further()
    while not problem and any(weak.values()) and (feed := next(further, None)) is not None:
        problem = first_problem(feed)
    result.problems = [problem] if problem else []
    result.warnings = weak_outputs(weak)
    result.largest_error = max(drift.error for drift in drifts)
