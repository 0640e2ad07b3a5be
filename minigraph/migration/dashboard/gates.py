"""Whether results pass --fail-under and --baseline."""

from minigraph.migration.dashboard.board import Board
from minigraph.migration.dashboard.moves import Comparison
from minigraph.migration.dashboard.places import REAL_PLACES
from minigraph.migration.dashboard.problems import Problem


def objections(board: Board, since: Comparison | None, fail_under: float) -> list[str]:
    """Why they do not. Without a gate there is none."""
    if not (fail_under or since):
        return []
    found = []
    if 100 * board.complete.part < fail_under * max(board.complete.whole, 1):
        found.append(f"That is under the {fail_under:g}% that --fail-under asks for.")
    if board.snapshot.stopped_early:
        found.append("A run that stopped early passes neither --fail-under nor --baseline.")
    if board.is_stale:
        found.append("Results of another commit pass neither --fail-under nor --baseline.")
    if board.snapshot.other_failures or not all(map(_is_in_a_state, board.failures)):
        found.append("A run with failures passes neither --fail-under nor --baseline.")
    if since:
        found += since.doubts
        if count := sum(move.is_backwards for move in since.moves):
            found.append(f"{count} step(s) backwards since the baseline.")
    return found


def _is_in_a_state(failure: Problem) -> bool:
    """Whether it makes an op incomplete, so that the gates weigh it already."""
    return failure.outcome == "failed" and not failure.is_scan and failure.place in REAL_PLACES
