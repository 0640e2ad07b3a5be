"""Where a model's files lie: on disk, or in an archive that stands for a folder."""

import os
from collections.abc import Iterable
from contextlib import AbstractContextManager
from io import BufferedReader
from pathlib import Path

from minigraph.core import locks


class Store:
    """The disk. `archives.Archive` answers the same questions."""

    def is_file(self, path: Path) -> bool:
        return os.path.isfile(path)  # which, unlike Path.is_file, takes a name of any length

    def is_folder(self, path: Path) -> bool:
        return os.path.isdir(path)

    def files_in(self, folder: Path) -> list[Path]:
        """Those among which to look for the folder's model."""
        try:
            return sorted(Path(folder, e.name) for e in os.scandir(folder) if os.path.isfile(e))
        except (FileNotFoundError, NotADirectoryError):
            return []

    def names_in(self, folder: Path) -> list[str]:
        """Of the files and folders directly in it."""
        return sorted(os.listdir(folder))

    def size(self, path: Path) -> int:
        return path.stat().st_size

    def open(self, path: Path) -> AbstractContextManager[BufferedReader]:
        return path.open("rb")

    def read(self, path: Path) -> bytes:
        return path.read_bytes()

    def in_reading_order(self, paths: Iterable[Path]) -> list[Path]:
        return list(paths)

    def at_rest(self, folder: Path) -> AbstractContextManager[object]:
        """Keeps writers out."""
        return locks.locked([folder], shared=True)

    def still_holds(self, path: Path, content: bytes) -> bool:
        return self.size(path) == len(content) and self.read(path) == content

    def describe_lack(self, path: Path) -> str:
        return "this folder has no" if path.is_dir() else "there is no such file, and no such"


DISK = Store()
