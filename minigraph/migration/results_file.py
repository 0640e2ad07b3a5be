"""Writing and reading a run as versioned JSON."""

import json
from dataclasses import fields
from datetime import datetime
from pathlib import Path
from typing import Any

from minigraph.core.files import BadFile, read_json, write_whole, writing
from minigraph.core.replacing import is_stream
from minigraph.migration.records import Run

FORMAT, VERSION = "minigraph-results", 1


def write_run(path: Path, run: Run) -> None:
    _require_replaceable(path)
    document = {"format": FORMAT, "version": VERSION, **plain(run)}
    write_whole({path: json.dumps(document, default=plain, allow_nan=False).encode()})


def _require_replaceable(path: Path) -> None:
    """`pytest --migration-results test_relu.py` is an easy slip, and must not cost that file."""
    with writing(path):
        content = path.read_bytes().strip() if path.is_file() and not is_stream(path) else b""
    if content and not (content.startswith(b"{") and f'"{FORMAT}"'.encode() in content):
        raise BadFile(path, "it exists, and is not a results file; choose another path")


def plain(record: Any) -> Any:
    """One level of a record, as JSON can hold it."""
    if isinstance(record, datetime):
        return record.isoformat()
    return {field.name: getattr(record, field.name) for field in fields(record)}


def read_run(path: Path) -> Run:
    import msgspec  # only readers need it, and a GPU machine may have only what pytest needs

    document = read_json(path)
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise BadFile(path, "it is not a results file, as `pytest --migration-results` writes")
    version = document.get("version")
    if type(version) is int and version > VERSION:
        raise BadFile(
            path, f"its format is version {version}, newer than {VERSION}; upgrade minigraph"
        )
    if version != VERSION:
        raise BadFile(path, f"it is damaged: its version is {version!r}")
    try:
        run = msgspec.convert(document, Run)
    except msgspec.ValidationError as error:
        raise BadFile(path, f"it is damaged: {error}") from None
    if run.created.tzinfo is None:
        raise BadFile(path, "it is damaged: `created` has no time zone")
    tested = {r.op for r in run.results} | {r.op for r in run.subject_results}
    if unknown := tested - {op.name for op in run.ops}:
        raise BadFile(path, f"it is damaged: it has results for unlisted ops {sorted(unknown)}")
    if unknown := {r.subject for r in run.subject_results} - {s.name for s in run.subjects}:
        raise BadFile(path, f"it is damaged: it has results of unlisted subjects {sorted(unknown)}")
    return run
