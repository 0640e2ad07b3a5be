"""One check of one case in a subject, by each of its routes."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from minigraph.core.places import CPUPlace
from minigraph.core.types import HostArray
from minigraph.ir.rules import RULES
from minigraph.migration.records import Kind, Route, SubjectResult
from minigraph.peers import Crashed, Hung, Raised
from minigraph.testing import routes
from minigraph.testing.bfloat16 import as_array
from minigraph.testing.op_case import OpCase
from minigraph.testing.routes import GradientRequest
from minigraph.testing.subjects import forms
from minigraph.testing.subjects.agreement import Observation, compared, type_difference
from minigraph.testing.subjects.explanations import explanation
from minigraph.testing.subjects.randomness import Properties, gradients_given
from minigraph.testing.subjects.script import Script
from minigraph.testing.subjects.subject import Subject
from minigraph.testing.weakness import weakness

_LONGEST_DETAIL = 600


class Finding(NamedTuple):
    result: SubjectResult
    script: Script
    seen: Observation


@dataclass
class SubjectCheck:
    """Of the case's outputs or, with a `request`, of its gradients."""

    subject: Subject
    case: OpCase
    request: GradientRequest | None = None
    properties: Properties | None = None
    """For a random op, whose values cannot be compared with ours."""

    @property
    def kind(self) -> Kind:
        return "forward" if self.request is None else "gradient"

    @cached_property
    def _built(self) -> routes.Built:
        return routes.build_legacy(self.case, self.request)

    @cached_property
    def _ours(self) -> dict[str, HostArray]:
        return self._built.run(CPUPlace())

    def findings(self) -> Iterator[Finding]:
        for route in self.subject.facts.routes:
            if route != "pir" or self.case.definition in RULES:
                yield from self.by(route)

    def by(self, route: Route) -> Iterator[Finding]:
        """A saved file is tried where the op cannot be spelled out, or has given our results."""
        case, device = self.case, self.subject.facts.device
        saved = case.output_names(next(iter(case.output_slots)))
        try:
            script = forms.spelled_out(case, self.request, route, device)
        except NotImplementedError:
            pass
        else:
            names = forms.fetched(case, self.request)
            yield (found := self._run(route, script, names, is_from_file=False))
            if route == "pir_translated" or not found.seen.is_right_in(saved):
                return
        if self.request is None:
            try:
                script = forms.from_a_file(case, route, device, self.subject.pir_version)
            except NotImplementedError:  # the format cannot hold the case, and saving says so
                return
            yield self._run(route, script, saved, is_from_file=True)

    def _run(self, route: Route, script: Script, names: list[str], is_from_file: bool) -> Finding:
        def attempt() -> tuple[Observation, str | None]:
            seen = self._observed(script, names, is_from_file)
            release = self.subject.release
            return seen, explanation(seen, self.case, self.request, route, is_from_file, release)

        seen, known = attempt()
        if seen.outcome in ("crashes", "hangs") and not known:
            seen, known = attempt()  # in a new worker, since an earlier case may have harmed that
        if seen.outcome == "differs":
            self.subject.distrust_worker()
        result = SubjectResult(
            self.case.definition.name,
            self.subject.facts.name,
            route,
            self.case.dtype.name,
            self.kind,
            seen.outcome,
            is_from_file,
            known,
            seen.detail and seen.detail[:_LONGEST_DETAIL],
            weakness=weakness(self.case, self._built, self._ours, self.request is not None),
        )
        return Finding(result, script, seen)

    def _observed(self, script: Script, names: list[str], is_from_file: bool) -> Observation:
        ours = {name: self._ours[name] for name in names if name in self._ours}
        answer = self.subject.run(script)
        if isinstance(answer, Raised):
            return Observation("refuses", _gist(answer), ours)
        if isinstance(answer, Crashed | Hung):
            return Observation(
                "hangs" if isinstance(answer, Hung) else "crashes", str(answer), ours
            )
        if len(answer.value) != len(names):
            return Observation("differs", f"it has {len(answer.value)} result(s) for {names}", ours)
        theirs = dict(zip(names, map(as_array, answer.value), strict=True))
        if self.request and self.case.is_random:
            return compared(theirs, ours | self._gradients_given(theirs, self.request))
        if not self.properties:
            return compared(theirs, ours)
        if is_from_file:  # which has too few of the outputs for the properties
            return compared(theirs, ours, by_type=names)
        try:
            following = self.properties(theirs)
        except AssertionError as error:
            return Observation("differs", f"a property fails: {' '.join(str(error).split())}", ours)
        following = {name: x.astype(ours[name].dtype) for name, x in following.items()}
        return compared(theirs, ours | following, by_type=ours.keys() - following.keys())

    def _gradients_given(
        self, theirs: Mapping[str, HostArray], request: GradientRequest
    ) -> dict[str, HostArray]:
        """An output that the subject leaves unset is taken to be ours."""
        ours = routes.build_legacy(self.case).run(CPUPlace())
        drawn = {n: x for n, x in theirs.items() if n in ours and not type_difference(x, ours[n])}
        gradients = gradients_given(ours | drawn, self.case, request)
        return {name: array for name, array in gradients.items() if name in theirs}


def _gist(error: Raised) -> str:
    """Paddle puts the user's call stack before the cause, and a path in its source after."""
    causes = re.findall(r"^ {4}\w+Error: .*", error.message, re.MULTILINE | re.DOTALL)
    words = " ".join((causes[-1] if causes else error.message).split())
    return f"{error.type_name}: {re.sub(r' [(]at /.*?[)]', '', words)}"
