"""What the registry has of each legacy op's port, and what it lacks."""

import os
from collections.abc import Mapping
from enum import StrEnum
from functools import cache, cached_property
from pathlib import Path
from types import FunctionType
from typing import Any, TypeVar

from minigraph.ir.common.definition import Definition
from minigraph.ir.common.history import SHARED_HISTORY, Difference
from minigraph.ir.common.literals import literal
from minigraph.ir.common.on_demand import load_every_op
from minigraph.ir.common.signature import REQUIRED
from minigraph.ir.legacy import LegacyOp
from minigraph.ir.legacy.definition import slot_label
from minigraph.ir.onnx_rules import ONNX_RULES
from minigraph.ir.pir import PirOp
from minigraph.ir.rules import RULES
from minigraph.migration.api_names import api_names
from minigraph.migration.records import OpFacts, PassFacts
from minigraph.migration.references import line_span, references
from minigraph.passes.registry import every_pass
from minigraph.tracing import AnyKernel, Kernel

D = TypeVar("D", bound=Definition)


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


def differences() -> dict[Difference, list[str]]:
    """Every difference in an answer that a history records, with the ops that have it."""
    load_every_op()
    found: dict[Difference, list[str]] = {entry: [] for entry in SHARED_HISTORY}
    for op in forward_ops(LegacyOp):
        for entry in op.history:
            if isinstance(entry, Difference):
                found.setdefault(entry, []).append(op.name)
    return found


def difference_named(words: str) -> Difference:
    found = [entry for entry in differences() if words in entry.what]
    if len(found) != 1:
        raise ValueError(f"one entry of the histories must say {words!r}, but {len(found)} do")
    return found[0]


class Port:
    """A legacy op, with its gradient, its counterparts in PIR and the rules between them."""

    def __init__(self, legacy: LegacyOp) -> None:
        self.legacy = legacy

    @cached_property
    def pir_ops(self) -> list[Definition]:
        """Those that stand for this op, without the helpers that its rule also builds."""
        legacy = self.legacy
        if legacy.counterparts:
            return sorted(legacy.counterparts, key=lambda op: op.name)
        # Where none is declared, they are the ops beside its rule, or its namesake.
        home = RULES[legacy].__module__ if legacy in RULES else None
        return [
            op
            for op in forward_ops(PirOp)
            if op.counterparts == [legacy]
            or op.name == f"pd_op.{legacy.name}"
            or (not op.counterparts and op.lower.__module__ == home)
        ]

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

    def aliases(self, functions: Mapping[Definition, list[str]]) -> list[str]:
        ops = self.pir_ops
        return [op.name for op in ops] + sorted({f for op in ops for f in functions.get(op, ())})

    def facts(self, root: Path, functions: Mapping[Definition, list[str]]) -> OpFacts:
        """Source paths are relative to `root`, as coverage.py's are."""
        package = _package(self.legacy.lower)
        spans = {
            (_relative(f.__code__.co_filename, root), *line_span(f))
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


@cache
def _relative(file: str, root: Path) -> str:
    return Path(os.path.relpath(file, root)).as_posix()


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


def _with_gradients(ops: list[Definition]) -> list[Definition]:
    return [each for op in ops for each in (op, op.grad_op) if each]


def _reached(functions: list[Any]) -> list[object]:
    packages = set(map(_package, filter(None, functions)))
    return references(functions, lambda function: _is_op_code(function, packages))


def _package(function: Any) -> str:
    return str(function.__module__).partition(".")[0]


def _is_op_code(function: FunctionType, packages: set[str]) -> bool:
    """Whether it belongs to ops, in minigraph or in one of `packages`, and not to the framework."""
    module = str(function.__globals__.get("__name__"))
    if module.partition(".")[0] == "minigraph":
        return module.startswith(("minigraph.ops.", "minigraph.kernels."))
    return module.partition(".")[0] in packages
