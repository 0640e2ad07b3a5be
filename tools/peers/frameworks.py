"""Putting questions to a release of Paddle, and to minigraph."""

from collections.abc import Sequence

import minigraph
from minigraph.ir.context import IR
from minigraph.peers import Crashed, Hung, PeerError, Raised, Returned
from minigraph.static.isolation import isolated
from minigraph.testing.tables.answers import Answer
from tools.interpreters import peer_in, python_of
from tools.peers import jobs
from tools.peers.questions import Question

OLD, NEW = "2.6.2", "3.3.1"
RELEASES = (OLD, "3.0.0", "3.1.1", "3.2.2", NEW)
SECONDS_FOR_A_QUESTION = 10


def ask_paddle(release: str, questions: Sequence[Question]) -> list[Answer]:
    """2.6 answers in the legacy IR, and the later releases in PIR."""
    if not (python := python_of(release)).exists():
        raise PeerError(f"there is no {python}; `make peers` or `make models` installs it")
    env = {
        "FLAGS_enable_pir_api": str(int(release != OLD)),
        # The releases run side by side, and a sum's order must not depend on the core count.
        "OMP_NUM_THREADS": "1",
        "OPENBLAS_NUM_THREADS": "1",
        # With AVX-512, Paddle 3.3.1 has more bfloat16 kernels; the answers must hold on any x86-64.
        "ONEDNN_MAX_CPU_ISA": "AVX2",
    }
    with peer_in(release, jobs.import_paddle, SECONDS_FOR_A_QUESTION, retry=True, env=env) as peer:
        if (version := peer.call(jobs.version)) != release:
            raise PeerError(f"{python} runs Paddle {version}, not {release}")
        return [_answer(peer.run(jobs.ask, question.script)) for question in questions]


def _answer(outcome: Returned[list[object]] | Raised | Crashed | Hung) -> Answer:
    if isinstance(outcome, Returned):
        return Answer.of(*outcome.value)
    if isinstance(outcome, Raised):
        return Answer(failure=outcome.type_name)
    return Answer(failure="crash" if isinstance(outcome, Crashed) else "timeout")


def ask_minigraph(ir: IR, question: Question) -> Answer:
    try:
        with isolated(ir):
            return Answer.of(*question.script(minigraph))
    except Exception as error:
        # One of our own classes counts as the first built-in one that it derives from.
        builtin = (c for c in type(error).__mro__ if not c.__module__.startswith("minigraph"))
        return Answer(failure=next(builtin).__name__)
