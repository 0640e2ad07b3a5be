"""Converting a source for another release, and running the result there."""

import tempfile
from contextlib import ExitStack
from enum import Enum
from pathlib import Path
from typing import NamedTuple

import numpy as np

from minigraph.core import progress
from minigraph.formats.loading import SavedModel
from minigraph.models import pipelines
from minigraph.models.clients import roster, verdict_of
from minigraph.models.feeds import FeedOptions
from minigraph.models.options import Options
from minigraph.peers import Peer
from tools.conversions import scripts
from tools.conversions.sources import Source, source_of
from tools.interpreters import python_of


class Route(NamedTuple):
    source: str
    target: str

    def __str__(self) -> str:
        return f"{self.source}-{self.target}"


ROUTES = [
    Route("2.6.2", "3.3.1"),
    Route("2.6.2", "3.0.0"),
    Route("3.3.1", "2.6.2"),
    Route("3.3.1", "3.0.0"),
]


class Ending(Enum):
    AGREES = "Agree"
    WARNS = "Agree, with a warning"
    REFUSED = "Refused"
    DISAGREES = "Disagree"


class Trial(NamedTuple):
    seed: int
    route: Route
    ending: Ending
    notes: list[str]
    """The warnings, the refusal, or what went wrong in each client."""
    op_names: set[str]


def paddle_peer(release: str) -> Peer:
    env = {"PYTHONPATH": str(Path(__file__).parents[2]), "OMP_NUM_THREADS": "1"}
    return Peer(
        python_of(release), setup=scripts.start, timeout=10, retry=True, forks=True, env=env
    )


def trials_of(seeds: range, routes: list[Route]) -> list[Trial]:
    trials = []
    with ExitStack() as stack:
        releases = {release for route in routes for release in route}
        peers = {release: stack.enter_context(paddle_peer(release)) for release in releases}
        for seed in progress.counted(seeds, "program"):
            for route in routes:
                source = source_of(seed, route.source, peers[route.source])
                with tempfile.TemporaryDirectory() as folder:
                    ending, notes = tried(source, route.target, peers[route.target], Path(folder))
                op_names = set(SavedModel.at(source.graph).listing.op_counts)
                trials.append(Trial(seed, route, ending, notes, op_names))
    return trials


def tried(source: Source, release: str, peer: Peer, folder: Path) -> tuple[Ending, list[str]]:
    graph = folder / ("model.pdmodel" if release.startswith("2.") else "model.json")
    target = release.rpartition(".")[0]
    np.savez(feed := folder / "feed.npz", allow_pickle=False, **source.samples[0].feed)
    try:
        result = pipelines.convert(source.graph, graph, target, Options(FeedOptions(feed)))
    except (ValueError, TypeError, NotImplementedError) as refusal:
        return Ending.REFUSED, [str(refusal)]
    if not result.is_verified:
        return Ending.REFUSED, result.problems

    # Those about the one feed that it was given say nothing of the model.
    warnings = [each for each in result.warnings if "--feed" not in each]
    clients = [roster.EXECUTOR, _predictor(warnings)]
    if _faults(clients, source, release, peer, graph):
        peer.renew()  # an earlier model may have damaged the worker
        if faults := _faults(clients, source, release, peer, graph):
            peer.renew()
            return Ending.DISAGREES, faults + warnings
    return (Ending.WARNS if warnings else Ending.AGREES), warnings


def _predictor(warnings: list[str]) -> roster.Client:
    """With its defaults, unless convert has told the user which line to add."""
    workaround = roster.PREDICTOR.workaround
    if workaround and any(workaround.line in warning for warning in warnings):
        return roster.PREDICTOR._replace(job=workaround.job, workaround=None)
    return roster.PREDICTOR


def _faults(
    clients: list[roster.Client], source: Source, release: str, peer: Peer, graph: Path
) -> list[str]:
    verdicts = (verdict_of(client, release, peer, graph, source.samples) for client in clients)
    return [str(verdict) for verdict in verdicts if not verdict.is_good]
