"""The four frameworks under comparison, and starting a worker for each."""

import os
import pickle
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from tools.peers.outcome import Outcome

ROOT = Path(__file__).resolve().parents[2]
SECONDS_FOR_A_COLUMN = 1200


class ColumnError(Exception):
    """A framework could not be run at all."""


class Column(NamedTuple):
    title: str
    python: Path
    module: str
    is_pir: bool
    release: str | None = None


def _paddle(release: str, is_pir: bool) -> Column:
    python = ROOT / ".peers" / release / "bin" / "python"
    return Column(f"Paddle {release}", python, "paddle", is_pir, release)


COLUMNS = (
    _paddle("2.6.2", is_pir=False),
    _paddle("3.3.1", is_pir=True),
    Column("minigraph legacy", Path(sys.executable), "minigraph", is_pir=False),
    Column("minigraph PIR", Path(sys.executable), "minigraph", is_pir=True),
)


def require_installed(column: Column) -> None:
    if not column.python.exists():
        raise ColumnError(f"{column.title} needs {column.python}; `make peers` installs it")


def run_column(column: Column, pattern: str) -> dict[str, Outcome]:
    """The outcome of each case whose name has a match for `pattern`."""
    environment = os.environ | {
        "FLAGS_enable_pir_api": str(int(column.is_pir)),
        # A fork inherits no threads, so the libraries must not count on a pool of them.
        "OMP_NUM_THREADS": "1",
        "OPENBLAS_NUM_THREADS": "1",
        # With AVX-512, Paddle 3.3.1 has more bfloat16 kernels; the rows must hold on any x86-64.
        "ONEDNN_MAX_CPU_ISA": "AVX2",
    }
    with tempfile.TemporaryDirectory() as folder:
        results = Path(folder, "outcomes.pickle")
        try:
            worker = subprocess.run(
                [column.python, "-m", "tools.peers.worker", column.module, results, pattern],
                cwd=ROOT,
                env=environment,
                capture_output=True,
                timeout=SECONDS_FOR_A_COLUMN,
            )
        except subprocess.TimeoutExpired:
            raise ColumnError(f"{column.title} took over {SECONDS_FOR_A_COLUMN} s") from None
        if not results.exists():
            last_words = worker.stderr.decode(errors="replace")[-2000:]
            raise ColumnError(f"{column.title} did not run:\n{last_words}")
        version, is_pir, outcomes = pickle.loads(results.read_bytes())
    if column.release not in (None, version) or is_pir != column.is_pir:
        ir = "PIR" if is_pir else "the legacy IR"
        raise ColumnError(f"{column.python} ran {version} in {ir}, which is not {column.title}")
    return dict(outcomes)
