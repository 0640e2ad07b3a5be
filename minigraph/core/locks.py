"""Taking turns in a folder, among threads and processes, without leaving a file in it."""

import os
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

if sys.platform != "win32":
    import fcntl

_among_threads = threading.RLock()


@contextmanager
def locked(folders: Iterable[Path], shared: bool = False) -> Iterator[list[int]]:
    """Yields the folders' descriptors. The system releases the locks of a process that dies.

    Where a folder cannot be locked, as on Windows, only this process's threads take turns.
    """
    with ExitStack() as stack:
        descriptors, is_covered = [], sys.platform != "win32"
        if sys.platform != "win32":
            try:
                by_inode = {}
                for folder in set(folders):
                    stack.callback(os.close, descriptor := os.open(folder, os.O_DIRECTORY))
                    by_inode[os.fstat(descriptor)[1:3]] = descriptor
                for _, descriptor in sorted(by_inode.items()):  # in one order, against deadlock
                    fcntl.flock(descriptor, fcntl.LOCK_SH if shared else fcntl.LOCK_EX)
                    stack.callback(fcntl.flock, descriptor, fcntl.LOCK_UN)  # a fork has a copy
                    descriptors.append(descriptor)
            except OSError:
                is_covered = False
        if not is_covered:
            stack.enter_context(_among_threads)
        yield descriptors


def flush(descriptors: Iterable[int]) -> None:
    """Put the folders' renames on disk, where the file system can."""
    for descriptor in descriptors:
        with suppress(OSError):
            os.fsync(descriptor)
