"""An op's cases and failures, in the compact form from which page.js builds them on demand."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

from minigraph.core.types import JsonObject
from minigraph.migration.dashboard.board import Board, Row
from minigraph.migration.dashboard.merging import TROUBLE
from minigraph.migration.dashboard.places import place_of, place_title
from minigraph.migration.dashboard.problems import Problem
from minigraph.migration.records import ROUTES, Result, Route

# Worst first: where checks share a cell, the worst shows. page.js has the words for each letter.
_LETTERS = {
    "failed": "F",
    "rejected": "R",
    "known_gap": "G",
    "skipped": "S",
    "weak": "W",
    "passed": "P",
    "not_applicable": "N",
}
_NOT_RUN = "-"
_RANKS = {letter: rank for rank, letter in enumerate([*_LETTERS.values(), _NOT_RUN])}


def troubles(board: Board) -> dict[str, Counter[str]]:
    """How many tests of each op or pass failed, were rejected or are known gaps."""
    counts: dict[str, Counter[str]] = {outcome: Counter() for outcome in TROUBLE}
    for problem in board.problems:
        if problem.subject is not None:
            counts[problem.outcome][problem.subject] += 1
    return counts


def details(row: Row, board: Board) -> JsonObject:
    routes = [(p, route) for p, cell in row.cells.items() if cell.results for route in ROUTES]
    slots = {key: number for number, key in enumerate(routes)}
    current = {place for place, cell in row.cells.items() if not cell.other_commit}
    checks = dict(_checks(row))
    files = {"".join(case.partition("::")[:2]) for case, _, _ in checks if "::" in case}
    prefix = files.pop() if len(files) == 1 else ""
    cases = [
        (case.removeprefix(prefix), dtype, kind, *_summary(results, slots, current))
        for (case, dtype, kind), results in checks.items()
    ]
    cases.sort(key=lambda case: min(_RANKS["P"], *map(_RANKS.__getitem__, case[3])))

    return {
        "routes": ROUTES,
        "places": [
            {"title": place_title(p), "ran": bool(cell.results), "otherCommit": cell.other_commit}
            for p, cell in row.cells.items()
        ],
        "prefix": prefix,
        "cases": cases,
        "problems": [
            [_LETTERS[p.outcome], p.test, other_commit, p.reason, p.message, p.rerun]
            for p, other_commit in _problems(row, board)
        ],
    }


def _problems(row: Row, board: Board) -> list[tuple[Problem, str | None]]:
    """Each with its commit if that is another. This commit's first, and then the worst."""
    found = [(p, cell.other_commit) for cell in row.cells.values() for p in cell.problems]
    in_engines = (problem for problem in board.problems if problem.place in row.engines)
    found += [(problem, None) for problem in in_engines if problem.subject == row.op.name]
    return sorted(found, key=lambda pair: (bool(pair[1]), TROUBLE.index(pair[0].outcome)))


def _checks(row: Row) -> Iterator[tuple[tuple[str, str | None, str | None], list[Result]]]:
    """The results of each case, dtype and kind."""
    cases: dict[str, dict[tuple[str | None, str | None], list[Result]]]
    cases = defaultdict(lambda: defaultdict(list))
    for cell in row.cells.values():
        for result in cell.results:
            cases[result.case][result.dtype, result.kind].append(result)
    for case, checks in sorted(cases.items()):
        # A test that ended before its first check did so for every check that it has elsewhere.
        early = checks.pop((None, None), []) if len(checks) > 1 else []
        for (dtype, kind), results in checks.items():
            yield (case, dtype, kind), results + early


def _summary(
    results: list[Result], slots: Mapping[tuple[str, Route], int], current: set[str]
) -> tuple[str, str, str, str, str]:
    """Outcomes, the largest errors from the reference and from the legacy route, time, reasons."""
    letters = [_NOT_RUN] * len(slots)
    from_reference: list[float] = []
    from_legacy: list[float] = []
    seconds = {}
    for result in results:
        place, is_weak = place_of(result), result.outcome == "passed" and result.weakness
        slot, letter = slots[place, result.route], _LETTERS["weak" if is_weak else result.outcome]
        if _RANKS[letter] < _RANKS[letters[slot]]:
            letters[slot] = letter
        if place in current:
            seconds[result.test, place] = result.seconds
            if result.largest_error is not None:
                errors = from_reference if result.route == "legacy" else from_legacy
                errors.append(float(result.largest_error))
    time = f"{1000 * sum(seconds.values()):,.0f} ms" if seconds else ""
    reasons = "; ".join(dict.fromkeys(filter(None, (r.reason or r.weakness for r in results))))
    return "".join(letters), _largest(from_reference), _largest(from_legacy), time, reasons


def _largest(errors: list[float]) -> str:
    if not errors:
        return ""
    return f"{max(errors):.1e}" if any(errors) else "0"
