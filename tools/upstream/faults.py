"""Deciding whose fault a failure is, by running the same test in real Paddle."""

import os
import re
import tempfile
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from minigraph.migration.records import PaddleTest
from minigraph.peers import Peer, Returned
from minigraph.testing.as_paddle.checkout import import_paths
from tools.upstream import jobs

FOLLOWED = "3.3.1"
"""The release whose answers minigraph gives."""
_SECONDS = 120


class Answer(NamedTuple):
    outcome: str
    """passed, failed, skipped, not run; or overlooked, if it passed only for want of a check."""
    message: str = ""


class Known(NamedTuple):
    """A failure that has been looked into, from a family's file in known/.

    `tests` and `here` are patterns for the test's id and for minigraph's message. With `in_paddle`,
    the failure is the test's fault, provided that real Paddle shows what that pattern says. Without
    it, minigraph differs on purpose.
    """

    tests: list[str]
    here: str
    why: str
    in_paddle: str | None = None


KNOWN = [
    Known(**entry)
    for family in sorted(Path(__file__).with_name("known").glob("*.toml"))
    for entry in tomllib.loads(family.read_text("utf-8"))["failure"]
]


class Finding(NamedTuple):
    verdict: str
    """the test's fault, on purpose, or unexplained."""
    evidence: str


def whose_fault(test: PaddleTest, ask_paddle: Callable[[str], Answer]) -> Finding:
    answer = ask_paddle(test.test)
    evidence = f"in Paddle {FOLLOWED}, {answer.outcome}{answer.message and ': '}{answer.message}"
    name, reason = test.test.rpartition("/")[2].replace("_deprecated.py", ".py"), test.reason or ""
    if answer.outcome == "failed" and answer.message.split() == reason.split():
        return Finding("the test's fault", evidence)
    for known in KNOWN:
        if any(re.fullmatch(t, name) for t in known.tests) and re.search(known.here, reason):
            if known.in_paddle is None:
                return Finding("on purpose", f"{known.why}; {evidence}")
            if answer.outcome in ("failed", "overlooked") and re.search(
                known.in_paddle, answer.message
            ):
                return Finding("the test's fault", f"{known.why}; {evidence}")
    return Finding("unexplained", evidence)


def in_paddle(python: Path, checkout: Path, test: str) -> Answer:
    file, *names = test.split("::")
    paths = os.pathsep.join(map(str, import_paths(checkout / file)))
    with (
        tempfile.TemporaryDirectory() as scratch,
        Peer(python, timeout=_SECONDS, env={"PYTHONPATH": paths}, cwd=scratch) as peer,
    ):
        if not isinstance(peer.run(jobs.load_test, file, *names), Returned):
            return Answer("not run")
        ran = peer.run(jobs.run_test)
        if not isinstance(ran, Returned):
            return Answer("failed", str(ran))
        outcome, message, misfed = ran.value
        mismatch = peer.run(jobs.dtype_mismatch)
    if not isinstance(mismatch, Returned):
        overlooked = ""
    elif mismatch.value is None:
        overlooked = "; ".join(misfed) if outcome == "passed" else ""
    else:
        overlooked = mismatch.value
    return Answer("overlooked", overlooked) if overlooked else Answer(outcome, message)
