"""`minigraph port`."""

import os
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from minigraph.cli.common import CHECK_FAILED, command, console
from minigraph.core.errors import suggestion
from minigraph.core.files import BadFile, write_whole
from minigraph.ir.legacy import LegacyOp
from minigraph.ir.pir import PirOp
from minigraph.migration import catalogue, drafts
from minigraph.migration.catalogue.conformance import deviations
from minigraph.migration.inventory import Port, forward_ops, signature_text

_AGREES = "agrees with a Paddle subject"


@command
def port(
    op: Annotated[
        str, Argument(metavar="OP", help="The legacy op's type, or pd_op.NAME if only PIR has it.")
    ],
    tests: Annotated[
        list[Path] | None,
        Option(exists=True, help="Where to look for its tests. Default: this folder."),
    ] = None,
    subject: Annotated[
        list[str] | None,
        Option(metavar="PYTHON", help="Run its tests in this Paddle too. May be repeated."),
    ] = None,
    write: Annotated[
        Path | None, Option(metavar="DIR", help="Draft the missing parts and a test here.")
    ] = None,
) -> None:
    """Say what an op still lacks, after running the op tests that name it. Exits 1 if anything."""
    from minigraph.testing.survey import Survey, files_that_name  # loads pytest

    sys.path.insert(0, os.getcwd())
    survey = Survey(op, subject or [])
    if files := files_that_name(op, tests or [Path()]):
        survey.run(files)

    if op in LegacyOp.registry:
        state = _port_of(op)
        definitions = [state.legacy, *state.pir_ops]
        lines = [f"{each.ir}: {signature_text(each)}" for each in definitions]
        lacks = [*state.lacks, *survey.lacks(state.legacy)]
        lines += [
            f"warning: {each.name} deviates from Paddle's op in {what}: {how}"
            for each in definitions
            if not each.is_built_in  # whose deviations are deliberate
            for what, how in (deviations(each) or {}).items()
        ]
        sources = drafts.for_a_port(state, not survey.results, write) if write else {}
    else:
        entry = _in_the_catalogue(op)
        lines = [f"Paddle has {op}, as {', '.join(entry.pir_names) or 'no op of its own'} in PIR."]
        lines += [f"It is out of scope: {entry.out_of_scope}."] if entry.out_of_scope else []
        lacks = ["a definition" + ("" if write else ", which --write DIR drafts")]
        lacks += survey.broken()
        sources = drafts.for_a_new_op(entry, write) if write else {}

    disagreement = survey.disagreement() if subject else None
    lacks += [f"{_AGREES}: {disagreement}"] if disagreement else []
    lines += (
        [f"{op} lacks:", *(f"  - {lack}" for lack in lacks)] if lacks else [f"{op} lacks nothing."]
    )
    if not subject:
        lines.append(f"No subject was asked. --subject PYTHON shows whether it {_AGREES}.")
    elif not disagreement:
        lines.append(f"It {_AGREES}: {', '.join(survey.agreeing_subjects)}.")
    paths = _write(sources, write or Path())
    console().print("\n".join([*lines, *(f"wrote {path}" for path in paths)]))
    if lacks and not paths:
        raise typer.Exit(CHECK_FAILED)


def _port_of(op: str) -> Port:
    definition = LegacyOp.named(op)
    if definition.forward_op:
        raise ValueError(f"{op} is ported as part of {definition.forward_op.name}; ask about that")
    return Port(definition)


def _in_the_catalogue(op: str) -> catalogue.PaddleOp:
    entry = catalogue.find(op) or catalogue.find(f"pd_op.{op}")
    if entry is None:
        known = [*(each.name for each in forward_ops(LegacyOp)), *catalogue.paddle_ops()]
        raise ValueError(
            f"there is no legacy op {op!r}; {suggestion(op, known)}\n"
            "For one of your own, add --import MODULE."
        )
    if entry.name != op:
        raise ValueError(f"{op} is ported as part of {entry.name}; ask about that")
    if op in PirOp.registry:
        raise ValueError(f"{op} is defined, and has no legacy op whose tests could be run")
    return entry


def _write(sources: Mapping[str, str], folder: Path) -> list[Path]:
    contents = {folder / name: source.encode() for name, source in sources.items()}
    for path in filter(os.path.lexists, contents):
        raise BadFile(path, "it exists already; move it away, or draft in another folder")
    write_whole(contents, replace=False)
    return list(contents)
