"""Files that users give and get."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any


class BadFile(ValueError):
    """A file that cannot be used. The message names it, and the cause."""

    def __init__(self, path: Path, cause: str) -> None:
        super().__init__(f"{path}: {cause}")


def read_bytes(path: Path) -> bytes:
    try:
        content = path.read_bytes()
    except OSError as error:
        raise BadFile(path, f"cannot read it: {error.strerror}") from None
    if not content or content.isspace():
        raise BadFile(path, "it is empty")
    return content


def read_json(path: Path) -> Any:
    content = read_bytes(path)
    try:
        return json.loads(content)
    except (ValueError, RecursionError) as error:
        raise BadFile(path, f"it is damaged, or is not JSON: {error}") from None


def write_whole(contents: Mapping[Path, bytes], as_one: bool = False) -> None:
    """Replace each file in one step, and none before all are safely on disk.

    `as_one` is for files that the last refers to: its old version never meets their new ones.
    """
    drafts = {path: path.with_name(f".{path.name}.{os.getpid()}.partial") for path in contents}
    written = []
    try:
        for path, content in contents.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            with drafts[path].open("wb") as file:
                written.append(drafts[path])
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
        if as_one:
            path.unlink(missing_ok=True)
        for path, draft in drafts.items():
            draft.replace(path)
    except OSError as error:
        raise BadFile(path, f"cannot write it: {error.strerror}") from None
    finally:
        for draft in written:
            draft.unlink(missing_ok=True)
