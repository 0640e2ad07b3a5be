"""Arrays by name, in .npz files."""

import io
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from minigraph.core.files import BadFile, read_bytes
from minigraph.verify.compare import HostArray


def read_npz(path: Path) -> dict[str, HostArray]:
    content = io.BytesIO(read_bytes(path))
    if not zipfile.is_zipfile(content):
        raise BadFile(
            path, "it is truncated, or is not an .npz as numpy.savez(path, x=array) writes"
        )
    try:
        with np.lib.npyio.NpzFile(content, allow_pickle=False) as arrays:
            return {name: np.asarray(array) for name, array in arrays.items()}
    except (ValueError, EOFError, MemoryError, zipfile.BadZipFile, zlib.error) as error:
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
