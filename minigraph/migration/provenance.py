"""When, where and at which commit a run takes place."""

import importlib
import platform
import subprocess
from datetime import UTC, datetime
from pathlib import Path

import numpy as np

from minigraph.core.version import VERSION
from minigraph.kernels.devices import find_gpus
from minigraph.migration.records import Machine, Run


def new_run(root: Path) -> Run:
    """A run, so far of nothing, of the project in `root`."""
    changes = _git(root, "status", "--porcelain", "--untracked-files=no")
    return Run(datetime.now(UTC), head_commit(root), bool(changes), [], [], [])


def head_commit(root: Path) -> str | None:
    return _git(root, "rev-parse", "HEAD")


def _git(root: Path, *arguments: str) -> str | None:
    try:
        done = subprocess.run(["git", *arguments], cwd=root, capture_output=True, text=True)
    except OSError:
        return None
    return done.stdout.strip() if done.returncode == 0 else None


def this_machine() -> Machine:
    versions = {"minigraph": VERSION, "python": platform.python_version(), "numpy": np.__version__}
    gpu = None
    if find_gpus().number:
        cupy = importlib.import_module("cupy")
        versions["cupy"] = cupy.__version__
        gpu = cupy.cuda.runtime.getDeviceProperties(0)["name"].decode()
    return Machine(versions, {"cpu": platform.machine(), "gpu": gpu})
