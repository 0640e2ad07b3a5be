"""The arguments and the output of the commands that can use an engine."""

from collections import Counter
from typing import Annotated, Any

from typer import Option

from minigraph.cli.model_options import named_shapes
from minigraph.migration.dashboard.plain_table import table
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
Ends = Annotated[
    list[str] | None,
    Option(metavar="x=1,3,48,96", help="The engine's range for an input. May be repeated."),
]


def settings(
    engine: str | None, deny: list[str] | None, min_size: int, *ends: list[str] | None
) -> Settings | None:
    if engine is None:
        if deny or min_size != 1 or any(ends):
            raise ValueError("--deny, --min-subgraph-size and the shapes' ranges need --engine")
        return None
    options = ("--min-shape", "--opt-shape", "--max-shape")
    three = [named_shapes(option, given) for option, given in zip(options, ends, strict=False)]
    if len({frozenset(each) for each in three}) > 1:
        raise ValueError(f"{', '.join(options)} must name the same inputs")
    shapes = {name: [each[name] for each in three] for name in (three[0] if three else ())}
    return Settings(as_engine(engine), deny or (), min_size, shapes)


def as_document(done: Offloading) -> dict[str, Any]:
    return {
        "name": done.settings.engine.name,
        "subgraphs": len(done.result.subgraphs),
        "left_behind": [miss._asdict() for miss in done.result.left_behind],
    }


def as_text(done: Offloading) -> list[Any]:
    stays = Counter((miss.op, miss.reason) for miss in done.result.left_behind)
    rows = [(op, count, reason) for (op, reason), count in stays.items()]
    return [
        f"{done.settings.engine.name} has {len(done.result.subgraphs)} subgraph(s), and "
        f"{stays.total()} op(s) stayed behind.",
        *([table(["Op", "Times", "Why"], rows), ""] if rows else []),
    ]
