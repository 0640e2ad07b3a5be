"""Running a model that is not yet written in the clients that another interpreter has."""

import tempfile
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from minigraph.core import dtypes
from minigraph.core.types import HostArray
from minigraph.formats.saving import Encoded
from minigraph.models.clients import jobs
from minigraph.models.clients.causes import cause_of
from minigraph.models.clients.roster import CLIENTS, Client, Job
from minigraph.models.clients.verdicts import Agreed, Disagreed, Exported, Failed, Outcome, Verdict
from minigraph.peers import Peer, PeerError, Returned
from minigraph.verify import compare
from minigraph.verify.tolerances import SAVED_MODEL_LIMIT, Tolerance, rewrite_limit

_SECONDS_TO_RUN = 600


class Sample(NamedTuple):
    """Each by name, and in the model's order."""

    feed: Mapping[str, HostArray]
    expected: Mapping[str, HostArray]


def check(
    python: str | Path,
    encoded: Encoded,
    samples: Sequence[Sample],
    on_step: Callable[[str], None] = lambda step: None,
) -> list[Verdict]:
    """One for each client there that reads this format. If none does, raises ValueError."""
    suffix = encoded.path.suffix.lower()
    with (
        tempfile.TemporaryDirectory() as folder,
        Peer(python, timeout=_SECONDS_TO_RUN, retry=True, env={"TMPDIR": folder}) as peer,
    ):
        graph = Path(folder, f"model{suffix}")
        encoded._replace(path=graph).write()
        verdicts = []
        try:
            for client, version in _readers(peer, suffix):
                on_step(f"Running it in {client.name} {version}")
                verdicts.append(verdict_of(client, version, peer, graph, samples))
        except PeerError as error:
            what, *printed = str(error).strip().splitlines()
            raise ValueError(": ".join([what, *printed[-1:]])) from None
        return verdicts


def verdict_of(
    client: Client, version: str, peer: Peer, graph: Path, samples: Sequence[Sample]
) -> Verdict:
    outcome = _outcome(client.job, peer, graph, samples)
    if isinstance(outcome, Disagreed | Failed) and (workaround := client.workaround):
        is_cure = isinstance(_outcome(workaround.job, peer, graph, samples), Agreed)
        return Verdict(client.name, version, outcome, workaround.line if is_cure else None)
    return Verdict(client.name, version, outcome)


def _readers(peer: Peer, suffix: str) -> list[tuple[Client, str]]:
    libraries = dict.fromkeys(client.library for client in CLIENTS)
    installed = {name: version for name in libraries if (version := _version(peer, name))}
    found = [(each, installed[each.library]) for each in CLIENTS if each.library in installed]
    if readers := [(client, version) for client, version in found if client.reads(suffix, version)]:
        return readers
    has = ", ".join(f"{name} {version}" for name, version in installed.items())
    wanted = {
        each.library + (f" {since} or later" if (since := each.formats[suffix].start) else ""): None
        for each in CLIENTS
        if suffix in each.formats
    }
    raise ValueError(
        f"{peer.python} has no client that reads a {suffix}{f', only {has}' if has else ''}; "
        f"it needs one of: {', '.join(wanted)}"
    )


def _version(peer: Peer, library: str) -> str | None:
    outcome = peer.run(jobs.version_of, library)
    if not isinstance(outcome, Returned):
        raise ValueError(f"{peer.python} cannot import its {library}: {cause_of(outcome)}")
    return outcome.value


def _outcome(job: Job, peer: Peer, graph: Path, samples: Sequence[Sample]) -> Outcome:
    errors = []
    for feed, expected in samples:
        ran = peer.run(job, graph, {name: _as_in_paddle(x) for name, x in feed.items()})
        if not isinstance(ran, Returned):
            return Failed(cause_of(ran))
        if ran.value is None:
            return Exported()
        if len(ran.value) != len(expected):
            return Disagreed(f"it gives {len(ran.value)} outputs, not {len(expected)}")
        for given, (name, wanted) in zip(ran.value, expected.items(), strict=True):
            actual = (
                given.view(wanted.dtype) if given.dtype == _as_in_paddle(wanted).dtype else given
            )
            if how := _difference(actual, wanted):
                return Disagreed(f"in the output {name!r}, {how}")
            errors.append(compare.relative_error(actual, wanted))
    return Agreed(max(errors))


def _as_in_paddle(array: HostArray) -> HostArray:
    """Paddle passes bfloat16 to and from NumPy as its bits."""
    return array.view(np.uint16) if array.dtype == dtypes.bfloat16.numpy else array


def _difference(actual: HostArray, expected: HostArray) -> str | None:
    dtype = dtypes.as_dtype(expected.dtype)
    if actual.dtype != expected.dtype or not dtype.is_inexact:
        return compare.bit_difference(actual, expected)
    limit = max(SAVED_MODEL_LIMIT, rewrite_limit(dtype)) * (compare.largest_size(expected) or 1.0)
    return compare.tolerance_difference(actual, expected, Tolerance(0.0, limit), equal_nan=True)
