"""The share of an op's own lines and branches that ran, from `coverage json`."""

from pathlib import Path
from typing import NamedTuple, TypedDict

import msgspec

from minigraph.core.files import BadFile, read_json
from minigraph.migration.records import OpFacts


class Share(NamedTuple):
    part: int
    whole: int

    def __str__(self) -> str:
        """Rounded down, so that only full coverage shows as 100%."""
        return f"{100 * self.part // self.whole}%" if self.whole else "n/a"


class Coverage(NamedTuple):
    lines: Share
    branches: Share


class _File(TypedDict):
    executed_lines: list[int]
    missing_lines: list[int]
    executed_branches: list[tuple[int, int]]
    missing_branches: list[tuple[int, int]]


class _Report(TypedDict):
    files: dict[str, _File]


class CoverageReport:
    def __init__(self, path: Path) -> None:
        try:
            files = msgspec.convert(read_json(path), _Report)["files"]
        except msgspec.ValidationError as error:
            raise BadFile(
                path, f"it is not what `coverage json` writes after a run with --branch: {error}"
            ) from None
        self._files = {name.replace("\\", "/"): file for name, file in files.items()}

    def of(self, op: OpFacts) -> Coverage | None:
        """Over the op's definitions, gradients, rules and kernels, in the files measured."""
        own: dict[str, set[int]] = {}
        for name, first, last in op.source_spans:
            if name in self._files:
                own.setdefault(name, set()).update(range(first, last + 1))
        if not own:
            return None
        ran = missed = taken = untaken = 0
        for name, lines in own.items():
            file = self._files[name]
            ran += len(lines.intersection(file["executed_lines"]))
            missed += len(lines.intersection(file["missing_lines"]))
            taken += sum(source in lines for source, _ in file["executed_branches"])
            untaken += sum(source in lines for source, _ in file["missing_branches"])
        return Coverage(Share(ran, ran + missed), Share(taken, taken + untaken))
