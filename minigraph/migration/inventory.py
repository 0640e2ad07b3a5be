"""What the registry has of each legacy op's port, and what it lacks."""

import os
from collections.abc import Mapping
from enum import StrEnum
from functools import cached_property
from pathlib import Path
from types import FunctionType
from typing import Any, TypeVar

from minigraph.ir.common.definition import Definition
from minigraph.ir.common.literals import literal
from minigraph.ir.common.signature import REQUIRED
from minigraph.ir.legacy import LegacyOp
from minigraph.ir.legacy.definition import slot_label
from minigraph.ir.onnx_rules import ONNX_RULES
from minigraph.ir.pir import PirOp
from minigraph.ir.rules import RULES
from minigraph.migration.api_names import api_names
from minigraph.migration.records import OpFacts, PassFacts
from minigraph.migration.references import Name, line_span, references
from minigraph.passes.registry import every_pass
from minigraph.tracing import AnyKernel, Kernel

D = TypeVar("D", bound=Definition)

_BUILDERS = {
    "cond": ("pd_op.if", "conditional_block", "select_input"),
    "loop": ("pd_op.while", "while"),
}
"""What these methods of a builder make."""


class Part(StrEnum):
    PIR_DEFINITION = "PIR definition"
    LEGACY_GRADIENT = "legacy gradient"
    PIR_GRADIENT = "PIR gradient"
    TO_PIR = "rule to PIR"
    TO_LEGACY = "rule to legacy"
    GRADIENT_TO_PIR = "gradient's rule to PIR"
    GRADIENT_TO_LEGACY = "gradient's rule to legacy"


def forward_ops(ir: type[D]) -> list[D]:
    return [op for _, op in sorted(ir.registry.items()) if op.forward_op is None]


class Port:
    """A legacy op, with its gradient, its counterparts in PIR and the rules between them."""

    def __init__(self, legacy: LegacyOp) -> None:
        self.legacy = legacy

    @cached_property
    def pir_ops(self) -> list[PirOp]:
        """Those that stand for this op, without the helpers that its rule also builds."""
        has_rule = self.legacy in RULES
        candidates = _built_by(self.legacy, PirOp) if has_rule else forward_ops(PirOp)
        coming_back = [op for op in candidates if self.legacy in _built_by(op, LegacyOp)]
        namesakes = [op for op in candidates if op.name == f"pd_op.{self.legacy.name}"]
        return coming_back or (candidates if has_rule else namesakes)

    @cached_property
    def lacks(self) -> list[Part]:
        legacy, pir_ops = self.legacy, self.pir_ops
        is_new = not pir_ops and legacy not in RULES
        needs_gradient = legacy.differentiable
        is_missing = {
            Part.PIR_DEFINITION: is_new,
            Part.LEGACY_GRADIENT: needs_gradient and not legacy.gradient_rule,
            Part.PIR_GRADIENT: needs_gradient
            and (is_new or any(op.differentiable and not op.gradient_rule for op in pir_ops)),
            Part.TO_PIR: legacy not in RULES,
            Part.TO_LEGACY: is_new or any(op not in RULES for op in pir_ops),
            Part.GRADIENT_TO_PIR: legacy.grad_op and legacy.grad_op not in RULES,
            Part.GRADIENT_TO_LEGACY: (is_new and legacy.grad_op)
            or any(op.grad_op and op.grad_op not in RULES for op in pir_ops),
        }
        return [part for part, missing in is_missing.items() if missing]

    @property
    def gradient_slots(self) -> list[str]:
        """Without a gradient op to say, an optional input is taken for a shape or a seed."""
        op, parameters = self.legacy, self.legacy.signature.parameters
        if op.grad_op:
            return [name.removesuffix(op.grad_suffix) for name in op.grad_op.outputs]
        inputs = op.signature.differentiable if op.differentiable else []
        return [name for name in inputs if parameters[name].default is REQUIRED]

    @property
    def has_onnx_rule(self) -> bool:
        return bool(self.pir_ops) and all(op in ONNX_RULES for op in self.pir_ops)

    @cached_property
    def _code(self) -> list[object]:
        own = _with_gradients([self.legacy, *([] if self.legacy.retired else self.pir_ops)])
        return _reached([f for op in own for f in (op.lower, op.gradient_rule, RULES.get(op))])

    @property
    def kernels(self) -> list[AnyKernel]:
        return [thing for thing in self._code if isinstance(thing, Kernel)]

    @property
    def _successors(self) -> list[PirOp]:
        """No rule comes back to a retired op, so its name or its module tells them from helpers."""
        if not self.legacy.retired:
            return self.pir_ops
        name, module = self.legacy.name, self.legacy.lower.__module__
        stems = {op: op.name.removeprefix("pd_op.") for op in self.pir_ops}
        alike = [op for op, stem in stems.items() if stem in name or name in stem]
        return alike or [op for op in self.pir_ops if op.lower.__module__ == module]

    def aliases(self, functions: Mapping[PirOp, list[str]]) -> list[str]:
        ops = self._successors
        return [op.name for op in ops] + sorted({f for op in ops for f in functions.get(op, ())})

    def facts(self, root: Path, functions: Mapping[PirOp, list[str]]) -> OpFacts:
        """Source paths are relative to `root`, as coverage.py's are."""
        package = _package(self.legacy.lower)
        spans = {
            (Path(os.path.relpath(f.__code__.co_filename, root)).as_posix(), *line_span(f))
            for f in self._code
            if isinstance(f, FunctionType) and _is_op_code(f, {package})
        }
        return OpFacts(
            name=self.legacy.name,
            is_differentiable=self.legacy.differentiable,
            is_retired=self.legacy.retired,
            has_rule=self.legacy in RULES,
            lacks=list(map(str, self.lacks)),
            legacy_signatures=list(map(signature_text, _with_gradients([self.legacy]))),
            pir_signatures=list(map(signature_text, _with_gradients(self.pir_ops))),
            source_spans=sorted(spans),
            gradient_slots=self.gradient_slots,
            has_onnx_rule=self.has_onnx_rule,
            aliases=self.aliases(functions),
        )


