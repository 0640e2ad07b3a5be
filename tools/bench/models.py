"""One inference of each real model, in our Executor and in Paddle's."""

from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path

from minigraph.formats.loading import SavedModel
from minigraph.formats.saving import encode
from minigraph.models.arrays import as_npz
from minigraph.tracing import Array
from tools.bench.inference import in_executor
from tools.bench.race import Entry, race
from tools.models.catalogue import MODELS
from tools.models.peers import LEGACY_PEER, model_peer
from tools.models.pictures import feed_for
from tools.models.zoo import jobs

_NETWORKS = Path(__file__).with_name("networks.py")
_OF_TEXT = {"bert": "Bert", "lstm_tagger": "LstmTagger", "gru_classifier": "GruClassifier"}
_READERS = {"json": ("minigraph", "3.3.1"), "pdmodel": ("minigraph:legacy", LEGACY_PEER)}
"""For each format, our IR and the release of Paddle that run it."""


def _models(scratch: Path) -> Iterator[tuple[str, Path, Mapping[str, Array]]]:
    """Each one's name, folder and feed. Paddle exports the models of text, with random weights."""
    for name, model in MODELS.items():
        yield name, model.folder(), feed_for(model.shapes)
    for name, network in _OF_TEXT.items():
        with model_peer(LEGACY_PEER) as paddle:
            feed, _ = paddle.call(jobs.export, _NETWORKS, network, scratch / name / "model")
        yield name, scratch / name, feed


def ratios(scratch: Path) -> Iterator[tuple[str, float, float]]:
    """Each model's name, the seconds of our slower IR, and those of the faster Paddle."""
    for name, folder, arrays in _models(scratch):
        source, feed = SavedModel.at(folder).load(), scratch / "feed.npz"
        feed.write_bytes(as_npz(arrays))
        entries = {}
        for suffix, (ir, release) in _READERS.items():
            encode(source, graph := scratch / suffix / f"model.{suffix}").write()
            prefix = graph.with_suffix("")
            entries[ir] = Entry(partial(in_executor, ir, prefix, feed))
            entries[release] = Entry(partial(in_executor, "paddle", prefix, feed), release)
        laps = race(entries, rounds=11)
        ours = max(laps[ir] for ir, _ in _READERS.values())
        yield name, ours, min(laps[release] for _, release in _READERS.values())
