"""The arguments and the output of the commands that can use an engine."""

from collections import Counter
from typing import Annotated

from rich.table import Table
from typer import Option

from minigraph.core.types import JsonObject
from minigraph.migration.dashboard.plain_table import table
from minigraph.models.feeds import named_shapes
from minigraph.models.offloading import Offloading, Settings
from minigraph.offload.onnx_runtime import as_engine

EngineName = Annotated[
    str | None,
    Option(
        "--engine",
        metavar="onnxruntime[:PROVIDER]",
        help="Offload. PROVIDER is cpu (the default), cuda, tensorrt or tensorrt:float16.",
    ),
]
Deny = Annotated[
    list[str] | None, Option(metavar="OP", help="Keep this op from the engine. May be repeated.")
]
MinSize = Annotated[int, Option(min=1, help="Smaller subgraphs stay on minigraph's kernels.")]
RangeShapes = Annotated[
    list[str] | None,
    Option(metavar="x=1,3,48,96", help="The engine's range for an input. May be repeated."),
]


def settings(
    engine: str | None, deny: list[str] | None, min_size: int, *range_shapes: list[str] | None
) -> Settings | None:
    if engine is None:
        if deny or min_size != 1 or any(range_shapes):
            raise ValueError("--deny, --min-subgraph-size and the shapes' ranges need --engine")
        return None
    options = ("--min-shape", "--opt-shape", "--max-shape")
    bounds = [
        named_shapes(option, given) for option, given in zip(options, range_shapes, strict=False)
    ]
    if len({frozenset(each) for each in bounds}) > 1:
        raise ValueError(f"{', '.join(options)} must name the same inputs")
    shapes = {name: [each[name] for each in bounds] for name in (bounds[0] if bounds else ())}
    return Settings(as_engine(engine), deny or (), min_size, shapes)


def as_document(offloaded: Offloading) -> JsonObject:
    return {
        "name": offloaded.settings.engine.name,
        "subgraphs": len(offloaded.result.subgraphs),
        "left_behind": [miss._asdict() for miss in offloaded.result.left_behind],
    }


def as_text(offloaded: Offloading) -> list[str | Table]:
    stays = Counter((miss.op, miss.reason) for miss in offloaded.result.left_behind)
    rows = [(op, count, reason) for (op, reason), count in stays.items()]
    summary = (
        f"{offloaded.settings.engine.name} has {len(offloaded.result.subgraphs)} subgraph(s), and "
        f"{stays.total()} op(s) stayed behind."
    )
    return [summary, table(["Op", "Times", "Why"], rows), ""] if rows else [summary]
