"""Running passes on a copy of a program of either IR."""

import logging
from collections.abc import MutableMapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from minigraph.ir.common.operand import Operand, ProgramLike
from minigraph.ir.common.program import BaseProgram
from minigraph.ir.context import require_program
from minigraph.passes import registry
from minigraph.passes.draft import Draft
from minigraph.passes.rewriter import Rewriter
from minigraph.runtime.scope import Scope, global_scope, require_scope
from minigraph.tracing import Array

_log = logging.getLogger("minigraph.passes")


class NearMissAt(NamedTuple):
    op: str
    location: str
    reason: str


@dataclass
class PassReport:
    name: str
    matches: list[str] = field(default_factory=list)
    """Where each op that was replaced or erased came from."""
    near_misses: list[NearMissAt] = field(default_factory=list)
    skipped: str | None = None


class Optimized(NamedTuple):
    program: BaseProgram
    fetches: list[Operand]
    values: dict[Operand, Operand]
    """For each value of the source that is still computed, the one in `program`."""
    reports: list[PassReport]


def apply(
    program: ProgramLike,
    fetch_list: Sequence[Operand | str],
    passes: Sequence[str] | None = None,
    scope: Scope | None = None,
) -> Optimized:
    """A copy of `program` that gives the same for `fetch_list`, after these passes or all.

    Weights count as they are in the scope now. New ones are added to it, and none is changed.
    """
    source, fetches, weights = checked_arguments(program, fetch_list, scope)
    if isinstance(passes, str):
        raise TypeError("passes is a list of names")
    chosen = registry.every_pass() if passes is None else list(map(registry.named, passes))
    return run_passes(source, fetches, chosen, weights)


def checked_arguments(
    program: ProgramLike, fetch_list: Sequence[Operand | str], scope: Scope | None
) -> tuple[BaseProgram, list[Operand], MutableMapping[str, Array]]:
    source = require_program(program, "program")
    if isinstance(fetch_list, str | Operand):
        raise TypeError("fetch_list is a list")
    fetches = [source.find(f) if isinstance(f, str) else source.resolve(f) for f in fetch_list]
    weights = (global_scope() if scope is None else require_scope(scope)).arrays_of(source.owner)
    for name in (name for name in source.trace().state if name not in weights):
        raise ValueError(f"{name!r} has no value in the scope: run the startup program first")
    return source, fetches, weights


def run_passes(
    source: BaseProgram,
    fetches: Sequence[Operand],
    passes: Sequence[registry.Pass],
    weights: MutableMapping[str, Array],
) -> Optimized:
    draft = Draft(source, fetches, weights)
    reports = [_run(each, draft.rewriter) for each in passes]
    return Optimized(*draft.finish(any(report.matches for report in reports)), reports)


def _run(chosen: registry.Pass, rewriter: Rewriter) -> PassReport:
    report = PassReport(chosen.name, skipped=chosen.objection)
    if report.skipped:
        _log.info("%s is skipped: %s", chosen.name, report.skipped)
        return report
    try:
        for op, reason in rewriter.sweep(chosen.pattern, chosen.roots):
            if reason is None:
                report.matches.append(str(op.origin.location))
            else:
                report.near_misses.append(NearMissAt(op.name(), str(op.origin.location), reason))
                _log.debug("%s leaves %s at %s: %s", chosen.name, *report.near_misses[-1])
        rewriter.program.verify()
    except (TypeError, ValueError) as error:
        raise type(error)(f"{chosen.name} broke the program: {error}") from error
    _log.info("%s matched %d time(s)", chosen.name, len(report.matches))
    return report
