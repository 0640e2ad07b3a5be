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
    drafts: dict[Path, Path] = {}
    try:
        for path, content in contents.items():
            if path.exists() and not path.is_file():  # a pipe or a device, which must stay one
                path.write_bytes(content)
                continue
            target = path.resolve()
            if not target.parent.exists():
                target.parent.mkdir(parents=True)
            draft = target.with_name(f".{target.name}.{os.getpid()}.partial")
            with draft.open("wb") as file:
                drafts[target] = draft
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
        if as_one and path.is_file():
            path.resolve().unlink()
        for path, draft in drafts.items():
            draft.replace(path)
    except OSError as error:
        raise BadFile(path, f"cannot write it: {error.strerror}") from None
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)
