"""What the ops behind a tensor show about its elements, so that a rule can leave most ops alone."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any

from minigraph.core.dtypes import int32
from minigraph.core.types import OPEN
from minigraph.ir import legacy, pir
from minigraph.ir.common.definition import Definition
from minigraph.ir.common.operand import Operand, operands_in
from minigraph.ops.manipulation.integers import FAR, known
from minigraph.tracing import Known

Op = legacy.Operator | pir.Operation
Judge = Callable[[Operand], bool | Sequence[Operand]]
"""The answer for a tensor, or the tensors whose answers it shares if any of them has True."""

_GATHERS = ("gather", "gather_nd", "index_sample", "index_select", "take_along_axis")
_MOVES_DATA = {
    *["assign", "concat", "expand", "flatten", "reshape", "slice", "split", "squeeze"],
    *["stack", "strided_slice", "tile", "transpose", "unsqueeze", "combine", "split_with_num"],
    *["broadcast_tensors", "diagonal", "expand_as", "flip", "meshgrid", "repeat_interleave"],
    *["roll", "tril", "triu", "unbind", "unstack", "masked_select", *_GATHERS],
}
_LAY_OUT_ANEW = ("assign", "flatten", "matmul", "reshape", "squeeze", "transpose", "unsqueeze")
_NEVER_NEGATIVE = {
    *["abs", "argmax", "argmin", "array_length", "multiclass_nms3", "multinomial", "nonzero"],
    *["numel", "relu", "searchsorted", "shape", "shape64"],
}
_OF_ANY_LENGTH = ("masked_select", "matrix_nms", "multiclass_nms3", "nonzero")
_PARTIAL = {
    *["acos", "acosh", "asin", "atanh", "elementwise_pow", "log", "log10", "log1p", "log2"],
    *["logit", "reciprocal", "rsqrt", "sqrt"],
}
"""These have no finite result for some finite numbers."""


def maker_of(x: Operand) -> Op | None:
    """None for an input, a weight, or what a loop or a branch hands over."""
    assert isinstance(x, legacy.Variable | pir.Value)
    op = x.producer
    is_opaque = op is None or op.regions or x.is_data or x.is_stored
    return None if is_opaque or kind_of(op) == "block_arguments" else op


def kind_of(op: Op | None) -> str:
    """Its name in PIR, whichever IR it is in, without the dialect."""
    return "" if op is None else _kind(op.definition)


@cache
def _kind(definition: Definition) -> str:
    forms = (definition, *definition.counterparts)
    return next((f for f in forms if f.ir == "PIR"), forms[0]).name.rpartition(".")[2]


def arguments_of(op: Op) -> Mapping[str, Any]:
    return op.args if isinstance(op, legacy.Operator) else op.inputs() | op.attributes


def data_of(op: Op) -> list[Operand]:
    """Its operands, without those that give sizes or axes."""
    args, names = arguments_of(op), op.definition.signature.differentiable
    moved = names[:1] if kind_of(op) in _MOVES_DATA else names
    return [x for name in moved for x in operands_in(args[name])]


def parts_of(argument: object) -> Sequence[Operand]:
    """The tensors in a slot, which PIR holds as one vector if there may be several."""
    given = operands_in(argument)
    maker = maker_of(given[0]) if given and given[0].is_vector else None
    return maker.reads() if maker and kind_of(maker) == "combine" else given


def number_in(x: Operand) -> float | None:
    """The one number that fills `x`, if it is a constant."""
    op = maker_of(x)
    while op and kind_of(op) in ("assign", "cast", "reshape", "expand"):
        [inner] = data_of(op)
        if inner.dtype.is_inexact and not x.dtype.is_inexact:
            return None
        op = maker_of(inner)
    if op is None or kind_of(op) not in ("full", "full_like", "full_with_tensor"):
        return None
    args = arguments_of(op)
    if (value := args.get("ValueTensor")) is None:
        value = args.get("str_value") or args["value"]
    return number_in(value) if isinstance(value, Operand) else complex(value).real


def _number(args: Mapping[str, Any], slot: str, name: str) -> float | None:
    """An argument that a tensor may give: in PIR under its own name, and otherwise in `slot`."""
    given = args[name] if args.get(slot) is None else args[slot]
    return number_in(given) if isinstance(given, Operand) else complex(given).real


def _traced(judge: Judge) -> Callable[[Operand], bool]:
    """Each answer is kept on its operand, so a whole program takes linear time."""
    key = judge.__name__

    def answer(x: Operand) -> bool:
        pending = [x]
        while pending:
            kept = vars(pending[-1])
            found = kept[key] if key in kept else judge(pending[-1])
            if isinstance(found, Sequence):
                if waiting := [source for source in found if key not in vars(source)]:
                    pending += waiting
                    continue
                found = any(vars(source)[key] for source in found)
            vars(pending.pop())[key] = found
        return bool(vars(x)[key])

    return answer


@_traced
def may_vary(x: Operand) -> bool | Sequence[Operand]:
    """From run to run. False for what weights and constants alone decide."""
    if (op := maker_of(x)) is None:
        return not x.is_stored
    return op.definition.signature.is_random or op.reads()


@_traced
def may_be_laid_out_by_a_convolution(x: Operand) -> bool | Sequence[Operand]:
    """oneDNN keeps a convolution's order in memory until an op rearranges or copies the tensor."""
    kind = kind_of(op := maker_of(x))
    if op is None or kind in _LAY_OUT_ANEW or (not x.is_vector and x.ndim < 4):
        return False
    return "conv" in kind or data_of(op)


