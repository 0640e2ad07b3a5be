"""Rewrite tests/samples/releases from the releases of Paddle, and say what they leave out."""

import argparse
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from minigraph.core.files import write_whole
from minigraph.formats.json_names import full_name
from minigraph.formats.saving import encode
from minigraph.ir.legacy import LegacyOp
from minigraph.ir.pir import PirOp
from minigraph.migration.inventory import forward_ops
from minigraph.testing.op_case import OpCase
from minigraph.testing.subjects.subject import Subject
from minigraph.testing.tables.variations import as_model
from tools.interpreters import python_of
from tools.recordings import archive, recorder
from tools.recordings.archive import IN_DEPTH, VERSIONS, Recording
from tools.recordings.covering import Feature, features, without_needless
from tools.recordings.defaults import defaults_of
from tools.recordings.forms import form_of
from tools.recordings.op_cases import cases_by_op

_VARIED = 8
_IMPLIED = {"create_array", "builtin.block_arguments", "builtin.parameter"}
"""What a file says without such an op."""


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tools.recordings", description=__doc__)
    parser.add_argument("releases", nargs="*", metavar="RELEASE", help=", ".join(VERSIONS))
    releases = parser.parse_args().releases or list(VERSIONS)
    for release in set(releases) - VERSIONS.keys():
        parser.error(f"{release} is not one of {', '.join(VERSIONS)}")
    cases = [named for op, own in cases_by_op().items() for named in _named(op, own)]
    for release in releases:
        recordings = list(recorder.of_programs(release))
        recordings += without_needless(list(_of_cases(release, cases)), release in IN_DEPTH)
        content = archive.packed(recordings)
        write_whole({archive.path_of(release): content})
        print(f"{release}: {len(recordings)} recordings in {len(content):,} bytes")
        print(f"  none has {', '.join(_missing(release, recordings))}", flush=True)


def _named(op: str, cases: Sequence[OpCase]) -> Iterator[tuple[str, OpCase]]:
    """In the order to try them. The first few come again, with each attribute at its default."""
    ordered = sorted(enumerate(cases), key=lambda numbered: _cost(numbered[1]))
    yield from ((f"{op}/{number}", case) for number, case in ordered)
    for number, case in ordered[:_VARIED]:
        for name, argument in defaults_of(op).items():
            if name in case.attrs:
                attrs = case.attrs | {name: argument.default}
                yield f"{op}/{number}-default-{name}", replace(case, attrs=attrs)


def _cost(case: OpCase) -> tuple[bool, int]:
    """The smallest first, of those whose results are large enough to show a mistake."""
    sizes = [array.size for array in (*case.feed.values(), *case.expected.values())]
    return 0 in sizes or max(sizes) < 6, sum(sizes)


def _of_cases(release: str, cases: Sequence[tuple[str, OpCase]]) -> Iterator[Recording]:
    """Paddle is asked only for a case that promises something new."""
    shown: set[Feature] = set()
    with Subject(python_of(release)) as subject:
        for name, case in cases:
            promised = _promised(release, case)
            if not promised <= shown and (recording := recorder.of_case(subject, name, case)):
                shown |= promised
                yield recording


def _promised(release: str, case: OpCase) -> set[Feature]:
    """What our own file of it shows; and its arguments, since saving may rewrite the op."""
    op, in_depth = case.definition.name, release in IN_DEPTH
    given: set[Feature] = {(op, name) for name in (*case.inputs, *case.attrs) if in_depth}
    try:
        graph = encode(as_model(case), Path(archive.graph_name(release)), VERSIONS[release]).graph
    except (TypeError, ValueError, NotImplementedError):  # a default may not suit the case
        return set()
    return given | {(op,)} | features(graph, in_depth)


def _missing(release: str, recordings: Sequence[Recording]) -> list[str]:
    types = {op.type for each in recordings for op in form_of(each.graph).ops.values()}
    recorded = {full_name(type).rstrip("_") for type in types} | _IMPLIED
    ours = forward_ops(PirOp) if VERSIONS[release] else forward_ops(LegacyOp)
    return [op.name for op in ours if op.name.rstrip("_") not in recorded]


if __name__ == "__main__":
    main()
