"""The four frameworks under comparison, and running the cases on one."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from minigraph.peers import Crashed, Hung, Peer, PeerError, Returned
from tools.interpreters import peer_in, python_of
from tools.peers import jobs
from tools.peers.case import Case
from tools.peers.outcome import CRASH, TIMEOUT, Fetched, Outcome

SECONDS_FOR_A_CASE = 10


class Column(NamedTuple):
    title: str
    is_pir: bool
    release: str | None = None
    """Of Paddle, or None for minigraph."""

    @property
    def module(self) -> str:
        return "paddle" if self.release else "minigraph"


COLUMNS = (
    Column("Paddle 2.6.2", is_pir=False, release="2.6.2"),
    Column("Paddle 3.3.1", is_pir=True, release="3.3.1"),
    Column("minigraph legacy", is_pir=False),
    Column("minigraph PIR", is_pir=True),
)


def require_installed(column: Column) -> None:
    if not (python := python_of(column.release)).exists():
        raise PeerError(f"{column.title} needs {python}; `make peers` installs it")


def run_column(column: Column, cases: Sequence[Case]) -> list[Outcome]:
    env = {
        "FLAGS_enable_pir_api": str(int(column.is_pir)),
        # The columns run side by side, and a sum's order must not depend on the core count.
        "OMP_NUM_THREADS": "1",
        "OPENBLAS_NUM_THREADS": "1",
        # With AVX-512, Paddle 3.3.1 has more bfloat16 kernels; the rows must hold on any x86-64.
        "ONEDNN_MAX_CPU_ISA": "AVX2",
    }
    setup = partial(jobs.import_framework, column.module)
    with peer_in(column.release, setup, SECONDS_FOR_A_CASE, retry=True, env=env) as peer:
        version, is_pir = peer.call(jobs.version_and_ir, column.module)
        if column.release not in (None, version) or is_pir != column.is_pir:
            ir = "PIR" if is_pir else "the legacy IR"
            raise PeerError(f"{peer.python} runs {version} in {ir}, which is not {column.title}")
        return [_run_case(peer, column.module, case) for case in cases]


def _run_case(peer: Peer, module: str, case: Case) -> Outcome:
    match peer.run(jobs.run_case, module, case.name):
        case Returned((arrays, failure)):
            return Outcome(tuple(x and Fetched(*x) for x in arrays), failure)
        case Crashed():
            return Outcome(failure=CRASH)
        case Hung():
            return Outcome(failure=TIMEOUT)
        case error:  # a case catches its own, so this one is ours
            raise PeerError(f"cannot run {case.name!r} in {peer.python}: {error}")
