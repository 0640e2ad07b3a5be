"""Arrays by name, in .npz and .npy files."""

import io
import zipfile
import zlib
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tokenize import TokenError

import numpy as np

from minigraph.core.files import BadFile, read_bytes
from minigraph.core.types import HostArray

_DAMAGE = (
    ValueError,
    EOFError,
    MemoryError,
    OverflowError,
    SyntaxError,
    TokenError,
    zipfile.BadZipFile,
    zlib.error,
    NotImplementedError,
    RuntimeError,
)


def read_inputs(path: Path, names: Collection[str]) -> dict[str, HostArray]:
    """From an .npz, or from an .npy if there is only one input that it could be for."""
    content = read_bytes(path)
    if not content.startswith(np.lib.format.MAGIC_PREFIX):
        return _from_npz(path, io.BytesIO(content))
    if len(names) != 1:
        keywords = ", ".join(f"{name}=..." for name in names)
        raise BadFile(
            path,
            f"it is one array, but the model has {len(names)} inputs; "
            f"give an .npz, as numpy.savez(path, {keywords}) writes",
        )
    with _decoding(path):
        return dict.fromkeys(names, np.load(io.BytesIO(content), allow_pickle=False))


def read_npz(path: Path) -> dict[str, HostArray]:
    return _from_npz(path, io.BytesIO(read_bytes(path)))


def _from_npz(path: Path, content: io.BytesIO) -> dict[str, HostArray]:
    if not zipfile.is_zipfile(content):
        raise BadFile(
            path, "it is truncated, or is not an .npz as numpy.savez(path, x=array) writes"
        )
    with _decoding(path), np.lib.npyio.NpzFile(content, allow_pickle=False) as arrays:
        return {name: np.asarray(array) for name, array in arrays.items()}


@contextmanager
def _decoding(path: Path) -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        raise BadFile(
            path, f"it is damaged, or holds more than arrays of numbers: {error}"
        ) from None


def as_npz(arrays: Mapping[str, HostArray]) -> bytes:
    """Not by `savez`, whose own keywords could be names. bfloat16 goes as its bits."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.save(member, array.view(np.uint16) if array.dtype.name == "bfloat16" else array)
    return content.getvalue()
