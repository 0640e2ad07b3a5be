"""Files that users give and get."""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from minigraph.core import replacing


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


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Makes the system's errors name the file."""
    try:
        yield
    except OSError as error:
        raise BadFile(path, f"cannot write it: {error.strerror or error}") from None


def require_writable(path: Path, replace: bool) -> None:
    with writing(path):
        if replacing.status(path) is None or replacing.is_stream(path):
            return
    if path.is_dir():
        raise BadFile(path, "cannot write it: it is a folder")
    if not replace:
        raise BadFile(path, "it exists; --force replaces it")


def write_whole(contents: Mapping[Path, bytes], replace: bool = True) -> None:
    """Write all of these files or none. Each takes its name in one step, and keeps its mode.

    A link to a file gives way, since others may share that file. Pipes and devices are written to.
    Without `replace` a file that exists is an error, even if it has only just appeared.
    """
    files = {}
    for path, content in contents.items():
        require_writable(path, replace)
        if not replacing.is_stream(path):
            is_dangling = path.is_symlink() and not path.exists()
            files[Path(os.path.realpath(path)) if is_dangling else path] = content
    for path in filter(replacing.is_stream, contents):
        with writing(path):
            replacing.send(path, contents[path])
    if not files:
        return
    with writing(next(iter(files))), replacing.replacement(files) as change:
        moves = []
        for path, content in files.items():
            require_writable(path, replace)
            with writing(path):
                moves.append((change.draft(path, content), path))
        change.commit(moves)
