"""Commands for a reader to paste into a shell like the one that made the dashboard."""

import os
import re
import shlex
import shutil
import sys
from pathlib import Path

from minigraph.migration.dashboard.places import TUNED

_TUNING = "MINIGRAPH_GPU_TUNED=1 "


class Commands:
    def __init__(self) -> None:
        self._pytest, self._minigraph = _program("pytest"), _program("minigraph")

    def rerun(self, recorded: str | None, test: str, place: str | None) -> str:
        """An older file has no command for some failures, and a bare `pytest` for the rest."""
        if recorded:
            is_tuned = place.endswith(TUNED) if place else recorded.startswith(_TUNING)
            command = recorded.removeprefix(_TUNING)
            return _TUNING * is_tuned + re.sub(r"^pytest(?= )", lambda _: self._pytest, command)
        variant = re.search(r"[\[-](cpu|gpu|standin)\]$", test)
        path = f"./{test}" if test.startswith(("-", "@")) else test or "."
        return self._on(place or (variant[1] if variant else None), path)

    def run_suite(self, place: str) -> str:
        return self._on(place, f"--migration-results=results/{place}.json")

    def port(self, op: str) -> str:
        return f"{self._minigraph} port {'-- ' * op.startswith('-')}{shlex.quote(op)}"

    def start_port(self, op: str) -> str:
        return f"{self.port(op)} --write ."

    def _on(self, place: str | None, argument: str) -> str:
        setting = _TUNING if place and place.endswith(TUNED) else ""
        options = ["--place", place.removesuffix(TUNED)] if place else []
        return f"{setting}{self._pytest} {shlex.join([argument, *options])}"


def _program(name: str) -> str:
    """`make` installs into .venv and does not activate it, so a bare name may find nothing."""
    python = Path(sys.executable)
    found = shutil.which(name)
    if found and Path(found).parent == python.parent:
        return name
    if python.is_relative_to(Path.cwd()):
        python = Path(os.path.relpath(python))
    script = python.with_name(name)
    return shlex.join([str(script)] if script.exists() else [str(python), "-m", name])
