"""What `convert` does for ONNX: export, compare in ONNX Runtime, and only then write."""

import math
from pathlib import Path
from typing import TYPE_CHECKING

from minigraph.formats import annotations
from minigraph.formats.model import Model
from minigraph.ir.onnx_rules import OPSET
from minigraph.models import targets
from minigraph.models.conversion import interface, weak_outputs
from minigraph.models.destinations import Folder
from minigraph.models.feeds import Feeds
from minigraph.models.offloading import EngineDiff, Offloading, Settings, reference_for
from minigraph.models.options import Options
from minigraph.models.results import ExportResult
from minigraph.models.rewriting import Drift
from minigraph.models.running import Feed
from minigraph.models.tasks import Task
from minigraph.offload import OnnxRuntime
from minigraph.offload.libraries import library
from minigraph.offload.manager import exported
from minigraph.verify.divergence import weakness

if TYPE_CHECKING:
    from onnx import ModelProto

_LEEWAY = 4
"""How many times as far a value may move in the runtime as rounding alone moves one here."""


def export(model: Path, output: Path | Folder, options: Options) -> ExportResult:
    """To an .onnx, whose values in ONNX Runtime must be within a tolerance of the source's."""
    task = Task.begun(model, output, targets.ONNX, options)
    options.on_step("Exporting")
    source = task.saved.load()
    onnx_model = exported(source.program, source.inputs, source.outputs, dict(source.weights))
    if noted := annotations.as_json(source):
        onnx_model.metadata_props.add(key="paddle_annotations", value=noted)
    result = ExportResult(task.release, f"opset {OPSET}", interface(source))
    if options.verify:
        options.on_step("Verifying")
        result.feeds = Feeds(source, task.options.feed)
        _verify(source, onnx_model, result.feeds, result)
    task.finish(result, onnx_model.SerializeToString())
    return result


def _verify(source: Model, onnx_model: "ModelProto", feeds: Feeds, result: ExportResult) -> None:
    """Checks the file's outputs, and the intermediate values that the same ONNX rules give."""
    try:
        engine = OnnxRuntime()
        engine.shares_memory = True
        session = engine.compile(onnx_model, {})
    except ValueError as error:
        raise ValueError(f"{error}\n--no-verify exports it all the same") from None
    result.engine_version = library("onnxruntime").__version__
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
        if by_op.first and math.isfinite(by_op.first.error) and not by_op.is_from_fusion:
            return _beyond_rounding(by_op, of_outputs, result.warnings)
        return next((str(d) for d in (by_op.first, *of_outputs) if d and d.is_too_far), None)

    problem = next(filter(None, map(first_problem, feeds.usual())), None)
    further = feeds.further()
    while not problem and any(weak.values()) and (feed := next(further, None)) is not None:
        problem = first_problem(feed)
    result.problems = [problem] if problem else []
    result.warnings += weak_outputs(weak)
    result.largest_error = max(drift.error for drift in drifts)


def _beyond_rounding(by_op: EngineDiff, of_outputs: list[Drift], warnings: list[str]) -> str | None:
    """A network may magnify rounding past any limit, though each op is right by itself."""
    if wrong := next((drift for drift in by_op.on_like_operands() if drift.is_too_far), None):
        return str(wrong)
    limit = _LEEWAY * by_op.from_rounding()
    if not all(drift.error <= limit for drift in (*by_op.inner, *of_outputs) if drift.is_too_far):
        return str(by_op.first)
    if not warnings and (moved := next((d for d in of_outputs if d.is_too_far), None)):
        warnings.append(f"each op agrees by itself, but the model magnifies rounding: {moved}")
    return None
