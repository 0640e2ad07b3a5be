"""Running passes on a copy of a program of either IR."""

import logging
from collections import ChainMap
from collections.abc import Mapping, MutableMapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from minigraph import translate
from minigraph.ir import pir
from minigraph.ir.common.operand import Operand
from minigraph.ir.context import require_program
from minigraph.passes import registry
from minigraph.passes.rewriter import Rewriter
from minigraph.runtime.scope import Scope, global_scope, require_scope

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
    program: Any
    fetches: list[Any]
    values: dict[Any, Any]
    """For each value of the source that is still computed, the one in `program`."""
    reports: list[PassReport]


def apply(
    program: Any,
    fetch_list: Sequence[Any],
    passes: Sequence[str] | None = None,
    scope: Scope | None = None,
) -> Optimized:
    """A copy of `program` that gives the same for `fetch_list`, after these passes or all.

    Weights count as they are in the scope now. New ones are added to it, and none is changed.
    """
    source = require_program(program, "program")
    if isinstance(fetch_list, str | Operand) or isinstance(passes, str):
        raise TypeError("fetch_list and passes are lists")
    fetches = [source.find(f) if isinstance(f, str) else source.resolve(f) for f in fetch_list]
    weights = (global_scope() if scope is None else require_scope(scope)).arrays
    chosen = registry.every_pass() if passes is None else list(map(registry.named, passes))
    return run_passes(source, fetches, chosen, weights)


def run_passes(
    source: Any,
    fetches: Sequence[Any],
    passes: Sequence[registry.Pass],
    weights: MutableMapping[str, Any],
) -> Optimized:
    program, values = _plain_copy(source)
    added: dict[str, Any] = {}
    rewriter = Rewriter(program, [values[fetch] for fetch in fetches], ChainMap(added, weights))
    reports = [_run(each, rewriter) for each in passes]

    if not any(report.matches for report in reports):  # a round trip would respell legacy ops
        program = source.clone()
        values = {old: program.resolve(old) for old in values}
    else:
        values = {old: new for old, v in values.items() if (new := rewriter.latest(v)) is not None}
        if not isinstance(source, pir.Program):
            program, back = translate.to_legacy(program)
            values = {old: back[new] for old, new in values.items() if new in back}
    weights.update({name: array for name, array in added.items() if name in program.named})
    return Optimized(program, [values[fetch] for fetch in fetches], values, reports)


def _plain_copy(source: Any) -> tuple[pir.Program, Mapping[Any, Any]]:
    """In PIR, with no value that succeeds another: a name goes to the last of its versions."""
    if isinstance(source, pir.Program):
        program = source.clone()
        values = {v: program.resolve(v) for op in source.global_block().ops for v in op.values}
    else:
        program, values = translate.to_pir(source)
    every = [value for op in program.global_block().ops for value in op.values]
    last = {v: v if v.is_stored else v.versions[-1] for v in every}
    for value in every:
        value.lineage = None
    for value in every:
        if last[value] is not value and value.label and not value.is_data:
            program.claim(last[value], value.label)
    program.aliases = {}
    return program, {old: last[new] for old, new in values.items() if not new.is_vector}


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
