"""What `convert` and `optimize` say of a result: who ran it, on what, and what was written."""

from dataclasses import asdict

from minigraph.cli.common import CHECK_FAILED
from minigraph.cli.diff import as_document as diff_document
from minigraph.cli.model_options import tensor_json
from minigraph.core.types import JsonObject
from minigraph.core.version import VERSION
from minigraph.kernels.devices import CudaDevice
from minigraph.models.client_checks import ClientCheck
from minigraph.models.clients import Disagreed
from minigraph.models.feeds import Feeds
from minigraph.models.results import ConvertResult, ExportResult, Result

NOT_VERIFIED = "NOT VERIFIED: --no-verify was given."
DIFFERS = "The result differs from its source, so nothing was written."
_NO_CLIENT = "No real client has run it; --check-with PYTHON does that."


def status(result: Result) -> int:
    return CHECK_FAILED if result.problems else 0


def witness(result: Result) -> str:
    """Who verified it, and on what."""
    assert result.feeds is not None
    release = f"Paddle {result.source}" if result.source else "a Paddle that it does not name"
    source = f"the source as {release} meant it"
    if isinstance(result, ExportResult):
        engine = f"ONNX Runtime {result.engine_version}"
        return f"by {engine}, against minigraph's kernels with {source}, on {result.feeds}"
    return (
        f"by minigraph's {_place(result.feeds).upper()} kernels, with {source} and the result as "
        f"{result.target} does, on {result.feeds}"
    )


def wrote(result: Result) -> list[str]:
    reader = result.target if isinstance(result, ExportResult) else f"Paddle {result.target}"
    lines = [f"Wrote {' and '.join(result.written)}, for {reader}."]
    for verb, names in (("Carried along", result.carried), ("Left behind", result.left_behind)):
        lines += [f"{verb}: {', '.join(names)}."] if names else []
    return lines


def warnings(result: Result) -> list[str]:
    return [f"Warning: {warning}" for warning in result.warnings]


def _interface(result: Result) -> list[str]:
    return [
        f"{side.capitalize()}: {', '.join(f'{name} {type}' for name, type in ends) or 'none'}."
        for side, ends in result.interface.items()
    ]


def as_lines(result: ConvertResult | ExportResult) -> list[str]:
    lines = _exported(result) if isinstance(result, ExportResult) else _converted(result)
    if result.written:
        lines += wrote(result) + (_interface(result) if result.is_edited else [])
    return lines + warnings(result)


def _exported(result: ExportResult) -> list[str]:
    if result.feeds is None:
        return [NOT_VERIFIED]
    if result.problems:
        return [DIFFERS, f"It was run {witness(result)}.", *result.problems]
    return [
        f"Verified {witness(result)}: no value moves by more than "
        f"{result.largest_error:.2g} of its largest element."
    ]


def _converted(result: ConvertResult) -> list[str]:
    diff = result.diff
    if diff is None:
        return [NOT_VERIFIED, *_in_clients(result.clients)]
    if result.problems and not result.clients:
        verdict = "The result is not shown to be the same as its source, so nothing was written."
        differs = diff.runs_differ or diff.graph_differences or not diff.not_shown
        return [DIFFERS if differs else verdict, f"It was run {witness(result)}.", *result.problems]
    verdict = (
        f"{'Compared' if result.problems else 'Verified'} {witness(result)}: "
        f"{len(diff.outputs)} output(s) and the results of {len(diff.ops)} op(s) are "
        f"bit-identical, and {diff.coverage}."
    )
    return [verdict, *(_in_clients(result.clients) or [_NO_CLIENT])]


def _in_clients(checks: list[ClientCheck]) -> list[str]:
    lines = []
    for python, inputs in {check.python: check.inputs for check in checks}.items():
        lines.append(f"In {python}, against the source's answers on {'; '.join(inputs)}:")
        lines += [f"  {check.verdict}" for check in checks if check.python == python]
    if not all(check.has_passed for check in checks):
        lines.append("A client fails or differs, so nothing was written.")
    unexplained = (check.verdict for check in checks if check.is_generated)
    if any(isinstance(each.outcome, Disagreed) and not each.workaround for each in unexplained):
        lines.append("A network may magnify rounding on generated inputs; --feed a real one.")
    return lines


def as_document(result: Result) -> JsonObject:
    document: JsonObject = {
        "written": result.written,
        "carried": result.carried,
        "left_behind": result.left_behind,
        "source": result.source,
        "target": result.target,
        "verified": result.is_verified,
        "verified_by": _witness_document(result),
        "problems": result.problems,
        "warnings": result.warnings,
    }
    for side, ends in result.interface.items():
        document[side] = [tensor_json(name, str(type.dtype), type.shape) for name, type in ends]
    if isinstance(result, ConvertResult):
        document["clients"] = list(map(_client_document, result.clients))
        document["comparison"] = diff_document(result.diff, with_ops=False) if result.diff else None
    if isinstance(result, ExportResult):
        document["largest_error"] = result.largest_error
    return document


def _witness_document(result: Result) -> JsonObject | None:
    if result.feeds is None:
        return None
    is_onnx = isinstance(result, ExportResult)
    return {
        "name": "ONNX Runtime" if is_onnx else "minigraph",
        "version": result.engine_version if isinstance(result, ExportResult) else VERSION,
        "place": _place(result.feeds),
        "inputs": list(map(str, result.feeds.tried)),
    }


def _client_document(check: ClientCheck) -> JsonObject:
    verdict = check.verdict
    return {
        "name": verdict.client,
        "version": verdict.version,
        "python": check.python,
        "inputs": check.inputs,
        "passed": check.has_passed,
        "outcome": type(verdict.outcome).__name__.lower(),
        **asdict(verdict.outcome),
        "workaround": verdict.workaround,
    }


def _place(feeds: Feeds) -> str:
    return "gpu" if isinstance(feeds.device, CudaDevice) else "cpu"
