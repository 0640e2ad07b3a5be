"""Each seed's model as a release of Paddle saved it, with that release's answers."""

import hashlib
import pickle
import shutil
from itertools import count
from pathlib import Path
from typing import NamedTuple

import numpy as np

from minigraph.core.files import write_whole
from minigraph.models.clients import Sample, jobs
from minigraph.peers import Peer, Returned
from tools.conversions import drawing, scripts
from tools.interpreters import ROOT

_HERE = Path(__file__).parent
_GENERATOR = [_HERE / f"{name}.py" for name in ("scripts", "drafts", "drawing", "sources")]
_DIGEST = hashlib.sha256(
    b"".join(map(Path.read_bytes, _GENERATOR + sorted(_HERE.glob("steps/*.py"))))
).hexdigest()
CACHE = ROOT / "results/conversions" / _DIGEST[:12]


class Source(NamedTuple):
    script: str
    graph: Path
    samples: list[Sample]


def forget_other_generators() -> None:
    for folder in set(CACHE.parent.glob("*")) - {CACHE}:
        shutil.rmtree(folder)


def source_of(seed: int, release: str, peer: Peer) -> Source:
    """The first of the seed's scripts that the release can save, load and run."""
    folder = CACHE / release / str(seed)
    if not (record := folder / "source.pickle").exists():
        drawn = (peer.run(drawing.draw, seed, attempt) for attempt in count())
        found = (saved(each.value, folder, peer) for each in drawn if isinstance(each, Returned))
        write_whole({record: pickle.dumps(next(filter(None, found)))}, True)
    source: Source = pickle.loads(record.read_bytes())
    return source._replace(graph=folder / source.graph.name)


def saved(script: str, folder: Path, peer: Peer) -> Source | None:
    shutil.rmtree(folder, ignore_errors=True)
    feeds = peer.run(scripts.save, script, folder / "model")
    if not isinstance(feeds, Returned):
        return None
    [graph] = [*folder.glob("*.json"), *folder.glob("*.pdmodel")]
    samples = []
    for feed in feeds.value:
        ran = peer.run(jobs.in_executor, graph, feed)
        if not isinstance(ran, Returned) or not all(np.isfinite(y).all() for y in ran.value):
            return None
        samples.append(Sample(feed, {str(at): y for at, y in enumerate(ran.value)}))
    return Source(script, graph, samples)
