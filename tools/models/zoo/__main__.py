"""Each network must convert with default flags, and give its own release's answers in the other."""

import argparse
import sys
import tempfile
from pathlib import Path

from minigraph.core import progress
from minigraph.models.clients import Sample, roster, verdict_of
from minigraph.models.clients.jobs import in_executor
from minigraph.models.options import Options
from minigraph.models.pipelines import convert
from minigraph.peers import Peer, PeerError
from tools.models.exports import EXPORTERS
from tools.models.peers import model_peer
from tools.models.zoo import jobs

FILES = sorted(Path(__file__).with_name("networks").glob("[!_]*.py"))


def exported(file: Path, name: str, graph: Path, here: Peer) -> list[Sample]:
    """Writes `graph`, and gives the answers of the release that wrote it."""
    feeds = here.call(jobs.export, file, name, graph.with_suffix(""))
    return [
        Sample(feed, {str(n): y for n, y in enumerate(here.call(in_executor, graph, feed))})
        for feed in feeds
    ]


def faults_of(source: Path, target: Path, samples: list[Sample], there: Peer) -> list[str]:
    """The predictor may need a line that `convert` has warned of."""
    result = convert(source, target, None, Options(force=True))
    if result.problems:
        return result.problems
    verdicts = [
        verdict_of(client, EXPORTERS[target.suffix], there, target, samples)
        for client in (roster.EXECUTOR, roster.PREDICTOR)
    ]
    advice = " ".join(result.warnings)
    return [
        str(each)
        for each in verdicts
        if not (each.is_good or (each.workaround and each.workaround in advice))
    ]


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m tools.models.zoo", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="a network, or a file's stem")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="for the files")
    options = parser.parse_args()
    with (
        progress.shown(),
        tempfile.TemporaryDirectory() as scratch,
        model_peer(EXPORTERS[".pdmodel"]) as old,
        model_peer(EXPORTERS[".json"]) as new,
    ):
        found = [(file, name) for file in FILES for name in new.call(jobs.names_in, file)]
        for name in set(options.names).difference(*((f.stem, n) for f, n in found)):
            parser.error(f"there is no network {name!r}")
        chosen = [(f, n) for f, n in found if not options.names or {f.stem, n} & {*options.names}]
        routes, failed = [(old, ".pdmodel", new, ".json"), (new, ".json", old, ".pdmodel")], 0
        for file, name in progress.counted(chosen, "network", lambda each: each[1]):
            for here, suffix, there, other in routes:
                folder = (options.keep or Path(scratch)) / name / EXPORTERS[suffix]
                source = folder / f"exported{suffix}"
                try:
                    samples = exported(file, name, source, here)
                    faults = faults_of(source, folder / f"converted{other}", samples, there)
                except (ValueError, NotImplementedError, PeerError) as error:
                    faults = [str(error).partition("\nTraceback")[0]]
                for fault in faults:
                    print(f"FAILED: {name} from {EXPORTERS[suffix]}: {fault}", flush=True)
                failed += bool(faults)
    total = len(chosen) * len(routes)
    print(f"{total - failed} of {total} conversions agree, of {len(chosen)} networks")
    return int(bool(failed))


if __name__ == "__main__":
    sys.exit(main())
