"""Whether results pass --fail-under and --baseline."""

from minigraph.migration.dashboard.board import Board
from minigraph.migration.dashboard.moves import Comparison
from minigraph.migration.dashboard.places import REAL_PLACES
from minigraph.migration.dashboard.problems import Problem


def objections(board: Board, since: Comparison | None, fail_under: float | None) -> list[str]:
    """Why the results fail the gates. Empty if they pass, or if no gate is set."""
    if fail_under is None and not since:
        return []
    found = []
    if fail_under and 100 * board.complete.part < fail_under * max(board.complete.whole, 1):
        found.append(f"That is under the {fail_under:g}% that --fail-under asks for.")
    if board.snapshot.stopped_early:
        found.append("A run that stopped early passes neither --fail-under nor --baseline.")
    if board.is_stale:
        found.append("Results of another commit pass neither --fail-under nor --baseline.")
    if board.snapshot.other_failures or not all(map(_makes_op_incomplete, board.failures)):
        found.append("A run with failures passes neither --fail-under nor --baseline.")
    if since:
        found += since.doubts
        if count := sum(move.is_backwards for move in since.moves):
            found.append(f"{count} step(s) backwards since the baseline.")
    return found


def _makes_op_incomplete(failure: Problem) -> bool:
    """Such a failure already counts against the gates, through its op's state."""
    return failure.outcome == "failed" and not failure.is_scan and failure.place in REAL_PLACES
