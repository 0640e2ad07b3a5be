"""Variables to which Paddle's export gives another type on one path than on the others.

Paddle 2 puts a dummy in a Python variable that a path leaves unset. It is one float, and no result
depends on it. And a Python number stays a scalar until a loop first adds a tensor to it.
"""

from collections.abc import Sequence

from minigraph.core.array_types import is_array
from minigraph.core.types import TensorType
from minigraph.formats.listing import Entry, Key, Region
from minigraph.ir.common.operand import Operand

_DIGITS = "1.77113e+27"
"""How its number starts. Early releases have a longer exponent."""
_BROADCASTING = {
    *(f"elementwise_{name}" for name in ("add", "sub", "mul", "div", "max", "min")),
    *(f"pd_op.{name}" for name in ("add", "subtract", "multiply", "divide", "maximum", "minimum")),
    *("cast", "scale", "pd_op.cast", "pd_op.scale"),
}


def dummies_at(entries: Sequence[Entry]) -> dict[int, frozenset[Key]]:
    """By the id of each control-flow op, the variables that hold a dummy when it first runs."""
    found: dict[int, frozenset[Key]] = {}

    def through(block: Sequence[Entry], dummies: frozenset[Key], real: set[Key]) -> frozenset[Key]:
        """`real` gains each variable that may hold anything else."""
        for entry in block:
            if entry.regions or entry.type == "select_input":
                found[id(entry)] = dummies
            for region in entry.regions:  # which may be skipped
                inner = set(real)
                after = through(region.entries, dummies, inner)
                real |= inner
                dummies = after - real
            if not entry.regions:
                written = {key for keys in entry.outputs.values() for key in keys}
                if _makes_a_dummy(entry, dummies):
                    real -= written
                    dummies |= written
                else:
                    real |= written
                    dummies -= written
        return dummies

    through(entries, frozenset(), set())
    return found


def _makes_a_dummy(entry: Entry, dummies: frozenset[Key]) -> bool:
    if entry.type in ("assign", "select_input"):
        return bool(sources := entry.inputs.get("X")) and dummies.issuperset(sources or ())
    if entry.type == "fill_constant":
        return str(entry.attributes.get("str_value")).startswith(_DIGITS)
    numbers = entry.attributes.get("fp32_values") or entry.attributes.get("values")
    match entry.type, numbers:
        case "assign_value", [float(number)]:
            return f"{number:.5e}" == _DIGITS
    return False


def accumulated_from(first: Operand, later: TensorType, region: Region, key: Key) -> float | None:
    """The one number that a variable starts as, if the region could not tell it from a `later`."""
    if is_array(first.dtype) or is_array(later.dtype) or first.ndim > len(later.shape):
        return None
    readers = (op for op in region.walk() if any(key in keys for keys in op.inputs.values()))
    match first.symbol.known:
        case [int(number) | float(number)] if all(op.type in _BROADCASTING for op in readers):
            widens = first.dtype is later.dtype or later.dtype.is_inexact
            return number if widens else None
    return None
