"""What --target can name."""

import re
from pathlib import Path
from typing import NamedTuple

from minigraph.core.files import BadFile
from minigraph.formats.listing import LEGACY_RELEASE, PIR_RELEASES
from minigraph.models.conversion import release_text


class Target(NamedTuple):
    name: str
    suffix: str
    version: int = 0
    """Of PIR's format."""


ONNX = Target("onnx", ".onnx")
IN_PADDLE = (
    Target(release_text(LEGACY_RELEASE), ".pdmodel"),
    *(Target(release_text(release), ".json", n) for n, release in PIR_RELEASES.items()),
)
"""Oldest first."""
EVERY = (*IN_PADDLE, ONNX)


def named(name: str, choices: tuple[Target, ...] = EVERY, subject: str = "--target") -> Target:
    """A patch release, as in 2.6.2, changes no format."""
    for target in (
        each for each in choices if re.fullmatch(rf"{re.escape(each.name)}(\.\d+)?", name)
    ):
        return target
    raise ValueError(f"{subject} must be {' or '.join(t.name for t in choices)}, not {name!r}")


def for_file(output: Path, name: str | None, choices: tuple[Target, ...] = EVERY) -> Target:
    """By default, the newest that has its suffix."""
    fitting = tuple(target for target in choices if target.suffix == output.suffix.lower())
    if not fitting:
        raise BadFile(
            output,
            "the output must end in .json, for PIR, or in .pdmodel, for legacy; "
            "convert also writes .onnx, and a folder if its name ends in /",
        )
    return fitting[-1] if name is None else named(name, fitting, f"--target for a {output.suffix}")


def other_than(ir: str) -> Target:
    return IN_PADDLE[0 if ir == "PIR" else -1]