def all_facts(root: Path) -> list[OpFacts]:
    functions = api_names()
    return [Port(op).facts(root, functions) for op in forward_ops(LegacyOp)]


def pass_facts() -> list[PassFacts]:
    def text(capability: Any) -> str:
        either = " or ".join(", ".join(map(str, combination)) for combination in capability or ())
        return either or ("no capability" if capability is None else "any version")

    return [PassFacts(each.name, text(each.capability), each.objection) for each in every_pass()]


def signature_text(op: Definition) -> str:
    def spelled(name: str) -> str:
        default = op.signature.parameters[name].default
        return slot_label(name) + ("" if default is REQUIRED else f"={literal(default)}")

    inputs, attributes = (map(spelled, n) for n in (op.signature.inputs, op.signature.attributes))
    braces = f" {{{', '.join(attributes)}}}" if op.signature.attributes else ""
    return f"{op.name}({', '.join(inputs)}){braces} -> {', '.join(map(slot_label, op.outputs))}"


def _with_gradients(ops: list[Any]) -> list[Definition]:
    return [each for op in ops for each in (op, op.grad_op) if each]


def _built_by(source: Definition, ir: type[D]) -> list[D]:
    """The ops of `ir` that the rule for `source` mentions, as objects or in strings."""
    mentioned = _reached([RULES.get(source)])
    mentioned += [
        op for name in mentioned if isinstance(name, Name) for op in _BUILDERS.get(name, ())
    ]
    named = (ir.registry.get(thing) if type(thing) is str else thing for thing in mentioned)
    found = {op for op in named if isinstance(op, ir) and op.forward_op is None}
    return sorted(found, key=lambda op: op.name)


def _reached(functions: list[Any]) -> list[object]:
    packages = set(map(_package, filter(None, functions)))
    return references(functions, lambda function: _is_op_code(function, packages))


def _package(function: Any) -> str:
    return str(function.__module__).partition(".")[0]


def _is_op_code(function: FunctionType, packages: set[str]) -> bool:
    """Whether it belongs to ops, in minigraph or in one of `packages`, and not to the framework."""
    module = str(function.__globals__.get("__name__"))
    if module.partition(".")[0] == "minigraph":
        is_shared = module == "minigraph.ops.toolkit"
        return module.startswith(("minigraph.ops.", "minigraph.kernels.")) and not is_shared
    return module.partition(".")[0] in packages
