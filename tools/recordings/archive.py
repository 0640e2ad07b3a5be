"""One release's recordings, as a .tar.xz whose bytes depend on nothing else."""

import io
import lzma
import tarfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from minigraph.core.types import HostArray
from minigraph.testing.bfloat16 import as_array
from tools.interpreters import ROOT

FOLDER = ROOT / "tests/samples/releases"
VERSIONS = {"2.6.2": 0, "3.0.0": 1, "3.1.1": 2, "3.2.2": 3, "3.3.1": 4}
"""Of each release's .json. A .pdmodel counts as 0."""
IN_DEPTH = ("2.6.2", "3.3.1")
"""The newest of each format. The others differ from those only in types."""


class Recording(NamedTuple):
    release: str
    name: str
    """The legacy op whose case it is, or a program's name; then a slash, and a number."""
    graph: bytes
    weights: bytes
    feed: Mapping[str, HostArray]
    answers: list[HostArray]
    is_random: bool = False
    """If so, only the answers' types can be compared."""

    @property
    def path(self) -> Path:
        return Path(self.release, self.name, graph_name(self.release))


def graph_name(release: str) -> str:
    return "model.json" if VERSIONS[release] else "model.pdmodel"


def path_of(release: str) -> Path:
    return FOLDER / f"paddle-{release}.tar.xz"


def packed(recordings: Iterable[Recording]) -> bytes:
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w", format=tarfile.USTAR_FORMAT) as archive:
        for recording in sorted(recordings, key=lambda each: each.name):
            for name, data in _files(recording):
                member = tarfile.TarInfo(f"{recording.name}/{name}")
                member.size = len(data)
                archive.addfile(member, io.BytesIO(data))
    return lzma.compress(content.getvalue())


def _files(recording: Recording) -> Iterator[tuple[str, bytes]]:
    yield recording.path.name, recording.graph
    if recording.weights:
        yield "model.pdiparams", recording.weights
    for name, array in recording.feed.items():
        yield f"feed/{name}.npy", _npy(array)
    for number, array in enumerate(recording.answers):
        yield f"{'draws' if recording.is_random else 'answers'}/{number}.npy", _npy(array)


def _npy(array: HostArray) -> bytes:
    """bfloat16 goes as its bits."""
    content = io.BytesIO()
    np.save(content, array.view(np.uint16) if array.dtype.name == "bfloat16" else array)
    return content.getvalue()


@cache
def recordings_of(release: str) -> list[Recording]:
    folders: dict[str, dict[str, bytes]] = defaultdict(dict)
    content = lzma.decompress(path_of(release).read_bytes())
    with tarfile.open(fileobj=io.BytesIO(content)) as archive:
        for member in archive:
            (group, number, name), start = member.name.split("/", 2), member.offset_data
            folders[f"{group}/{number}"][name] = content[start : start + member.size]
    return [_recording(release, name, files) for name, files in folders.items()]


def _recording(release: str, name: str, files: Mapping[str, bytes]) -> Recording:
    def arrays(folder: str) -> dict[str, HostArray]:
        return {
            path.removeprefix(folder).removesuffix(".npy"): as_array(np.load(io.BytesIO(data)))
            for path, data in files.items()
            if path.startswith(folder)
        }

    graph, weights = files[graph_name(release)], files.get("model.pdiparams", b"")
    draws = arrays("draws/")
    answers = list((draws or arrays("answers/")).values())
    return Recording(release, name, graph, weights, arrays("feed/"), answers, bool(draws))


@cache
def groups() -> dict[str, list[Recording]]:
    """Every release's recordings, by their op or program."""
    found = defaultdict(list)
    for release in VERSIONS:
        for recording in recordings_of(release):
            found[recording.name.partition("/")[0]].append(recording)
    return dict(sorted(found.items()))
