"""Converting several models, with one summary."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from rich.table import Table

from minigraph.cli import verdicts
from minigraph.cli.common import COULD_NOT, FROM_BAD_INPUT, message_of
from minigraph.core.types import JsonObject
from minigraph.migration.dashboard.plain_table import table
from minigraph.models.results import ConvertResult, ExportResult

Converted = ConvertResult | ExportResult

_WORDS = ("written", "check failed", "error")
"""By exit status."""


class Outcome(NamedTuple):
    """Only text, so that one model is in memory at a time."""

    model: Path
    status: int
    lines: list[str]
    document: JsonObject
    graph: str = ""
    warnings: int = 0


def attempt(model: Path, work: Callable[[], Converted]) -> Outcome:
    try:
        result = work()
    except Exception as error:  # even a fault of ours must not cost the other models
        is_foreseen = isinstance(error, FROM_BAD_INPUT)
        message = message_of(error) if is_foreseen else f"minigraph failed: {error!r}"
        document: JsonObject = {"error": message, "written": [], "verified": False}
        return Outcome(model, COULD_NOT, f"error: {message}".split("\n"), document)
    return Outcome(
        model,
        verdicts.status(result),
        verdicts.as_lines(result),
        {"error": None} | verdicts.as_document(result),
        next(iter(result.written), ""),
        len(result.warnings),
    )


def as_document(outcomes: Sequence[Outcome]) -> JsonObject:
    failed = sum(bool(each.status) for each in outcomes)
    return {
        "converted": len(outcomes) - failed,
        "failed": failed,
        "models": [{"model": str(o.model), "status": o.status, **o.document} for o in outcomes],
    }


def as_text(outcomes: Sequence[Outcome]) -> list[str | Table]:
    details = [
        line
        for each in outcomes
        for line in (f"{each.model}:", *(f"  {line}" for line in each.lines), "")
    ]
    rows = [(o.model, _WORDS[o.status], o.warnings or "", o.graph) for o in outcomes]
    written = sum(not each.status for each in outcomes)
    return [
        *details,
        table(["Model", "Result", "Warnings", "Graph"], rows),
        "",
        f"{written} of {len(outcomes)} models were converted.",
    ]
