"""PIR's classes, its text, and translation to and from it."""

from collections.abc import Mapping, Sequence
from typing import TypeVar, overload

from minigraph.core.places import Place, as_place
from minigraph.ir import legacy
from minigraph.ir import translate as drivers
from minigraph.ir.common.operand import Operand, ProgramLike
from minigraph.ir.context import require_program
from minigraph.ir.pir import Operation, Program, Value, parse
from minigraph.ir.translate import ToLegacy, ToPir, Translation
from minigraph.kernels.devices import default_place, device_for
from minigraph.runtime.scope import Scope, global_scope, require_scope
from minigraph.static.backward import find_all
from minigraph.verify.findings import Diff
from minigraph.verify.recording import Side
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

P = TypeVar("P", legacy.Program, Program)


@overload
def translate(program: legacy.Program) -> ToPir: ...
@overload
def translate(program: Program) -> ToLegacy: ...
@overload
def translate(program: ProgramLike) -> ToPir | ToLegacy: ...
def translate(program: ProgramLike) -> ToPir | ToLegacy:
    """`program` in the other IR, with a map from its values to the result's. Names carry over."""
    if isinstance(program, legacy.Program):
        return drivers.to_pir(program)
    return drivers.to_legacy(_require_ir(program, Program))


def translate_to_pir(program: ProgramLike) -> Program:
    """A legacy program, or its `desc`, as a new PIR program."""
    return drivers.to_pir(_require_ir(program, legacy.Program)).program


def translate_to_pir_with_param_map(program: ProgramLike) -> tuple[Program, dict[str, list[Value]]]:
    """As `translate_to_pir`, and for each variable's name, a value for each write of it."""
    result, values = drivers.to_pir(_require_ir(program, legacy.Program))
    return result, {variable.name: list(value.versions) for variable, value in values.items()}


def translate_to_legacy(program: ProgramLike) -> legacy.Program:
    """A PIR program as a new legacy program."""
    return drivers.to_legacy(_require_ir(program, Program)).program


def diff(
    a: ProgramLike,
    b: ProgramLike,
    feed: Mapping[str, object],
    fetch_list: Sequence[str | tuple[Operand | str, Operand | str]] | None = None,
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
    pairs = [(item, item) if isinstance(item, str) else item for item in fetch_list or ()]
    sides = []
    for side, program in enumerate((require_program(a, "a"), require_program(b, "b"))):
        found = find_all(program, [pair[side] for pair in pairs], "a fetch")
        names = [first if isinstance(first, str) else first.name for first, _ in pairs]
        outputs = dict(zip(names, found, strict=True)) or Side.loose_ends(program)
        weights = require_scope(scopes[side]).arrays_of(program.owner)
        sides.append(Side(program, outputs, weights))
    device = device_for(default_place() if place is None else as_place(place))
    return sameness(sides[0], sides[1], [feed], device, Tolerance.given(rtol, atol), grad)


def _require_ir(program: ProgramLike, ir: type[P]) -> P:
    require_program(program, "program")
    if not isinstance(program, ir):
        raise TypeError(f"expected a {ir.ir} program, but this one is already {program.ir}")
    return program