@_traced
def may_be_nan(x: Operand) -> bool | Sequence[Operand]:
    """Although the model's inputs and weights are finite, and nothing overflows."""
    if not x.is_vector and not x.dtype.is_inexact:
        return False
    if (op := maker_of(x)) is None:
        return not (x.is_data or x.is_stored)
    match kind_of(op), data_of(op):
        case "elementwise_pow", [base, power] if (number_in(power) or 0.5) % 1 == 0:
            return [base]
        case kind, _ if kind in _PARTIAL:
            return True
        case "pow", sources:
            exponent = arguments_of(op).get("y", arguments_of(op).get("factor"))
            return sources if isinstance(exponent, int | float) and exponent % 1 == 0 else True
        case "divide" | "remainder" | "floor_divide", [dividend, divisor]:
            return [dividend] if number_in(divisor) else True
        case "relu" | "full_like" | "full_batch_size_like", _:
            return False
        case _, sources:
            return sources
    return True


@_traced
def may_be_negative(x: Operand) -> bool | Sequence[Operand]:
    """For integers, such as indices."""
    if not x.is_vector and (numbers := x.symbol.known) is not None and None not in numbers:
        return any(number < 0 for number in numbers)
    if (op := maker_of(x)) is None:
        return x.is_vector or x.dtype.numpy.kind not in "bu"
    kind = kind_of(op)
    if kind in _NEVER_NEGATIVE:
        return False
    if kind in ("distribute_fpn_proposals", "matrix_nms") and not x.is_vector and x.dtype is int32:
        return False
    if kind in ("argsort", "topk"):  # of floats, the only integers that they give are indices
        return x.dtype.is_inexact or not data_of(op)[0].dtype.is_inexact
    if kind == "clip":
        least = _number(arguments_of(op), "Min", "min")
        return least is None or least < 0
    if kind == "scale":
        factor = _number(args := arguments_of(op), "ScaleTensor", "scale")
        return factor is None or min(factor, args["bias"]) < 0 or data_of(op)
    if kind in ("cast", "add", "multiply", "floor_divide", *_MOVES_DATA):
        return data_of(op)
    return x.is_vector or x.dtype.numpy.kind not in "bu"


@_traced
def may_be_fractional(x: Operand) -> bool | Sequence[Operand]:
    """False for a mask or a count that was cast to a float."""
    if not x.is_vector and not x.dtype.is_inexact:
        return False
    if (number := number_in(x)) is not None:
        return number % 1 != 0
    op = maker_of(x)
    if kind_of(op) in ("ceil", "floor", "sign", "trunc"):
        return False
    keeps_whole = ("cast", "add", "subtract", "multiply", "sum", "max", *_MOVES_DATA)
    return data_of(op) if op and kind_of(op) in keeps_whole else True


@_traced
def may_be_empty(x: Operand) -> bool | Sequence[Operand]:
    """Although no input is. A slice that leaves out only one end is not counted."""
    if not x.is_vector and (OPEN not in x.shape or 0 in x.shape):
        return 0 in x.shape
    op = maker_of(x)
    if op is None or kind_of(op) in _OF_ANY_LENGTH:
        return op is not None
    if kind_of(op) == "concat":  # one part of a fixed size fills it
        parts = [part for each in data_of(op) for part in parts_of(each)]
        return all(part.is_vector or min(part.shape) < 1 for part in parts) and parts
    if kind_of(op) in _GATHERS:
        return [arguments_of(op)[name] for name in op.definition.signature.inputs[:2]]
    if kind_of(op) in ("index_add", "index_put", "put_along_axis", "scatter", "scatter_nd_add"):
        return data_of(op)[:1]
    if kind_of(op) not in ("slice", "strided_slice"):
        return data_of(op)
    args = arguments_of(op)
    strides = _bounds(args, "strides") if "strides" in args else [1] * len(args["axes"])
    rows = zip(args["axes"], _bounds(args, "starts"), _bounds(args, "ends"), strides, strict=True)
    [source], dropped = data_of(op), args.get("decrease_axis", ())
    kept = [
        bounds
        for axis, *bounds in rows
        if axis not in dropped and (source.shape[axis] == OPEN or None in bounds)
    ]
    return data_of(op) if all(_takes_something(*bounds) for bounds in kept) else True


def _bounds(args: Mapping[str, object], name: str) -> Known:
    tensors = (args.get(f"{name.title()}Tensor{form}") for form in ("", "List"))
    return known(next((each for each in tensors if operands_in(each)), args[name]))


def _takes_something(start: int | None, end: int | None, stride: int | None) -> bool:
    if start is None or stride is None:
        return False
    if stride < 0:
        return start >= -1 and end is not None and (end == -1 or end <= -FAR)
    if start == 0:
        return end is None or end > 0 or end == -1
    return start <= 1 and end is not None and (end >= FAR or start < end != 0)
