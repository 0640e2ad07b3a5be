"""Small models with loops and branches, from each release of Paddle to all the others."""

import os
import sys
import tempfile
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from minigraph.formats.loading import SavedModel
from minigraph.formats.saving import encode
from minigraph.models.clients import Sample, roster, verdict_of
from minigraph.models.clients.jobs import Outputs
from tools.models.peers import VERSIONS, model_peer
from tools.models.small_flow import FEED, MODELS, save_in_paddle

_CLIENTS = (roster.EXECUTOR, roster.PREDICTOR, roster.JIT)


def save_in(scratch: Path, release: str) -> dict[Path, Outputs]:
    """Each model that `release` has saved, with its outputs there."""
    (folder := scratch / release).mkdir()
    with model_peer(release) as peer:
        return {folder / name: peer.call(save_in_paddle, name, folder / name) for name in MODELS}


def faults_in(scratch: Path, saved: Mapping[Path, Outputs], release: str) -> list[str]:
    version, faults = VERSIONS[release], []
    with model_peer(release, timeout=20) as peer:
        for number, (source, expected) in enumerate(saved.items()):
            graph = scratch / f"for {release}" / f"{number}.{'json' if version else 'pdmodel'}"
            encode(SavedModel.at(source).load(), graph, version).write()
            sample = Sample(FEED, {f"{index}": y for index, y in enumerate(expected)})
            for client in _CLIENTS:
                if not (verdict := verdict_of(client, release, peer, graph, [sample])).is_good:
                    faults.append(f"FAILED: {source.relative_to(scratch)}: {verdict}")
    return faults


def main() -> int:
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(os.cpu_count()) as pool:
        saved: dict[Path, Outputs] = {}
        for models in pool.map(partial(save_in, Path(folder)), VERSIONS):
            saved |= models
        found = pool.map(partial(faults_in, Path(folder), saved), VERSIONS)
        faults = [fault for each in found for fault in each]
    total = len(saved) * len(VERSIONS) * len(_CLIENTS)
    print(*faults, f"{total - len(faults)} of {total} runs agree in Paddle", sep="\n")
    return int(bool(faults))


if __name__ == "__main__":
    sys.exit(main())
