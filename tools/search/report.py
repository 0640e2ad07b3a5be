"""A disagreement as text."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from minigraph.core.types import HostArray
from minigraph.testing.subjects.checks import Finding
from minigraph.testing.tables.answers import Answer
from tools.search.hunt import Disagreement
from tools.search.spelling import as_expression, as_row

_LONGEST_ERROR = 240


def lines(disagreement: Disagreement, with_scripts: bool) -> Iterator[str]:
    draft, accepted, first, findings = disagreement
    failures = [finding for finding in findings if finding.result.is_failure]
    yield f"{draft.op.name}: {first.kind} {first.outcome} in {first.subject} {first.route}"
    yield f"    {as_row(draft)}"
    yield f"    {as_expression(draft, accepted, first.kind == 'gradient')}"
    yield f"    minigraph: {_arrays(findings[0].seen.expected)}"
    by_answer = defaultdict(list)
    for finding in findings:
        result = finding.result
        route = result.route + " file" * result.is_from_file
        by_answer[_answer(finding)].append(f"{result.subject} {route}")
    yield from (f"    {', '.join(who)}: {answer}" for answer, who in by_answer.items())
    for finding in failures if with_scripts else ():
        yield f"# {finding.result.subject} {finding.result.route}"
        yield finding.script.text(finding.seen.expected.values())


def _answer(finding: Finding) -> str:
    result, wrong = finding.result, finding.seen.wrong
    text = _arrays(wrong) if wrong else f"{result.outcome} {(result.detail or '')[:_LONGEST_ERROR]}"
    if any(x.size > 6 for x in wrong.values()):  # so the element at fault may not be listed
        text += f" ({result.detail})"
    return text.strip() + (f" (known: {result.known})" if result.known else "")


def _arrays(arrays: Mapping[str, HostArray]) -> str:
    return "; ".join(f"{name} {Answer.of(x)}" for name, x in arrays.items())
