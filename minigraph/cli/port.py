"""`minigraph port`."""

import importlib
import os
import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from minigraph.cli.common import CHECK_FAILED, command, console
from minigraph.core.errors import suggestion
from minigraph.core.files import BadFile, write_whole
from minigraph.ir.legacy import LegacyOp
from minigraph.migration.drafts import drafts
from minigraph.migration.inventory import Port, forward_ops, signature_text


@command
def port(
    op: Annotated[str, Argument(metavar="OP", help="The legacy op's type.")],
    modules: Annotated[
        list[str] | None,
        Option("--import", metavar="MODULE", help="A module that registers ops. May be repeated."),
    ] = None,
    tests: Annotated[
        list[Path] | None,
        Option(exists=True, help="Where to look for its tests. Default: this folder."),
    ] = None,
    write: Annotated[
        Path | None, Option(metavar="DIR", help="Draft the missing parts and a test here.")
    ] = None,
) -> None:
    """Say what an op still lacks, after running the op tests that name it. Exits 1 if anything."""
    from minigraph.testing.survey import Survey, files_that_name  # loads pytest

    sys.path.insert(0, os.getcwd())
    for module in modules or ():
        try:
            importlib.import_module(module)
        except Exception as error:
            raise ValueError(f"cannot import {module}: {error!r}") from None
    survey = Survey(op)
    if files := files_that_name(op, tests or [Path()]):
        survey.run(files)

    if op not in LegacyOp.registry:
        nearest = suggestion(op, (known.name for known in forward_ops(LegacyOp)))
        raise ValueError(
            f"there is no legacy op {op!r}; {nearest}\nFor one of your own, add --import MODULE."
        )
    definition = LegacyOp.named(op)
    if definition.forward_op:
        raise ValueError(f"{op} is ported as part of {definition.forward_op.name}; ask about that")
    state = Port(definition)
    lacks = [*state.lacks, *survey.lacks(definition)]

    sources = drafts(state, needs_test=not survey.results) if write else {}
    paths = {Path(write or "", name): source.encode() for name, source in sources.items()}
    for path in filter(os.path.lexists, paths):
        raise BadFile(path, "it exists already; move it away, or draft in another folder")
    write_whole(paths, replace=False)

    lines = [f"{each.ir}: {signature_text(each)}" for each in (definition, *state.pir_ops)]
    lines += (
        [f"{op} lacks:", *(f"  - {lack}" for lack in lacks)] if lacks else [f"{op} lacks nothing."]
    )
    console().print("\n".join([*lines, *(f"wrote {path}" for path in paths)]))
    if lacks and not paths:
        raise typer.Exit(CHECK_FAILED)
