"""The arguments and the output that the commands for models share."""

import json
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer
from rich.table import Table
from typer import Argument, Option

from minigraph.cli.common import console
from minigraph.core.text import printable
from minigraph.core.types import Json, JsonObject

ModelPath = Annotated[Path, Argument(metavar="MODEL", help="A model's file, prefix or folder.")]
OutputPath = Annotated[
    Path, Option("--output", "-o", help="OUT.json or OUT.pdmodel, with OUT.pdiparams beside it.")
]
Target = Annotated[
    str | None,
    Option(metavar="3.0|3.1|3.2|3.3", help="The Paddle that a .json is for. Default: 3.3."),
]
Accept = Annotated[
    list[str] | None,
    Option(metavar="OP", help="Write it, though this op differs in the target. May be repeated."),
]
Outputs = Annotated[
    list[str] | None,
    Option(
        metavar="[NAME=]VALUE",
        help="End the model at this value, as `inspect --values` names it. May be repeated.",
    ),
]
FixShapes = Annotated[
    list[str] | None,
    Option(
        "--fix-shape",
        metavar="x=1,3,48,320",
        help="Give an input these sizes in the file; -1 stays open. May be repeated.",
    ),
]
AsJson = Annotated[bool, Option("--json", help="Print one JSON object instead of tables.")]
Force = Annotated[bool, Option("--force", help="Replace files that exist.")]
PlaceName = Annotated[
    str | None, Option("--place", metavar="cpu|gpu", help="Default: the GPU, if there is one.")
]
FeedPath = Annotated[
    Path | None, Option("--feed", help="An .npz with an array for each input, or an .npy for one.")
]
Shapes = Annotated[
    list[str] | None,
    Option("--shape", metavar="x=1,3,48,96", help="A generated input's shape. May be repeated."),
]
MaxIterations = Annotated[int, Option(min=0, help="A loop that runs longer is an error.")]
MAX_ITERATIONS = 100_000
Seed = Annotated[int, Option(min=0, help="For generated inputs.")]


def show(document: JsonObject, as_json: bool, *parts: str | Table) -> None:
    if as_json:
        typer.echo(json.dumps(_finite(document), indent=1, allow_nan=False))
        return
    for part in parts:
        console().print(
            printable(part) if isinstance(part, str) else part, soft_wrap=isinstance(part, str)
        )


def tensor_json(name: str, dtype: str, shape: Sequence[int]) -> JsonObject:
    return {"name": name, "dtype": dtype, "shape": list(shape)}


def _finite(value: Json) -> Json:
    """JSON has no infinity, so that is the string "inf"."""
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_finite, value))
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value
