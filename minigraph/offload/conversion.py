"""Applying the ONNX rules to a program's ops."""

from collections.abc import Sequence
from types import SimpleNamespace

from minigraph.core import dtypes
from minigraph.ir.common import kinds
from minigraph.ir.common.definition import as_tuple
from minigraph.ir.common.operand import all_operands
from minigraph.ir.onnx_rules import ONNX_DTYPES, ONNX_RULES, Constant, Declined, OnnxBuilder, Wire
from minigraph.ir.pir import Operation, Value, builtin
from minigraph.kernels.devices import to_host
from minigraph.passes.rewriter import Rewriter, parts_of

STRUCTURE = (builtin.data, builtin.parameter, builtin.set_parameter, builtin.combine)
UNPACKING = (builtin.split, builtin.slice_)

_require = OnnxBuilder.require


class Conversion:
    def __init__(self, rewriter: Rewriter) -> None:
        self._rewriter = rewriter
        self.wires: dict[Value, Wire] = {}
        """What each result is in ONNX, in terms of its op's operands."""
        self._vectors: dict[Value, Sequence[Wire]] = {}
        self.declined: dict[Operation, str] = {}
        for op in rewriter.program.global_block().ops:
            if op.definition is builtin.parameter and rewriter.is_weight(value := op.result(0)):
                if value.dtype in ONNX_DTYPES:
                    self.wires[value] = Constant(to_host(rewriter.weights[value.name]))
            elif op.definition not in STRUCTURE:
                try:
                    self._convert(op)
                except Declined as reason:
                    self.declined[op] = str(reason)

    def _convert(self, op: Operation) -> None:
        made = [
            value for value in op.values if value is op.values[0] or self._rewriter.is_used(value)
        ]
        results = self._unpacked(op) if op.definition in UNPACKING else _by_rule(op, made)
        wires = {}
        for position, value in enumerate(op.values):
            if position < len(results) and (wire := results[position]) is not None:
                wires[value] = wire
            else:
                slot = op.definition.outputs[position]
                _require(not self._rewriter.is_used(value), f"its {slot} is used")
            if value.is_vector:
                users = {user.definition for user in value.all_used_ops()}
                _require(users <= set(UNPACKING), "its results are used as one list")
        for value, wire in wires.items():
            if isinstance(wire, Sequence):
                self._vectors[value] = wire
            else:
                self.wires[value] = wire

    def _unpacked(self, op: Operation) -> Sequence[Wire]:
        vector = op.inputs()["vector"]
        is_listed = vector.producer.definition is builtin.combine
        _require(is_listed or vector in self._vectors, "its list comes from an op that ONNX lacks")
        parts = parts_of(vector) if is_listed else self._vectors[vector]
        return parts if op.definition is builtin.split else [parts[op.attributes["index"]]]


def _by_rule(op: Operation, made: list[Value]) -> Sequence[Wire | Sequence[Wire] | None]:
    """`made` are the results that matter."""
    _require(not op.regions, "control flow has no ONNX rule")
    _require(op.definition in ONNX_RULES, "it has no ONNX rule")
    rule, args = ONNX_RULES[op.definition], _arguments(op)
    tensors = [v for v in (*all_operands(args, args, Value), *made) if not v.is_vector]
    first = tensors[0]
    _require(first.dtype in rule.dtypes, f"its ONNX rule does not take {first.dtype}")
    _require(first.ndim in rule.ranks, f"its ONNX rule does not take {first.ndim}-D tensors")
    for value in tensors:
        _require(value.dtype in ONNX_DTYPES, f"its ONNX rule does not take {value.dtype}")
        is_sizes = value.dtype in dtypes.INDICES and not op.operands
        _require(is_sizes or 0 not in value.shape, "engines disagree about empty tensors")
    return as_tuple(rule.build(OnnxBuilder(first.dtype), SimpleNamespace(**args, **op.attributes)))


def _arguments(op: Operation) -> dict[str, object]:
    args: dict[str, object] = {}
    for name, value in op.inputs().items():
        kind = op.definition.signature.parameters[name].kind
        if kind is kinds.tensors:
            is_listed = value is None or value.producer.definition is builtin.combine
            _require(is_listed, "its operands come as one list")
            args[name] = parts_of(value)
        elif kind in (kinds.int_array, kinds.scalar) and _is_known(value):
            known = tuple(value.symbol.known or ())
            args[name] = known[0] if kind is kinds.scalar else known
        else:
            args[name] = value
    return args


def _is_known(value: Value) -> bool:
    return 0 in value.shape or None not in (value.symbol.known or [None])
