"""The inputs that a command runs a model on: those of --feed, or generated ones."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from minigraph.core.places import as_place
from minigraph.core.types import Shape, TensorType
from minigraph.formats.model import Model
from minigraph.kernels.devices import Device, default_place, device_for
from minigraph.models.inputs import Inputs, Trial
from minigraph.models.running import Feed, input_types, read_feed


@dataclass(frozen=True)
class FeedOptions:
    """--feed, --shape, --seed and --place."""

    path: Path | None = None
    shapes: Sequence[str] | None = None
    seed: int = 0
    place: str | None = None
    dropped: Collection[str] = ()
    """Inputs that --outputs has cut away, which the other options may still name."""

    @cached_property
    def device(self) -> Device:
        return device_for(default_place() if self.place is None else as_place(self.place))


class Feeds:
    """The feeds for one model. `tried` records those that have been handed out."""

    def __init__(
        self,
        model: Model,
        options: FeedOptions,
        types: dict[str, TensorType] | None = None,
        is_exact: bool = False,
    ) -> None:
        """`types` narrows those of the model's inputs. `is_exact` is for comparing every bit."""
        self.device, path = options.device, options.path
        if path and options.shapes:
            raise ValueError("--shape is for generated inputs, so it cannot go with --feed")
        types = types or input_types(model)
        given = named_shapes("--shape", options.shapes)
        shapes = {name: shape for name, shape in given.items() if name not in options.dropped}
        self._inputs = Inputs(model, types, shapes, options.seed, self.device)
        self._is_generated, self._is_exact = path is None, is_exact
        self.tried = [
            Trial(read_feed(path, types, options.dropped)) if path else self._inputs.first()
        ]

    @property
    def first(self) -> Feed:
        return self.tried[0].feed

    def usual(self) -> Iterator[Feed]:
        """Those that every comparison runs."""
        yield self.first
        if self._is_generated:
            yield from self._recorded(self._inputs.second(self.tried[0], self._is_exact))

    def further(self) -> Iterator[Feed]:
        """Those to run while the outputs are weak evidence."""
        return self._recorded(self._inputs.further(self.tried[0], self._is_exact))

    def _recorded(self, trials: Iterable[Trial]) -> Iterator[Feed]:
        for trial in trials:
            self.tried.append(trial)
            yield trial.feed

    def __str__(self) -> str:
        return "; ".join(map(str, self.tried))


def named_shapes(
    option: str, texts: Sequence[str] | None, allows_open: bool = False
) -> dict[str, Shape]:
    chosen, size = {}, "(?:[0-9]+|-1)" if allows_open else "[0-9]+"
    for text in texts or ():
        if not (match := re.fullmatch(f"(.+)=({size}(?:, ?{size})*)?", text)):
            raise ValueError(f"{option} takes a name and sizes, as in x=1,3,48,96, not {text!r}")
        if match[1] in chosen:
            raise ValueError(f"{option} names {match[1]!r} twice")
        chosen[match[1]] = tuple(map(int, re.findall(size, match[2] or "")))
    return chosen
