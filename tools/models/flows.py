"""Small models with loops and branches, from each release of Paddle to all the others."""

import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np

from minigraph.formats.loading import SavedModel
from minigraph.formats.saving import encode
from minigraph.models.arrays import read_npz
from tools.bench.race import python_of
from tools.models.every_op import VERSIONS
from tools.models.peers import LIMIT, ROOT, Job, relative_error, run_in
from tools.models.small_flow import FEED, MODELS


def save_in(scratch: Path, peer: str) -> None:
    (scratch / peer).mkdir()
    command = [python_of(peer), "-m", "tools.models.small_flow", "paddle", str(scratch / peer)]
    subprocess.run(command, cwd=ROOT, capture_output=True, check=True)


def faults_in(scratch: Path, peer: str) -> list[str]:
    sources = [scratch / source / name for source in VERSIONS for name in MODELS]
    version, jobs = VERSIONS[peer], []
    for number, source in enumerate(sources):
        graph = scratch / f"for {peer}" / f"{number}.{'json' if version else 'pdmodel'}"
        encode(SavedModel.at(source).load(), graph, version).write()
        jobs.append(Job(graph, scratch / "feed.npz"))
    faults = []
    for source, outcome in zip(sources, run_in(peer, "executor", jobs, 20), strict=True):
        expected = list(read_npz(source.with_suffix(".npz")).values())
        if isinstance(outcome, str) or not relative_error(outcome, expected) <= LIMIT:
            faults.append(f"FAILED: {source.relative_to(scratch)} in {peer}: {outcome}")
    return faults


def main() -> int:
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(os.cpu_count()) as pool:
        np.savez(Path(folder, "feed.npz"), **FEED)  # type: ignore[arg-type]
        list(pool.map(partial(save_in, Path(folder)), VERSIONS))
        faults = [
            f for found in pool.map(partial(faults_in, Path(folder)), VERSIONS) for f in found
        ]
    total = len(MODELS) * len(VERSIONS) ** 2
    print(*faults, f"{total - len(faults)} of {total} conversions agree in Paddle", sep="\n")
    return int(bool(faults))


if __name__ == "__main__":
    sys.exit(main())
