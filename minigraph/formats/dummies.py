"""Paddle 2's export puts a dummy in a Python variable that one path through a model leaves unset.

The dummy is one float, whatever the variable holds on other paths, and no result depends on it.
"""

from collections.abc import Sequence

from minigraph.formats.listing import Entry, Key

_DIGITS = "1.77113e+27"
"""How its number starts. Early releases have a longer exponent."""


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
