"""Applying ops' rules while a file's program is built, on loading or for saving."""

from collections.abc import Mapping
from types import SimpleNamespace
from typing import Any

from minigraph.formats.widening import widened
from minigraph.ir import legacy, pir
from minigraph.ir.common.definition import Definition, as_tuple
from minigraph.ir.common.releases import TESTS, Finding, Passage, ReleaseRule
from minigraph.ir.common.transaction import atomically
from minigraph.ir.pir import builtin


class Rewriter:
    """A builder whose ops are rewritten in their turn, by every rule that is not at work already.

    What a reading builds has minigraph's meaning, so only its own op is read further.
    """

    def __init__(
        self,
        builder: legacy.Builder | pir.Builder,
        passage: Passage,
        at_work: tuple[ReleaseRule, ...] = (),
    ) -> None:
        self.builder, self.block = builder, builder.block
        self._passage, self._at_work = passage, at_work

    def __call__(self, op: object, /, *args: object, **attrs: object) -> Any:
        kind = pir.PirOp if isinstance(self.builder, pir.Builder) else legacy.LegacyOp
        definition = kind.named(op) if isinstance(op, str) else op
        assert isinstance(definition, Definition)
        bound = definition.signature.bind(args, attrs)
        results = self.rewritten(definition, bound)
        return self.builder(definition, **bound) if results is None else results

    def rewritten(self, definition: Definition, args: Mapping[str, object]) -> object:
        """What stands for the op's results, or None if it stays as it is."""
        passage = self._passage
        rules = passage.applicable(definition)
        if passage.kind == "reading" and self._at_work and self._at_work[0] not in rules:
            return None
        for rule in (r for r in rules if r not in self._at_work) if self._at_work else rules:
            if (results := self._apply(rule, definition.name, args)) is not None:
                return results
        if passage.kind == "reading":
            return None
        if passage.source and passage.source > passage.release:
            results = widened(self, definition, args, passage.source, passage.release)
            if results is not None:
                return results
        saved_form = definition.storage.rule
        return saved_form(self.builder, SimpleNamespace(**args)) if saved_form else None

    def _apply(self, rule: ReleaseRule, op: str, args: Mapping[str, object]) -> object:
        """A detour that refuses is noted, so that every refusal can be named at once."""
        findings = self._passage.findings
        inner = Rewriter(self.builder, self._passage, (*self._at_work, rule))
        try:
            results = atomically(rule.rule, inner, SimpleNamespace(**args))
        except NotImplementedError as error:
            if rule.kind != "detour":
                raise
            findings.append(Finding("refusal", op, rule.cause, str(error)))
            return None
        if rule.kind in TESTS:
            if results:
                advice = results if isinstance(results, str) else ""
                findings.append(Finding(rule.kind, op, rule.cause, advice))
            return None
        if results is not None:
            findings.append(Finding(rule.kind, op, rule.cause))
        return results


def as_values(results: object) -> list[pir.Value]:
    """A PIR builder hands over the parts of a vector, which it has split."""
    return [_as_vector(r) if isinstance(r, list) else r for r in as_tuple(results)]


def _as_vector(parts: list[pir.Value]) -> pir.Value:
    source = parts[0].producer
    if source.definition is builtin.split and list(source.values) == parts:
        return source.reads()[0]
    return source.block.append(builtin.combine, parts, {}, source.origin).result(0)
