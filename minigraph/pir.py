"""PIR's classes, its text, and translation to and from it."""

from collections.abc import Mapping, Sequence
from typing import Any

from minigraph.core.places import Place, as_place
from minigraph.ir import legacy
from minigraph.ir import translate as drivers
from minigraph.ir.context import require_program
from minigraph.ir.pir import Operation, Program, Value, parse
from minigraph.ir.translate import Translation
from minigraph.kernels.devices import default_place, device_for
from minigraph.runtime.scope import Scope, global_scope, require_scope
from minigraph.static.backward import find_all
from minigraph.verify.findings import Diff
from minigraph.verify.recording import Subject
from minigraph.verify.sameness import sameness
from minigraph.verify.tolerances import Tolerance

__all__ = [
    "Diff",
    "Operation",
    "Program",
    "Translation",
    "Value",
    "diff",
    "parse",
    "translate",
    "translate_to_legacy",
    "translate_to_pir",
    "translate_to_pir_with_param_map",
]


def translate(program: Any) -> Translation:
    """`program` in the other IR, with a map from its values to the result's. Names carry over."""
    if isinstance(require_program(program, "program"), legacy.Program):
        return drivers.to_pir(program)
    return drivers.to_legacy(program)


def translate_to_pir(program: Any) -> Any:
    """A legacy program, or its `desc`, as a new PIR program."""
    return _translate_from("legacy", program).program


def translate_to_pir_with_param_map(program: Any) -> tuple[Any, dict[str, list[Value]]]:
    """As `translate_to_pir`, and for each variable's name, a value for each write of it."""
    result, values = _translate_from("legacy", program)
    return result, {variable.name: list(value.versions) for variable, value in values.items()}


def translate_to_legacy(program: Any) -> Any:
    """A PIR program as a new legacy program."""
    return _translate_from("PIR", program).program


def diff(
    a: Any,
    b: Any,
    feed: Mapping[str, object],
    fetch_list: Sequence[str | tuple[Any, Any]] | None = None,
    *,
    grad: bool = False,
    atol: float | None = None,
    rtol: float | None = None,
    place: Place | str | None = None,
    scope: Scope | tuple[Scope, Scope] | None = None,
) -> Diff:
    """Run two programs of either IR, and find the first op whose results differ.

    An output is a name in both, or a pair of values; by default they are all that nothing reads.
    With no tolerance every bit counts, and the graphs must be the same. The scope supplies the
    parameters, and is not changed; for two models with weights of their own, give a pair of scopes.
    """
    scopes = scope if isinstance(scope, tuple) else [scope or global_scope()] * 2
    pairs: list[Any] = [
        (item, item) if isinstance(item, str) else item for item in fetch_list or ()
    ]
    subjects = []
    for side, program in enumerate((require_program(a, "a"), require_program(b, "b"))):
        found = find_all(program, [pair[side] for pair in pairs], "a fetch")
        names = [getattr(first, "name", first) for first, _ in pairs]
        outputs = dict(zip(names, found, strict=True)) or Subject.loose_ends(program)
        weights = require_scope(scopes[side]).arrays_of(program.owner)
        subjects.append(Subject(program, outputs, weights))
    device = device_for(default_place() if place is None else as_place(place))
    return sameness(subjects[0], subjects[1], [feed], device, Tolerance.given(rtol, atol), grad)


def _translate_from(ir: str, program: Any) -> Translation:
    if require_program(program, "program").ir != ir:
        raise TypeError(f"expected a {ir} program, but this one is already {program.ir}")
    return translate(program)
