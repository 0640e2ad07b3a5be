"""The board for other programs."""

import json
from collections import Counter
from dataclasses import replace

from minigraph.core.types import Json, JsonObject
from minigraph.migration.dashboard.board import Board, Cell, Row
from minigraph.migration.dashboard.coverage import Share
from minigraph.migration.dashboard.demand import Demand
from minigraph.migration.dashboard.moves import Comparison
from minigraph.migration.dashboard.places import place_of
from minigraph.migration.dashboard.steps import next_step
from minigraph.migration.dashboard.subjects import Checked, InSubject
from minigraph.migration.records import Result
from minigraph.migration.results_file import plain


def as_json(board: Board, since: Comparison | None) -> str:
    document = {
        "format": "minigraph-dashboard",
        "version": 1,
        "verified": _share(board.verified),
        "commit": board.snapshot.commit,
        "created": board.created,
        "machines": board.snapshot.machines,
        "places_run": board.places_run,
        "stopped_early": board.snapshot.stopped_early,
        "complete": _share(board.complete),
        "mutants_caught": _share(board.mutants_caught),
        "notes": board.notes,
        "subjects": {s.name: {"builds": s.builds, **_tallies(s)} for s in board.subjects},
        "ops": {row.op.name: _row(board, row) for row in board.rows},
        "to_port": [op._asdict() for op in board.to_port.ops],
        "to_port_basis": board.to_port.basis,
        "passes": {
            row.facts.name: {
                "places": {place: cell.word for place, cell in row.cells.items()},
                "mutants_caught": _share(row.mutants_caught),
                "scans": row.scans,
            }
            for row in board.passes
        },
        "failures": [failure._asdict() for failure in board.failures],
        "other_failures": [
            replace(failure, rerun=board.commands.rerun(failure.rerun, failure.test, None))
            for failure in board.snapshot.other_failures
        ],
        "not_compared": board.snapshot.not_compared,
        "paddle_tests": Counter(test.outcome for test in board.snapshot.paddle_tests),
        "history": [point._asdict() for point in board.history],
        "baseline": since
        and {"commit": since.baseline.snapshot.commit, "created": since.baseline.created},
        "moves": since and [move._asdict() for move in since.moves],
        **(_demand(board.demand) if board.demand else {}),
    }
    return json.dumps(document, default=plain, indent=1) + "\n"


def demand_as_json(demand: Demand) -> str:
    return json.dumps(_demand(demand), indent=1) + "\n"


def _demand(demand: Demand) -> JsonObject:
    return {"models": demand.blocked_by, "missing_ops": [need._asdict() for need in demand.needs]}


def _row(board: Board, row: Row) -> dict[str, Json | list[Result]]:
    step = next_step(board, row)
    results = (r for cell in row.cells.values() for r in cell.results)
    problems = {(r.test, place_of(r)): r for r in results if r.outcome in ("failed", "known_gap")}
    return {
        "is_complete": row.is_complete,
        "is_verified": row.is_verified,
        "lacks": row.op.lacks,
        "next": step._asdict() if step else None,
        "places": {place: _cell(cell) for place, cell in row.cells.items()},
        "engines": {name: cell.word for name, cell in row.engines.items()},
        "subjects": {name: _in_subject(cell) for name, cell in row.subjects.items()},
        "lines_covered": _share(row.coverage.lines if row.coverage else None),
        "branches_covered": _share(row.coverage.branches if row.coverage else None),
        "mutants_caught": _share(row.mutants_caught),
        "problems": [
            replace(r, rerun=board.commands.rerun(r.rerun, *key)) for key, r in problems.items()
        ],
    }


def _cell(cell: Cell) -> JsonObject:
    outcomes = sorted({result.outcome for result in cell.results})
    cases: JsonObject = {outcome: cell.count(outcome) for outcome in outcomes}
    return {"state": cell.state, "other_commit": cell.other_commit, "cases": cases}


def _in_subject(cell: InSubject) -> JsonObject:
    return {
        "state": cell.word,
        "other_commit": cell.other_commit,
        **_tallies(cell),
        "unconfirmed": cell.unconfirmed,
        "known": [difference._asdict() for difference in cell.known],
    }


def _tallies(checked: Checked) -> JsonObject:
    return {"cases": checked.cases._asdict(), "gradients": checked.gradients._asdict()}


def _share(share: Share | None) -> dict[str, int] | None:
    return None if share is None else share._asdict()
