"""Telling the dashboard's earlier outputs, of any release, from files that it must not replace."""

import json
import re
from enum import StrEnum
from pathlib import Path

from minigraph.core.files import BadFile


class Form(StrEnum):
    HTML = "--html"
    MARKDOWN = "--markdown"
    JSON = "--json"


_OPENINGS = {
    Form.HTML: rb'<!doctype html>\s+<html lang="en">.*<title>Migration to PIR: \d+ of ',
    Form.MARKDOWN: rb"## Migration to PIR\s+`* ?(\d+ of [\w' -]+ ops \(|None of the chosen)",
    Form.JSON: rb'\{\s*"(format": ?"minigraph-dashboard"|models":)',
}
_OPENING_BYTES = 2048
_LINE_STARTS = (b"### ", b"- ", b"  ", b"| ")


def refuse_to_replace_others(path: Path, form: Form) -> None:
    """A pipe, a device and an empty file have nothing to lose."""
    try:
        if not path.is_file():
            return
        with path.open("rb") as file:
            opening = file.read(_OPENING_BYTES)
            is_own = not opening or (
                re.match(_OPENINGS[form], opening, re.DOTALL)
                and _goes_on_as_ours(opening + file.read(), form)
            )
    except OSError as error:
        raise BadFile(path, f"cannot write it: {error.strerror}") from None
    if not is_own:
        raise BadFile(
            path,
            f"it exists, and is not what {form} wrote earlier; remove it or choose another path",
        )


def _goes_on_as_ours(content: bytes, form: Form) -> bool:
    if form is Form.HTML:
        return content.rstrip().endswith(b"</html>")
    if form is Form.MARKDOWN:  # a user may have added text below the summary
        lines = [line for line in content.splitlines() if line]
        has_only_lists = all(line.startswith(_LINE_STARTS) for line in lines[2:])
        return has_only_lists and lines[-1].startswith(b"| ")
    try:
        document: dict[str, object] = json.loads(content)
    except (ValueError, RecursionError):
        return False
    is_demand = document.keys() == {"models", "missing_ops"}
    return is_demand or document.get("format") == "minigraph-dashboard"
