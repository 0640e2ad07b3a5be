"""`minigraph inspect`."""

from pathlib import Path
from typing import Annotated

from rich.table import Table
from typer import Option

from minigraph.cli import model_options as shared
from minigraph.cli.common import command
from minigraph.core import progress
from minigraph.core.types import JsonObject, TensorType
from minigraph.formats.listing import Key
from minigraph.formats.loading import SavedModel
from minigraph.formats.weights import Skimming
from minigraph.migration.dashboard.plain_table import table
from minigraph.models import targets
from minigraph.models.compatibility import Move
from minigraph.models.editing import Edits
from minigraph.models.values import Dataflow, Value, values_of


@command
def inspect(
    model: shared.ModelPath,
    target: Annotated[
        str | None,
        Option(
            metavar="|".join(each.name for each in targets.IN_PADDLE),
            help="Also list what convert would refuse, or warn of, for this Paddle.",
        ),
    ] = None,
    values: Annotated[
        bool, Option("--values", help="List the values that --outputs can cut at.")
    ] = False,
    outputs: shared.Outputs = None,
    fix_shape: shared.FixShapes = None,
    as_json: shared.AsJson = False,
) -> None:
    """Show a model's format, interface and ops, and everything that keeps it from converting."""
    goal = None if target is None else targets.named(target, targets.IN_PADDLE)
    with progress.shown() as step:
        step(f"Reading {model}")
        saved = Edits(outputs or (), fix_shape or ()).applied_to(SavedModel.at(model))
        if has_weights := saved.has_weights:
            saved.adopt_types(saved.read_weights(how=Skimming))
        listing, blockers, warnings = saved.listing, saved.blockers, list[str]()
        if goal:
            blockers, warnings = Move(saved, Path(f"model{goal.suffix}"), goal.version).assess()

    def described(name: str, key: Key) -> JsonObject:
        declared = listing.declarations.get(key)
        return _typed(name, declared.type if declared else None)

    ends = {
        "input": [described(name, key) for name, key in listing.inputs],
        "output": [described(name, key) for name, key in listing.outputs],
    }
    counts = listing.op_counts
    document: JsonObject = {
        "path": str(saved.path),
        "format": listing.ir.lower(),
        "version": listing.version,
        "inputs": ends["input"],
        "outputs": ends["output"],
        "parameters": len(listing.weights),
        "has_weights": has_weights,
        "ops": dict(counts.most_common()),
        "target": target,
        "blockers": [blocker._asdict() for blocker in blockers],
        "warnings": warnings,
    }
    contents = table(["Op", "Count"], counts.most_common())
    if values:
        notable = [v for v in values_of(saved, Dataflow(listing)).values() if v.is_notable]
        document["values"], contents = list(map(_value_document, notable)), _value_table(notable)

    weights = (
        f"{len(listing.weights)} parameter(s){'' if has_weights else ', whose weights are missing'}"
    )
    interface = [(side, *end.values()) for side, found in ends.items() for end in found]
    scope = f" for Paddle {target}" if target else ""
    if blockers:
        verdict = f"{len(blockers)} blocker(s){scope}:"
    else:
        verdict = f"No blockers{scope or ' to loading it; --target lists those for a release'}."
    shared.show(
        document,
        as_json,
        f"{saved.path}: {listing.ir}, {listing.version_text}; {counts.total()} op(s), {weights}",
        "",
        table(["", "Name", "Dtype", "Shape"], interface),
        "",
        contents,
        "",
        verdict,
        *(f"  {blocker}" for blocker in blockers),
        *(f"Warning: {warning}" for warning in warnings),
    )


def _typed(name: str, type: object) -> JsonObject:
    if isinstance(type, TensorType):
        return shared.tensor_json(name, str(type.dtype), type.shape)
    return {"name": name, "dtype": None, "shape": None}


def _value_document(value: Value) -> JsonObject:
    of_op: JsonObject = {"op": value.op, "number": value.number, "blocked": value.is_blocked}
    return _typed(value.name, value.type) | of_op


def _value_table(values: list[Value]) -> Table:
    rows = [(v.name, v.op, v.number, v.type or "?", "yes" * v.is_blocked) for v in values]
    return table(["Value", "Op", "Number", "Type", "Blocked"], rows)
