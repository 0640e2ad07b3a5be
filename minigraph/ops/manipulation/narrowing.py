"""Computing again in int32 what a legacy program computes in int64 from shapes and constants."""

from minigraph.core import dtypes
from minigraph.ir import legacy
from minigraph.ir.common.definition import as_tuple
from minigraph.ir.common.operand import map_operands
from minigraph.ir.legacy.graph import Variable, as_variable

_JOINS = ("stack", "concat", "elementwise_add", "elementwise_sub")
_MOVES = ("assign", "slice", "reshape2", "squeeze2", "unsqueeze2")
_DEEPEST = 32
_SMALL = 2**30


class Narrower:
    """The ops that it copies are in their saved form already, so no rule applies to them."""

    def __init__(self, block: legacy.Block) -> None:
        self._build = legacy.Builder(block)
        self._twins: dict[tuple[Variable, bool], Variable | None] = {}

    def twin(self, x: Variable, fits: bool, depth: int = 0) -> Variable | None:
        """`x` in int32, or None if that might be another number.

        `fits` says that it must be small to be of use, as a size must. Then products are narrowed
        too, since a sum or a product that fits is right even if its terms have wrapped around.
        """
        if (op := x.producer) is None or x.dtype is not dtypes.int64 or depth > _DEEPEST:
            return None
        if (x, fits) not in self._twins:
            self._twins[x, fits] = self._result_of(op, fits, depth)
        return self._twins[x, fits]

    def _result_of(self, op: legacy.Operator, fits: bool, depth: int) -> Variable | None:
        if op.type == "cast":
            source = as_variable(op.args["X"])
            return source if source.producer and source.producer.type == "shape" else None
        if op.type == "fill_constant" and not op.reads():
            return self._constant(op) if abs(op.args["value"]) < _SMALL else None
        if op.type == "elementwise_floordiv":
            return self._on_twins(op, False, depth)
        is_unary = len(op.reads()) == 1
        if op.type == "scale" and is_unary:
            factor, bias = op.args["scale"], op.args["bias"]
            is_whole = all(float(n).is_integer() and abs(n) < _SMALL for n in (factor, bias))
            is_safe = is_whole and (fits or abs(factor) == 1)
        else:
            is_product = op.type == "elementwise_mul"
            is_safe = op.type in _JOINS or (op.type in _MOVES and is_unary) or (is_product and fits)
        return self._on_twins(op, fits, depth) if is_safe else None

    def _constant(self, op: legacy.Operator) -> Variable:
        if op.args["shape"]:
            return self._copy(op, op.args | {"dtype": dtypes.int32})
        [number] = op.writes[0].symbol.known or ()  # Paddle-Lite cannot fill a 0-D tensor
        return as_variable(self._build("assign_value", (), dtypes.int32, int32_values=[number]))

    def _on_twins(self, op: legacy.Operator, fits: bool, depth: int) -> Variable | None:
        twins = {x: self.twin(x, fits, depth + 1) for x in op.reads()}
        if any(twin is None for twin in twins.values()):
            return None
        return self._copy(op, map_operands(twins.get, op.args))

    def _copy(self, op: legacy.Operator, args: dict[str, object]) -> Variable:
        return as_variable(as_tuple(self._build(op.definition, **args))[0])
