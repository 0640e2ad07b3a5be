"""The message of a failed comparison."""

from collections.abc import Iterable
from textwrap import indent

from minigraph.ir.common.operand import ProgramLike

_MOST_COLUMNS = 400


def failure(
    headline: str, programs: Iterable[ProgramLike], rerun_command: str | None
) -> AssertionError:
    sections = [headline]
    for program in programs:
        lines = (_clipped(line) for line in str(program).split("\n"))
        sections.append(f"{program.ir} program:\n" + indent("\n".join(lines), "    "))
    if rerun_command:
        sections.append(f"rerun: {rerun_command}")
    return AssertionError("\n\n".join(sections))


def _clipped(line: str) -> str:
    return line if len(line) <= _MOST_COLUMNS else f"{line[:_MOST_COLUMNS]} ..."
