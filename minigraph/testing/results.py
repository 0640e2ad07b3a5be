"""The results file: what a pytest run really checked, and on what."""

import importlib
import json
import math
import os
import platform
import subprocess
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import numpy as np

from minigraph.core.version import VERSION
from minigraph.kernels.devices import find_gpus

FORMAT, FORMAT_VERSION = "minigraph-results", 1

Result = dict[str, Any]


def write_results(path: Path, results: Sequence[Result], root: Path) -> None:
    """Write the file whole or not at all."""
    document = {
        "format": FORMAT,
        "version": FORMAT_VERSION,
        "created": datetime.now(UTC).isoformat(timespec="seconds"),
        "commit": _git(root, "rev-parse", "HEAD"),
        "uncommitted_changes": bool(_git(root, "status", "--porcelain", "--untracked-files=no")),
        **_machine(),
        "results": [_as_json(result) for result in sorted(results, key=lambda r: r["test"])],
    }
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        partial.write_text(json.dumps(document, indent=1, allow_nan=False) + "\n", "utf-8")
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def _as_json(result: Result) -> Result:
    error = result["largest_error"]
    return result if error is None or math.isfinite(error) else result | {"largest_error": "inf"}


def _git(root: Path, *arguments: str) -> str | None:
    try:
        done = subprocess.run(["git", *arguments], cwd=root, capture_output=True, text=True)
    except OSError:
        return None
    return done.stdout.strip() if done.returncode == 0 else None


def _machine() -> dict[str, Any]:
    versions = {"minigraph": VERSION, "python": platform.python_version(), "numpy": np.__version__}
    gpu = None
    if find_gpus().number:
        cupy = importlib.import_module("cupy")
        versions["cupy"] = cupy.__version__
        gpu = cupy.cuda.runtime.getDeviceProperties(0)["name"].decode()
    return {"versions": versions, "device": {"cpu": platform.machine(), "gpu": gpu}}
