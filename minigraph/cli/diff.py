"""`minigraph diff`."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from minigraph.cli import engine_options as engines
from minigraph.cli import model_options as shared
from minigraph.cli.common import CHECK_FAILED, command
from minigraph.cli.engine_diff import diff_on_engine
from minigraph.core import progress, shapes
from minigraph.core.files import write_whole
from minigraph.core.types import JsonObject, TensorType
from minigraph.formats.loading import SavedModel
from minigraph.formats.model import Model
from minigraph.ir import pir
from minigraph.ir.common.operand import Operand
from minigraph.ir.common.program import BaseProgram
from minigraph.migration.dashboard.plain_table import table
from minigraph.models import reduction
from minigraph.models.conversion import interface_differences, weak_evidence
from minigraph.models.destinations import require_free
from minigraph.models.feeds import FeedOptions, Feeds
from minigraph.models.running import as_side, input_types
from minigraph.verify.compare import bit_difference
from minigraph.verify.findings import Diff
from minigraph.verify.sameness import sameness
from minigraph.verify.tolerances import EXACT, Tolerance


@command
def diff(
    a: Annotated[Path, Argument(help="A model's file, prefix or folder.")],
    b: Annotated[Path | None, Argument(help="Another, in either format; or give --engine.")] = None,
    grad: Annotated[bool, Option("--grad", help="Compare the backward passes too.")] = False,
    atol: Annotated[
        float | None, Option(min=0, help="With a tolerance, even 0, runs that agree are enough.")
    ] = None,
    rtol: Annotated[float | None, Option(min=0, help="Relative to B's element.")] = None,
    reduce: Annotated[
        Path | None, Option(metavar="DIR", help="Write the first op that differs as a test.")
    ] = None,
    feed: shared.FeedPath = None,
    shape: shared.Shapes = None,
    seed: shared.Seed = 0,
    place: shared.PlaceName = None,
    engine: engines.EngineName = None,
    deny: engines.Deny = None,
    min_subgraph_size: engines.MinSize = 1,
    max_iterations: shared.MaxIterations = shared.MAX_ITERATIONS,
    force: shared.Force = False,
    as_json: shared.AsJson = False,
) -> None:
    """Run two models, or one with and without an engine, and name the first op that differs."""
    inputs = FeedOptions(feed, shape, seed, place)
    device, tolerance = inputs.device, Tolerance.given(rtol, atol)
    if (b is None) == (engine is None):
        raise ValueError("give either a second model or --engine")
    settings = engines.settings(engine, deny, min_subgraph_size)
    if b is None:
        if grad or reduce:
            raise ValueError("--grad and --reduce are for two models, and cannot go with --engine")
        assert settings
        model = SavedModel.at(a).load()
        diff_on_engine(model, settings, Feeds(model, inputs), tolerance, as_json)
        return
    paths = (
        [reduce / name for name in (reduction.TEST_FILE, reduction.ARRAYS_FILE)] if reduce else []
    )
    with progress.shown() as step:
        step("Reading")
        saved = [SavedModel.at(a), SavedModel.at(b)]
        require_free(paths, saved, [feed], force)
        ours, theirs = (each.load() for each in saved)
        types = _common_input_types(ours, theirs)
        for operand in [*_operands(ours.program), *_operands(theirs.program)]:
            operand.stops = None  # so that gradients pass through every op
        step("Comparing")
        feeds = Feeds(ours, inputs, types, is_exact=tolerance in (None, EXACT))
        found = sameness(
            as_side(ours), as_side(theirs), feeds.usual(), device, tolerance, grad, feeds.further()
        )
        found.interface = _order_difference(found, ours, theirs)
        if tolerance is None:
            found.interface = found.interface or _size_difference(ours, theirs)
        written = paths if found.incidents else []
        if reduce and written:
            files = reduction.reduced(found.incidents, tolerance or EXACT)
            write_whole({reduce / name: content for name, content in files.items()}, force)

    notes = [*interface_differences(ours, theirs), *_weight_differences(ours, theirs)]
    notes += weak_evidence(found)
    if grad and all(row.phase == "forward" for row in found.ops):
        notes.append("no gradient reaches an input or a parameter, so only results were compared")
    ops = [
        (
            r.phase,
            r.op,
            _op_number(r.location),
            r.other_op,
            _op_number(r.other_location),
            f"{r.error:.3g}",
            "DIFFERS" if r.difference else "",
        )
        for r in found.ops
    ]
    outputs = [
        (o.name or "", o.other_name or "", f"{o.error:.3g}", o.difference or "")
        for o in found.outputs
        if o.difference or not (o.name or "").endswith("@GRAD")
    ]
    shared.show(
        as_document(found) | {"notes": notes, "written": list(map(str, written))},
        as_json,
        table(["Pass", "A's op", "Number", "B's op", "Number", "Largest error", ""], ops),
        "",
        table(["A's output", "B's output", "Largest error", ""], outputs),
        "",
        f"Input: {feeds}",
        *(f"Note: {note}" for note in notes),
        str(found),
        *(f"Wrote {path}" for path in written),
    )
    if not found.is_same:
        raise typer.Exit(CHECK_FAILED)


def as_document(found: Diff, with_ops: bool = True) -> JsonObject:
    return {
        "same": found.is_same,
        "first_difference": found.first and found.first._asdict(),
        "verdict": str(found),
        "runs": found.runs,
        "same_graphs": found.is_proved,
        "graph_differences": found.graph_differences,
        "not_shown": found.not_shown,
        "compared": len(found.ops),
        "unmatched": dict(zip("ab", found.unmatched, strict=True)),
        "outputs": [output._asdict() for output in found.outputs],
        **({"ops": [row._asdict() for row in found.ops]} if with_ops else {}),
    }


def _operands(program: BaseProgram) -> Sequence[Operand]:
    if isinstance(program, pir.Program):
        return [value for op in program.global_block().walk() for value in op.values]
    return program.list_vars()


def _op_number(location: str) -> str:
    """The numbers in "op 12 of FILE, in iteration 3"."""
    return re.sub(r"^op | of .*?(?=(, in iteration [\d.]+)?$)", "", location)


def _common_input_types(a: Model, b: Model) -> dict[str, TensorType]:
    """The types of the inputs that both models take."""
    ours, theirs = input_types(a), input_types(b)
    if ours.keys() != theirs.keys() or not all(
        type.dtype is theirs[name].dtype and shapes.compatible(type.shape, theirs[name].shape)
        for name, type in ours.items()
    ):
        texts = [", ".join(f"{n} {type}" for n, type in each.items()) for each in (ours, theirs)]
        raise ValueError(f"the models cannot take the same input: A takes {texts[0]}; B {texts[1]}")
    return {n: t._replace(shape=shapes.common([t.shape, theirs[n].shape])) for n, t in ours.items()}


def _order_difference(found: Diff, a: Model, b: Model) -> str | None:
    """Clients feed and fetch by position."""
    partners = {output.name: output.other_name or "" for output in found.outputs}
    for side, ours, theirs in (
        ("outputs", [partners.get(y.name, "") for y in a.outputs], [y.name for y in b.outputs]),
        ("inputs", [x.name for x in a.inputs], [x.name for x in b.inputs]),
    ):
        if ours != theirs and set(ours) == set(theirs):
            order = [theirs.index(name) for name in ours]
            return f"the {side} are in another order: A's are B's numbers {order}"
    return None


def _size_difference(a: Model, b: Model) -> str | None:
    """As where an export has fixed the batch size."""
    theirs = input_types(b)
    unlike = ((name, type) for name, type in input_types(a).items() if type != theirs[name])
    return next((f"A takes {n!r} as {type}, and B as {theirs[n]}" for n, type in unlike), None)


def _weight_differences(a: Model, b: Model) -> list[str]:
    names = [n for n in a.weights if n in b.weights and bit_difference(a.weights[n], b.weights[n])]
    return [f"{len(names)} parameter(s) differ, such as {names[0]!r}"] if names else []
