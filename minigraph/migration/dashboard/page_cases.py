"""An op's cases and failures, in the compact form from which page.js builds them on demand."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from minigraph.core.text import printable
from minigraph.core.types import JsonObject
from minigraph.migration.dashboard.board import Board, Row
from minigraph.migration.dashboard.merging import TROUBLE
from minigraph.migration.dashboard.places import place_of, place_title
from minigraph.migration.dashboard.problems import Problem, of_subject
from minigraph.migration.dashboard.subjects import subject_title, verdict_of
from minigraph.migration.records import ROUTES, Result, Route, SubjectResult

# Worst first: where checks share a cell, the worst shows. page.js has the words for each letter.
_LETTERS = {
    "failed": "F",
    "rejected": "R",
    "known_gap": "G",
    "crashes": "c",
    "hangs": "h",
    "differs": "d",
    "skipped": "S",
    "weak": "W",
    "refuses": "r",
    "passed": "P",
    "agrees": "a",
    "not_applicable": "N",
}
_NOT_RUN = "-"
_RANKS = {letter: rank for rank, letter in enumerate([*_LETTERS.values(), _NOT_RUN])}
_Check = Result | SubjectResult


class _Column(NamedTuple):
    """A place or a subject."""

    key: str
    title: str
    routes: Sequence[Route]
    """Empty if nothing ran."""
    other_commit: str | None


def troubles(board: Board) -> dict[str, Counter[str]]:
    """How many tests of each op or pass failed, were rejected or are known gaps."""
    counts: dict[str, Counter[str]] = {outcome: Counter() for outcome in TROUBLE}
    for problem in board.problems:
        if problem.subject is not None:
            counts[problem.outcome][problem.subject] += 1
    return counts


def differences(row: Row) -> str:
    """For the search: a line for each way in which a subject differs."""
    lines = (
        f"{subject_title(name)} {result.outcome} {result.known or 'unexplained'}"
        for name, cell in row.subjects.items()
        for result in cell.results
        if not cell.other_commit and (result.known or result.is_failure)
    )
    return "\n".join(dict.fromkeys(map(printable, lines)))


def details(row: Row, board: Board) -> JsonObject:
    columns = _columns(row)
    routes = [(column.key, route) for column in columns for route in column.routes]
    slots = {key: number for number, key in enumerate(routes)}
    current = {place for place, cell in row.cells.items() if not cell.other_commit}
    checks = dict(_checks(row))
    files = {"".join(case.partition("::")[:2]) for case, _, _ in checks if "::" in case}
    prefix = files.pop() if len(files) == 1 else ""
    cases = [
        (case.removeprefix(prefix), dtype, kind, _letters(found, slots), *_figures(found, current))
        for (case, dtype, kind), found in checks.items()
    ]
    cases.sort(key=lambda case: min(_RANKS["W"] + 1, *map(_RANKS.__getitem__, case[3])))

    return {
        "places": [
            {"title": column.title, "routes": column.routes, "otherCommit": column.other_commit}
            for column in columns
        ],
        "prefix": prefix,
        "cases": cases,
        "problems": [
            [_LETTERS[p.outcome], p.test, other_commit, p.scripts, p.reason, p.message, p.rerun]
            for p, other_commit in _problems(row, board)
        ],
    }


def _columns(row: Row) -> list[_Column]:
    columns = [
        _Column(place, place_title(place), ROUTES if cell.results else (), cell.other_commit)
        for place, cell in row.cells.items()
    ]
    for name, cell in row.subjects.items():
        ran, title = {result.route for result in cell.results}, subject_title(name)
        columns.append(_Column(title, title, [r for r in ROUTES if r in ran], cell.other_commit))
    return columns


def _problems(row: Row, board: Board) -> list[tuple[Problem, str | None]]:
    """Each with its commit if that is another. This commit's first, and then the worst."""
    found = [(p, cell.other_commit) for cell in row.cells.values() for p in cell.problems]
    in_engines = (problem for problem in board.problems if problem.place in row.engines)
    found += [(problem, None) for problem in in_engines if problem.subject == row.op.name]
    for asked in row.subjects.values():
        found += [(p, asked.other_commit) for p in of_subject(asked.results, board.commands)]
    return sorted(found, key=lambda pair: (bool(pair[1]), TROUBLE.index(pair[0].outcome)))


def _checks(row: Row) -> Iterator[tuple[tuple[str, str | None, str | None], list[_Check]]]:
    """The results of each case, dtype and kind."""
    cases: dict[str, dict[tuple[str | None, str | None], list[_Check]]]
    cases = defaultdict(lambda: defaultdict(list))
    results: list[_Check] = [result for cell in row.cells.values() for result in cell.results]
    results += [result for cell in row.subjects.values() for result in cell.results]
    for result in results:
        cases[result.case][result.dtype, result.kind].append(result)
    for case, checks in sorted(cases.items()):
        # A test that ended before its first check did so for every check that it has elsewhere.
        early = checks.pop((None, None), []) if len(checks) > 1 else []
        for (dtype, kind), results in checks.items():
            yield (case, dtype, kind), results + early


def _letters(results: list[_Check], slots: Mapping[tuple[str, Route], int]) -> str:
    letters = [_NOT_RUN] * len(slots)
    for result in results:
        column, letter = _mark(result)
        slot = slots[column, result.route]
        if _RANKS[letter] < _RANKS[letters[slot]]:
            letters[slot] = letter
    return "".join(letters)


def _mark(result: _Check) -> tuple[str, str]:
    """Its column's key, and its letter."""
    if isinstance(result, Result):
        is_weak = result.outcome == "passed" and result.weakness
        return place_of(result), _LETTERS["weak" if is_weak else result.outcome]
    verdict = verdict_of(result)
    return subject_title(result.subject), _LETTERS[
        result.outcome if verdict == "known" else verdict
    ]


def _figures(results: list[_Check], current: set[str]) -> tuple[str, str, str, str]:
    """The largest errors from the reference and from the legacy route, the time, and reasons."""
    from_reference: list[float] = []
    from_legacy: list[float] = []
    seconds = {}
    for result in results:
        if isinstance(result, Result) and (place := place_of(result)) in current:
            seconds[result.test, place] = result.seconds
            if result.largest_error is not None:
                errors = from_reference if result.route == "legacy" else from_legacy
                errors.append(float(result.largest_error))
    time = f"{1000 * sum(seconds.values()):,.0f} ms" if seconds else ""
    reasons = ((r.reason if isinstance(r, Result) else None) or r.weakness for r in results)
    why = "; ".join(dict.fromkeys(filter(None, reasons)))
    return _largest(from_reference), _largest(from_legacy), time, why


def _largest(errors: list[float]) -> str:
    if not errors:
        return ""
    return f"{max(errors):.1e}" if any(errors) else "0"
