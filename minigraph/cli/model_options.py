"""The arguments and the output that the commands for models share."""

import json
import math
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer
from rich.console import Console
from rich.table import Table
from rich.text import Text
from typer import Argument, Option

from minigraph.cli.common import console, refuse_to_overwrite
from minigraph.core.files import BadFile, require_writable
from minigraph.core.places import as_place
from minigraph.core.text import printable
from minigraph.core.types import TensorType
from minigraph.formats import folders
from minigraph.formats.listing import LEGACY_RELEASE, PIR_RELEASES
from minigraph.formats.loading import SavedModel
from minigraph.formats.model import Model
from minigraph.ir.common.storage import Release
from minigraph.kernels.devices import Device, default_place, device_for
from minigraph.models.conversion import release_text
from minigraph.models.inputs import Inputs, Trial
from minigraph.models.running import Feed, input_types, read_feed

ModelPath = Annotated[Path, Argument(metavar="MODEL", help="A model's file, prefix or folder.")]
OutputPath = Annotated[
    Path, Option("--output", "-o", help="OUT.json or OUT.pdmodel, with OUT.pdiparams beside it.")
]
Target = Annotated[
    str | None,
    Option(metavar="3.0|3.1|3.2|3.3", help="The Paddle that a .json is for. Default: 3.3."),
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


def device_named(place: str | None) -> Device:
    return device_for(default_place() if place is None else as_place(place))


def target_of(output: Path, target: str | None) -> tuple[int, Release]:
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


class Feeds:
    """The file that --feed names, or generated inputs. It remembers those that it has given out."""

    def __init__(
        self,
        model: Model,
        path: Path | None,
        shapes: list[str] | None,
        seed: int,
        device: Device,
        types: dict[str, TensorType] | None = None,
        is_exact: bool = False,
    ) -> None:
        """`types` narrows those of the model's inputs. `is_exact` is for comparing every bit."""
        if path and shapes:
            raise ValueError("--shape is for generated inputs, so it cannot go with --feed")
        types = types or input_types(model)
        self._inputs = Inputs(model, types, named_shapes("--shape", shapes), seed, device)
        self._is_generated, self._is_exact = path is None, is_exact
        self.tried = [Trial(read_feed(path, types)) if path else self._inputs.first()]

    @property
    def first(self) -> Feed:
        return self.tried[0].feed

    def usual(self) -> Iterator[Feed]:
        yield self.first
        if self._is_generated:
            yield from self._noted(self._inputs.second(self.tried[0], self._is_exact))

    def further(self) -> Iterator[Feed]:
        return self._noted(self._inputs.further(self.tried[0], self._is_exact))

    def _noted(self, trials: Iterable[Trial]) -> Iterator[Feed]:
        for trial in trials:
            self.tried.append(trial)
            yield trial.feed

    def __str__(self) -> str:
        return "; ".join(map(str, self.tried))


def named_shapes(option: str, texts: list[str] | None) -> dict[str, tuple[int, ...]]:
    chosen = {}
    for text in texts or ():
        if not (match := re.fullmatch(r"(.+)=([0-9]+(?:, ?[0-9]+)*)?", text)):
            raise ValueError(f"{option} takes a name and sizes, as in x=1,3,48,96, not {text!r}")
        chosen[match[1]] = tuple(map(int, re.findall("[0-9]+", match[2] or "")))
    return chosen


def require_free(
    outputs: Sequence[Path], sources: Iterable[SavedModel], feed: Path | None, force: bool
) -> None:
    files = [path for saved in sources for path in (saved.path, *saved.weight_files())]
    refuse_to_overwrite(outputs, [*files, *filter(None, [feed])])
    for path in outputs:
        if os.path.isdir(path):
            raise BadFile(path, "it is a folder")
        require_writable(path, force)


@contextmanager
def progress() -> Iterator[Callable[[str], None]]:
    """Yields a function that shows the step under way, on a terminal only."""
    if not sys.stderr.isatty():
        yield lambda step: None
        return
    with Console(stderr=True).status("") as status:
        yield lambda step: status.update(Text(printable(step)))


def show(document: dict[str, Any], as_json: bool, *parts: str | Table) -> None:
    if as_json:
        typer.echo(json.dumps(_finite(document), indent=1, allow_nan=False))
        return
    for part in parts:
        console().print(
            printable(part) if isinstance(part, str) else part, soft_wrap=isinstance(part, str)
        )


def typed(name: str, dtype: object, shape: Sequence[int]) -> dict[str, Any]:
    return {"name": name, "dtype": str(dtype), "shape": list(shape)}


def _finite(value: Any) -> Any:
    """JSON has no infinity, so that is the string "inf"."""
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_finite, value))
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value
