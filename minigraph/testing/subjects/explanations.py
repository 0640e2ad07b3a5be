"""Finding the entry of an op's history that explains what a subject did."""

import re
from collections.abc import Iterator

from minigraph.formats.paddle_kernels import has_kernel
from minigraph.ir.common.history import (
    SHARED_HISTORY,
    CaseView,
    Changed,
    Difference,
    Release,
    Symptom,
)
from minigraph.ir.common.signature import REQUIRED
from minigraph.migration.records import Kind, Route
from minigraph.testing.op_case import Fed, OpCase
from minigraph.testing.routes import GradientRequest
from minigraph.testing.subjects.agreement import Observation, difference

SEPARATOR = " | "


def explanation(
    seen: Observation,
    case: OpCase,
    request: GradientRequest | None,
    route: Route,
    is_from_file: bool,
    release: Release,
) -> str | None:
    """The words of the entries that account for it. Each result that differs needs one."""
    if seen.outcome == "agrees":
        return None
    kind: Kind = "forward" if request is None else "gradient"
    view = _view(case, request, release)
    fitting = [
        (entry, symptom)
        for entry, symptom in _symptoms(case, release)
        if seen.outcome in symptom.outcomes
        and symptom.kind in (None, kind)
        and route in symptom.routes
        and (is_from_file or not symptom.only_from_file)
        and re.search(symptom.says, seen.detail or "")
        and _holds(symptom, view, case)
    ]

    def covers(symptom: Symptom, name: str | None) -> bool:
        """`name` is None where no one result is at fault."""
        if name is None:
            return seen.outcome != "differs" or not (symptom.within or symptom.results)
        if symptom.results and _slot(case, kind, name) not in symptom.results:
            return False
        theirs, ours = seen.wrong[name], seen.expected[name]
        return not (symptom.within and difference(theirs, ours, symptom.within))

    entries = [
        next((entry for entry, symptom in fitting if covers(symptom, name)), None)
        for name in list[str | None](seen.wrong) or [None]
    ]
    if None in entries:
        return None
    return SEPARATOR.join(dict.fromkeys(entry.what for entry in entries if entry))


def _holds(symptom: Symptom, view: CaseView, case: OpCase) -> bool:
    try:
        return bool(symptom.when(view))
    except (AttributeError, TypeError):
        if case.is_composite:  # which does not give the op's own arguments
            return False
        raise


def _symptoms(case: OpCase, release: Release) -> Iterator[tuple[Difference, Symptom]]:
    for entry in (*case.definition.history, *SHARED_HISTORY):
        if isinstance(entry, Difference):
            for symptom in entry.shows:
                until = symptom.until or (entry.release if isinstance(entry, Changed) else None)
                if symptom.since <= release and (until is None or release < until):
                    yield entry, symptom


def _slot(case: OpCase, kind: Kind, name: str) -> str:
    if kind == "forward":
        return next(slot for slot in case.output_slots if name in case.output_names(slot))
    return next(s for s in case.inputs if name.removesuffix("@GRAD") in case.input_names(s))


def _view(case: OpCase, request: GradientRequest | None, release: Release) -> CaseView:
    def held(value: object) -> object:
        if isinstance(value, Fed):
            return case.feed[value.name]
        return list(map(held, value)) if isinstance(value, list) else value

    given = {name: held(value) for name, value in (case.inputs | case.attrs).items()}
    parameters = case.definition.signature.parameters.values()
    defaults = {p.name: None if p.default is REQUIRED else p.default for p in parameters}
    results = case.output_names(next(iter(case.output_slots)))
    ops = [case.definition.name, *([f"{case.definition.name}_grad"] if request else [])]
    return CaseView(
        case.definition.name,
        case.dtype,
        [*case.feed.values(), *(x for n, x in case.expected.items() if n in results)],
        defaults | given,
        request.cotangents if request else {},
        bool(case.open_inputs),
        all(has_kernel(op, case.dtype, release) for op in ops),
    )
