"""Holding one case's four outcomes against each other and against the documented rows."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from minigraph.core import dtypes
from minigraph.verify.tolerances import EXACT, peer_tolerance
from tools.peers.case import Case
from tools.peers.outcome import CRASH, TIMEOUT, Fetched, Outcome, describe
from tools.peers.rows import Row

VARIES = "varies"
"""In a row, for a release whose outcome changes from run to run. It must still differ from ours."""


class Outcomes(NamedTuple):
    paddle2: Outcome
    paddle3: Outcome
    legacy: Outcome
    pir: Outcome


class Verdict(NamedTuple):
    case: Case
    outcomes: Outcomes
    row: Row | None
    problems: list[str]


def agree(a: Outcome, b: Outcome, ulps: int | None) -> bool:
    """Whether the failures, dtypes and shapes are the same, and the values within `ulps`."""
    if (a.failure, len(a.arrays)) != (b.failure, len(b.arrays)):
        return False
    return all(
        x is y if x is None or y is None else _close(x, y, ulps)
        for x, y in zip(a.arrays, b.arrays, strict=True)
    )


def _close(a: Fetched, b: Fetched, ulps: int | None) -> bool:
    if (a.dtype, a.shape) != (b.dtype, b.shape):
        return False
    x, y = a.values, b.values
    if (tolerance := peer_tolerance(dtypes.as_dtype(a.dtype), ulps)) == EXACT:
        return np.array_equal(x, y, equal_nan=x.dtype.kind in "fc")
    with np.errstate(invalid="ignore"):
        return bool(np.allclose(x, y, tolerance.rtol, tolerance.atol, equal_nan=True))


def judge(case: Case, outcomes: Outcomes, rows: Sequence[Row]) -> Verdict:
    covering = [row for row in rows if row.covers(case.name)]
    row = covering[0] if covering else None
    problems = [
        *own_problems(case, outcomes.legacy, outcomes.pir, row),
        *_peer_problems(case, outcomes, row),
    ]
    if len(covering) > 1:
        problems.append(f"{len(covering)} rows claim it")
    return Verdict(case, outcomes, row, problems)


def own_problems(case: Case, legacy: Outcome, pir: Outcome, row: Row | None) -> Iterator[str]:
    """What can be found wrong with minigraph without Paddle."""
    if legacy != pir:
        yield "minigraph's two IRs differ"
    if pir.failure in (CRASH, TIMEOUT):
        yield f"minigraph ends in a {pir.failure}"
    if case.right is not None and not agree(pir, case.right, case.ulps):
        yield f"the right value is {describe(case.right)}"
    if row is None:
        return
    if case.name == row.example:
        if describe(pir) != row.minigraph:
            yield f"the row's right value is {row.minigraph}"
    elif case.right is None and not row.follows_paddle3:
        yield "it departs from Paddle 3.3.1, so it needs a right value of its own"


def _peer_problems(case: Case, outcomes: Outcomes, row: Row | None) -> Iterator[str]:
    like_2, like_3 = (agree(outcomes.pir, peer, case.ulps) for peer in outcomes[:2])
    if row is None:
        if not (like_2 and like_3):
            yield "no row documents this difference"
        return
    if row.follows_paddle3 and not like_3:
        yield "the row says that minigraph follows Paddle 3.3.1"

    old = ("2.6.2", outcomes.paddle2, row.paddle2)
    new = ("3.3.1", outcomes.paddle3, row.paddle3)
    release, peer, stated = old if row.follows_paddle3 else new
    if like_2 if row.follows_paddle3 else like_3:
        yield f"Paddle {release} no longer differs"
    elif stated != VARIES and bool(peer.failure) != _is_failure(stated):
        yield f"Paddle {release} differs in another way than the row's {stated}"
    if case.name == row.example:
        for release, peer, stated in (old, new):
            if stated not in (describe(peer), VARIES):
                yield f"the row says that Paddle {release} gives {stated}"


def _is_failure(description: str) -> bool:
    return description.isalpha() and description not in ("None", "nothing")
