"""PIR's classes, its text, and translation to and from it."""

from typing import Any

from minigraph import translate as drivers
from minigraph.ir import legacy
from minigraph.ir.context import require_program
from minigraph.ir.pir import Operation, Program, Value, parse
from minigraph.translate import Translation

__all__ = [
    "Operation",
    "Program",
    "Translation",
    "Value",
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


def _translate_from(ir: str, program: Any) -> Translation:
    if require_program(program, "program").ir != ir:
        raise TypeError(f"expected a {ir} program, but this one is already {program.ir}")
    return translate(program)
