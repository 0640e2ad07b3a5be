"""A random op that draws from another stream, in one IR or after translation."""

from collections.abc import Iterator
from functools import partial

from minigraph.ir.common.definition import Definition
from minigraph.ir.rules import RULES
from tools.mutants.mutant import Mutant
from tools.mutants.rules import rule_name
from tools.mutants.sites import Call, Site

KIND = "random stream"


def stream_mutants(op: str, definition: Definition) -> Iterator[Mutant]:
    for part in ("seed", "ordinal"):
        name = f"{definition.name} in {definition.ir}: the stream has another {part}"
        yield Mutant(op, KIND, name, Site(definition, "lower"), partial(_with_another, part))
    if definition in RULES:
        name = f"{rule_name(definition)}: the stream has another ordinal"
        yield Mutant(op, KIND, name, Site(definition, "rule"), _renumbered)


def _with_another(part: str, call: Call) -> Call:
    stream = call.kwargs["stream"]
    other = stream._replace(**{part: stream.ordinal + 1})
    return Call(call.args, call.kwargs | {"stream": other})


def _renumbered(call: Call) -> Call | None:
    build, view = call.args
    if build.origin is None:  # an API call under the legacy IR, not a translation
        return None
    origin = build.origin._replace(stream=build.origin.stream + 1)
    return Call((type(build)(build.block, origin), view), {})
