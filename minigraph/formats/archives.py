"""A .tar, .tar.gz or .zip, read in place. zoo.tar/ocr/inference.json names a file in one."""

import gzip
import io
import posixpath
import stat
import tarfile
import weakref
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple, cast

from minigraph.core.files import BadFile
from minigraph.formats import limits
from minigraph.formats.signatures import foreign
from minigraph.formats.stores import DISK, Store

SUFFIXES = (".tar", ".tar.gz", ".tgz", ".zip")
_LONGEST_CHAIN, _LONGEST_LINK = 40, 4096
_DAMAGE = (tarfile.TarError, zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError)
_BAD_HEADER = (NotImplementedError, RecursionError, OverflowError, IndexError)


def is_archive(path: Path) -> bool:
    return path.name.lower().endswith(SUFFIXES) and path.is_file()


def store_of(path: Path) -> Store:
    return next(map(Archive, filter(is_archive, (path, *path.parents))), DISK)


class _Member(NamedTuple):
    name: str
    size: int
    offset: int
    open: Callable[[], IO[bytes] | None]
    link: str | None = None
    """A link's target, relative to the archive's root."""


class Archive(Store):
    """Keeps its file open, so that every member comes from one version of the archive."""

    def __init__(self, path: Path) -> None:
        self._path, self._members, self._has_strays = path, dict[Path, _Member](), False
        weakref.finalize(self, (file := path.open("rb")).close)
        room = max(limits.UNPACKED_BYTES, limits.UNPACKED_RATIO * path.stat().st_size)
        with self._unpacking():
            start = file.peek()
            if start.startswith(b"PK") and start[257:262] != b"ustar":
                members = _zip_members(file)
            elif start.startswith(b"\x1f\x8b"):  # zoos have such files under .tar too
                members = _tar_members(_Metered(gzip.GzipFile(fileobj=file), room))
            elif cause := foreign(start):
                raise ValueError(cause)
            else:
                members = _tar_members(_Metered(file, room))
        limits.require_within(sum(m.size for m in members), room, "bytes once unpacked")
        for member in members:
            parts = member.name.split("/")
            if ".." in parts:
                self._has_strays = True
            elif "__MACOSX" not in parts:
                self._members[path.joinpath(*parts)] = member

    @contextmanager
    def _unpacking(self) -> Iterator[None]:
        try:
            yield
        except _DAMAGE + _BAD_HEADER as error:
            cause = f"it is truncated or damaged, or is no tar or zip archive: {error}"
            raise BadFile(self._path, cause) from None

    def _member(self, path: Path) -> _Member:
        member = self._members[path]
        for _ in range(_LONGEST_CHAIN):
            if member.link is None:
                return member
            if (target := self._members.get(self._path / posixpath.normpath(member.link))) is None:
                break
            member = target
        raise BadFile(path, "it is a link that leads to no file in the archive")

    def is_file(self, path: Path) -> bool:
        return path in self._members

    def is_folder(self, path: Path) -> bool:
        return path == self._path or bool(self.files_in(path))

    def files_in(self, folder: Path) -> list[Path]:
        """At any depth, since a zoo wraps its model in a folder or two."""
        return [path for path in self._members if path.parts[: len(folder.parts)] == folder.parts]

    def names_in(self, folder: Path) -> list[str]:
        depth = len(folder.parts)
        return sorted({name for path in self.files_in(folder) for name in path.parts[depth:][:1]})

    def size(self, path: Path) -> int:
        return self._member(path).size

    @contextmanager
    def open(self, path: Path) -> Iterator[io.BufferedReader]:
        with self._unpacking(), cast(io.BufferedReader, self._member(path).open()) as file:
            yield file

    def read(self, path: Path) -> bytes:
        with self.open(path) as file:
            return file.read(self.size(path) + 1)  # or zipfile would unpack more than is stated

    def in_reading_order(self, paths: Iterable[Path]) -> list[Path]:
        """Going back in a gzip stream means unpacking it again from its start."""
        return sorted(
            paths, key=lambda path: self._member(path).offset if self.is_file(path) else 0
        )

    def at_rest(self, folder: Path) -> AbstractContextManager[object]:
        return nullcontext()

    def still_holds(self, path: Path, content: bytes) -> bool:
        return True

    def describe_lack(self, path: Path) -> str:
        strays = "names with '..' are passed over, and " if self._has_strays else ""
        return f"{strays}the archive has no{'' if path == self._path else ' such'}"


class _Metered:
    """A tar's bytes, within the limits. tarfile believes any size that a header states."""

    def __init__(self, file: io.BufferedIOBase, room: int) -> None:
        self._file, self._room, self.tell, self.seekable = file, room, file.tell, file.seekable
        self._index_bytes: int | None = 0

    def read(self, count: int) -> bytes:
        if count < 0:
            raise tarfile.ReadError("a size is negative")
        if self._index_bytes is not None:
            self._index_bytes += count
            limits.require_within(self._index_bytes, limits.ARCHIVE_INDEX_BYTES, "bytes of headers")
        return self._file.read(count)

    def seek(self, position: int) -> int:
        limits.require_within(position, self._room, "bytes or more once unpacked")
        return self._file.seek(position)

    def end_index(self) -> None:
        """Goes to the end, where gzip has its checksum."""
        self._index_bytes = None
        if isinstance(self._file, gzip.GzipFile):
            self.seek(self._file.seek(self._room + 1))


def _tar_members(file: _Metered) -> list[_Member]:
    archive, members = tarfile.TarFile(fileobj=cast(IO[bytes], file)), []
    for info in archive:
        if info.size < 0:
            raise tarfile.ReadError("a size is negative")
        link = _beside(info.name, info.linkname) if info.issym() else info.linkname
        if info.isfile() or info.issym() or info.islnk():
            open = partial(archive.extractfile, info)
            members.append(
                _Member(info.name, info.size, info.offset, open, None if info.isfile() else link)
            )
    file.end_index()
    return members


def _zip_members(file: IO[bytes]) -> list[_Member]:
    archive, members = zipfile.ZipFile(file), []
    for info in archive.infolist():
        name, link = info.filename.replace("\\", "/"), None  # as some tools on Windows write them
        open = partial(_unzipped, archive, info)
        if stat.S_ISLNK(info.external_attr >> 16):
            with open() as target:
                link = _beside(name, target.read(_LONGEST_LINK).decode(errors="replace"))
        if not name.endswith("/"):
            members.append(_Member(name, info.file_size, info.header_offset, open, link))
    return members


def _unzipped(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> IO[bytes]:
    if info.flag_bits & 1:
        raise ValueError("it is encrypted; unpack the archive first")
    # zipfile unpacks the other methods without a bound.
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError(
            "it is compressed by another method than deflate; unpack the archive first"
        )
    return archive.open(info)


def _beside(name: str, target: str) -> str:
    return posixpath.join(posixpath.dirname(name.lstrip("/")), target)
