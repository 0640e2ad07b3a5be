"""The one place that changes files: drafts, and then renames that are all made or all undone."""

import glob
import os
import re
import shutil
import stat
import sys
import zlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from minigraph.core import locks

_LONGEST_CHAIN = 40


def hidden(path: Path, tag: str) -> Path:
    """A name beside `path`, short enough for any folder. The next write of `path` clears it."""
    return path.with_name(f".{path.name[:32]}.{zlib.crc32(os.fsencode(path.name)):08x}.{tag}")


def _unused(path: Path) -> Path:
    return hidden(path, f"{os.urandom(6).hex()}.partial")


def status(path: Path) -> os.stat_result | None:
    try:
        return path.stat()
    except (FileNotFoundError, NotADirectoryError):
        return None


def is_stream(path: Path) -> bool:
    """A pipe, a device, or a name such as /dev/stdout, even if that leads to a plain file."""
    found = status(path)
    if found is None or stat.S_ISDIR(found.st_mode):
        return False
    return not stat.S_ISREG(found.st_mode) or _descriptor(path) is not None


def _descriptor(path: Path) -> int | None:
    for _ in range(_LONGEST_CHAIN):
        if re.fullmatch(r"/dev/fd|/proc/\d+(/task/\d+)?/fd", os.path.realpath(path.parent)):
            return int(path.name)
        if not path.is_symlink():
            break
        path = path.parent / path.readlink()
    return None


def send(stream: Path, content: bytes) -> None:
    """By our own descriptor if there is one: opening its file again would start it over."""
    copy = None
    if (number := _descriptor(stream)) is not None:
        with suppress(OSError):  # it may be another process's
            copy = os.dup(number) if os.path.samestat(os.fstat(number), stream.stat()) else None
    with stream.open("ab") if copy is None else open(copy, "wb") as file:
        file.write(content)


class _Move(NamedTuple):
    source: Path
    target: Path
    backup: Path | None
    is_last: bool


class Replacement:
    """What one writer does while it has its folders to itself."""

    def __init__(self, descriptors: list[int]) -> None:
        self._descriptors = descriptors
        self._scraps: list[Path] = []
        self._moves: list[_Move] = []

    def draft(self, path: Path, content: bytes, name: Path | None = None) -> Path:
        """`content` safely on disk, beside `path` and with its mode and owner."""
        draft, old = self.scrap(name or _unused(path)), status(path)
        first_mode = 0o600 if old else 0o666
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, first_mode)) as file:
            if old:
                _take_after(old, draft)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        return draft

    def scrap(self, name: Path) -> Path:
        """Clears a `hidden` name for this writer's use."""
        name.unlink(missing_ok=True)
        self._scraps.append(name)
        return name

    def commit(self, moves: list[tuple[Path, Path]]) -> None:
        """Rename in this order, and on any error or Ctrl-C go back through the same states."""
        for number, (source, target) in enumerate(moves, 1):
            is_last = number == len(moves)
            backup = self._backup(target) if os.path.lexists(target) and not is_last else None
            self._moves.append(_Move(source, target, backup, is_last))
            locks.flush(self._descriptors)
            os.replace(source, target)
        locks.flush(self._descriptors)

    def _backup(self, path: Path) -> Path:
        backup = self.scrap(_unused(path))
        try:
            os.link(path, backup, follow_symlinks=False)
        except (OSError, NotImplementedError):  # a file system without hard links
            shutil.copy2(path, backup, follow_symlinks=False)
        return backup

    def undo(self) -> None:
        """If this fails too, the hidden files stay, as they do after a kill."""
        for source, target, backup, is_last in reversed(self._moves):
            if not os.path.lexists(source):
                if is_last:  # all were made, so the new files stand
                    break
                os.replace(*((backup, target) if backup else (target, source)))
                locks.flush(self._descriptors)
        for scrap in self._scraps:
            scrap.unlink(missing_ok=True)


def _take_after(old: os.stat_result, draft: Path) -> None:
    if sys.platform != "win32":
        for owner in ((-1, old.st_gid), (old.st_uid, -1)):
            with suppress(OSError):  # only root may give a file away
                os.chown(draft, *owner)
    if draft.stat().st_mode != old.st_mode:
        draft.chmod(stat.S_IMODE(old.st_mode))


@contextmanager
def replacement(paths: Collection[Path]) -> Iterator[Replacement]:
    folders = {path.parent for path in paths}
    for folder in folders:
        if not os.path.lexists(folder):
            folder.mkdir(parents=True, exist_ok=True)
    with locks.locked(folders) as descriptors:
        change = Replacement(descriptors)
        try:
            yield change
        except BaseException:
            with suppress(OSError):
                change.undo()
            raise
        for path in paths:  # ours, and those of any writer that was killed
            for scrap in list(path.parent.glob(f"{glob.escape(hidden(path, '').name)}*")):
                with suppress(OSError):
                    scrap.unlink()
