"""Checks on where a command is to write, made before it does any work."""

import os
from collections.abc import Hashable, Iterable, Sequence
from pathlib import Path

from minigraph.core.files import BadFile, require_writable
from minigraph.formats.loading import SavedModel


def require_free(
    outputs: Sequence[Path], sources: Iterable[SavedModel], feed: Path | None, force: bool
) -> None:
    files = [path for saved in sources for path in (saved.path, *saved.weight_files())]
    refuse_to_overwrite(outputs, [*files, *filter(None, [feed])])
    for path in outputs:
        if os.path.isdir(path):
            raise BadFile(path, "it is a folder")
        require_writable(path, force)


def refuse_to_overwrite(outputs: Iterable[Path], inputs: Iterable[Path]) -> None:
    # An input that lies below a file is in that archive.
    files = (next(filter(os.path.isfile, path.parents), path) for path in inputs)
    taken = dict.fromkeys(map(_identity, files), "an input")
    for path in outputs:
        if (identity := _identity(path)) in taken:
            raise BadFile(path, f"it is also {taken[identity]}; choose another path")
        taken[identity] = "another output"


def _identity(path: Path) -> Hashable:
    """The inode knows a file under any spelling. One of several hard links is a file of its own."""
    if os.path.isfile(path) and (found := path.stat()).st_nlink == 1 and found.st_ino:
        return found.st_dev, found.st_ino
    return os.path.realpath(path)
