"""What `convert` and `optimize` found, and wrote."""

from collections import Counter
from dataclasses import dataclass, field

from minigraph.core.types import TensorType
from minigraph.models.client_checks import ClientCheck
from minigraph.models.feeds import Feeds
from minigraph.passes import PassReport
from minigraph.verify.findings import Diff


@dataclass
class Result:
    source: str | None
    """The release of Paddle that saved it, such as "2.6", if the file says."""
    target: str
    """A release of Paddle, or "opset 18"."""
    interface: dict[str, list[tuple[str, TensorType]]]
    """Its "inputs" and "outputs"."""
    is_edited: bool = False
    """By --outputs or --fix-shape."""
    feeds: Feeds | None = None
    """What it was verified on."""
    problems: list[str] = field(default_factory=list)
    """If there is one, nothing is written."""
    warnings: list[str] = field(default_factory=list)
    written: list[str] = field(default_factory=list)
    carried: list[str] = field(default_factory=list)
    """The names of the files that were copied from the source's folder."""
    left_behind: list[str] = field(default_factory=list)

    @property
    def is_verified(self) -> bool:
        return self.feeds is not None and not self.problems


@dataclass
class ConvertResult(Result):
    diff: Diff | None = None
    clients: list[ClientCheck] = field(default_factory=list)
    """They run only a result that minigraph has found no fault with."""


@dataclass
class ExportResult(Result):
    engine_version: str | None = None
    largest_error: float | None = None


@dataclass(kw_only=True)
class OptimizeResult(Result):
    passes: list[PassReport]
    ops_before: Counter[str]
    ops_after: Counter[str]
    largest_error: float | None = None
    seconds: dict[str, float] | None = None
    """For one run, "before" and "after"."""
