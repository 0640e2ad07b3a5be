"""Wherever a client runs Paddle's own export of a network, it must run our conversion of it.

Paddle 2.6.2 and 3.3.1 each export the networks, and we convert each file into the other's format.
"""

import argparse
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from minigraph.core import progress
from minigraph.formats.loading import SavedModel
from minigraph.formats.saving import encode
from minigraph.kernels.devices import HOST
from minigraph.models import running
from minigraph.models.clients import Sample, Verdict, verdict_of
from tools.models.networks import NETWORKS, export
from tools.models.peers import READERS, Reader, model_peer

EXPORTERS = {".pdmodel": "2.6.2", ".json": "3.3.1"}


def prepare(folder: Path, names: Sequence[str]) -> dict[Path, Sample]:
    """Writes theirs/NAME/ and ours/NAME/ for each format. Gives the answers of each file."""
    samples = {}
    for (suffix, release), other in zip(EXPORTERS.items(), reversed(EXPORTERS), strict=True):
        with model_peer(release) as peer:
            for name in names:
                theirs, feed = _graph(folder, "theirs", name, suffix), NETWORKS[name].feed
                if not theirs.exists():
                    peer.call(export, name, theirs.with_suffix(""))
                model = SavedModel.at(theirs).load()
                encode(model, ours := _graph(folder, "ours", name, other)).write()
                samples[theirs] = samples[ours] = Sample(feed, running.run(model, feed, HOST))
    return samples


def _graph(folder: Path, writer: str, name: str, suffix: str) -> Path:
    return folder / writer / suffix[1:] / f"{name}{suffix}"


def verdicts(
    reader: Reader, folder: Path, names: Sequence[str], samples: dict[Path, Sample]
) -> Iterator[tuple[str, Verdict, Verdict]]:
    """For Paddle's file and for ours."""
    with model_peer(reader.interpreter, timeout=30) as peer:
        for name in progress.counted(names, "network", str):
            theirs, ours = (
                verdict_of(reader.client, "", peer, graph, [samples[graph]])
                for graph in (_graph(folder, by, name, reader.suffix) for by in ("theirs", "ours"))
            )
            yield name, theirs, ours


def standing(verdict: Verdict) -> int:
    return 2 if verdict.is_good else 1 if verdict.workaround else 0


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m tools.models.exports", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NETWORK", help=", ".join(NETWORKS))
    parser.add_argument("--client", action="append", choices=list(READERS))
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="for the files")
    options = parser.parse_args()
    names, faults = options.names or list(NETWORKS), 0
    if unknown := [name for name in names if name not in NETWORKS]:
        parser.error(f"there is no network {unknown[0]!r}")
    with tempfile.TemporaryDirectory() as scratch, progress.shown():
        samples = prepare(folder := options.keep or Path(scratch), names)
        for title in options.client or READERS:
            found = list(verdicts(READERS[title], folder, names, samples))
            own = sum(theirs.is_good for _, theirs, _ in found)
            converted = sum(ours.is_good for _, _, ours in found)
            print(f"{title}: of {len(found)}, {own} of Paddle's files and {converted} of ours")
            for name, theirs, ours in found:
                if is_fault := standing(ours) < standing(theirs):
                    print(f"FAILED: {name} {ours.outcome}")
                elif not ours.is_good:
                    print(f"  {name} {ours.outcome}\n    Paddle's own {theirs.outcome}")
                faults += is_fault
            sys.stdout.flush()
    return int(bool(faults))


if __name__ == "__main__":
    sys.exit(main())
