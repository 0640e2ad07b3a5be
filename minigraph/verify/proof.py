"""Comparing two programs as graphs, which covers every input, and regions that none has reached."""

from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple, TypeGuard

import numpy as np

from minigraph.core.dtypes import DType
from minigraph.core.errors import Location
from minigraph.core.types import OPEN
from minigraph.tracing import Kernel
from minigraph.verify.compare import bit_difference, tolerance_difference
from minigraph.verify.normal_forms import COMMUTATIVE
from minigraph.verify.numbering import Numbering, TooDeep
from minigraph.verify.recording import Side
from minigraph.verify.terms import Term, Terms, leaves
from minigraph.verify.tolerances import EXACT, Tolerance

Pair = tuple[Term, Term]


class Gap(NamedTuple):
    """A place where the two graphs are not the same."""

    text: str
    is_difference: bool
    """Whether like ops get the same operands, and other attributes or weights. If not, the two
    compute in other ways, of which only runs can tell."""
    locations: frozenset[Location]
    """Of the ops, in either program, that this leaves to runs."""


def gaps_between(
    a: Side, b: Side, outputs: Mapping[str, str], tolerance: Tolerance = EXACT
) -> list[Gap]:
    """Empty if these pairs of outputs are computed alike, from numbers within the tolerance."""
    rounds = 2
    while True:
        terms = Terms()
        try:
            ours, theirs = Numbering(terms, a, rounds), Numbering(terms, b, rounds)
        except TooDeep:
            ops = (op for side in (a, b) for op in side.program.global_block().walk())
            everywhere = frozenset(op.origin.location for op in ops)
            return [Gap("their loops are nested too deeply to compare", False, everywhere)]
        classes = [*ours.last_rounds, *theirs.last_rounds]
        if len({earlier for earlier, _ in classes}) == len(set(classes)):
            break
        rounds *= 2
    pairs = [(ours.outputs[x], theirs.outputs[y]) for x, y in outputs.items()]
    return _GraphDiff(ours, theirs, tolerance).gaps(pairs)


class _GraphDiff:
    """Walks both graphs in step. A pair of ops is judged after its operands."""

    def __init__(self, a: Numbering, b: Numbering, tolerance: Tolerance) -> None:
        self.a, self.b, self.tolerance = a, b, tolerance
        self.agree: dict[Pair, bool] = {}
        self.found: dict[str, Gap] = {}
        self.left_to_runs: set[Term] = set()

    def gaps(self, outputs: list[Pair]) -> list[Gap]:
        pending = outputs[::-1]
        while pending:
            x, y = pair = pending[-1]
            if x is y or pair in self.agree:
                pending.pop()
                continue
            is_alike = x.head == y.head and x.head != "constant"
            parts = list(_differing(x.parts, _aligned(y, x), _names(x))) if is_alike else []
            operands = [(p, q) for _, p, q in parts if _is_computed(p) and _is_computed(q)]
            if waiting := [each for each in operands if each not in self.agree]:
                pending += reversed(waiting)
                continue
            attributes = [part for part in parts if part[1:] not in operands]
            if x.head == y.head == "constant":
                is_alike, attributes = True, [("the result", x, y)]
            self._judge(pair, is_alike, all(map(self.agree.get, operands)), attributes)
        return list(self.found.values())

    def _judge(
        self, pair: Pair, is_alike: bool, have_same_operands: bool, attributes: list["_Part"]
    ) -> None:
        ours, theirs = _op(self.a, pair[0]), _op(self.b, pair[1])
        is_plain = is_alike and not any(_is_dynamic(pair[0], *part) for part in attributes)
        texts = list(filter(None, (self._difference(*part) for part in attributes if is_plain)))
        self.agree[pair] = is_plain and have_same_operands and not texts
        if texts and pair[0].head == "input":
            gap = Gap(f"A reads {ours} where B reads {theirs}", True, frozenset())
        elif texts and have_same_operands:
            gap = Gap(f"{ours} differs from {theirs} in {texts[0]}", True, frozenset())
        elif texts or not is_plain:
            text = f"{ours} and {theirs} are computed in other ways"
            gap = Gap(text, False, frozenset(self._unshared(pair)))
        else:
            return
        earlier = self.found.get(gap.text, gap)
        self.found[gap.text] = gap._replace(locations=gap.locations | earlier.locations)

    def _difference(self, name: str, ours: object, theirs: object) -> str | None:
        if isinstance(ours, Term) and isinstance(theirs, Term):
            assert ours.array is not None and theirs.array is not None
            x, y = ours.array, theirs.array
            is_exact = (
                self.tolerance == EXACT or x.dtype != y.dtype or not ours.type.dtype.is_inexact
            )
            difference = (
                bit_difference(x, y)
                if is_exact
                else tolerance_difference(x, y, self.tolerance, True)
            )
            label = self.a.parameters.get(ours) or self.b.parameters.get(theirs)
            what = f"the parameter {label!r}" if label else f"a constant for {name}"
            return difference and f"{what}: {difference}"
        is_real = isinstance(ours, float) and isinstance(theirs, float)
        if is_real and not tolerance_difference(
            np.array(ours), np.array(theirs), self.tolerance, True
        ):
            return None
        return f"{name}: {ours} against {theirs}"

    def _unshared(self, pair: Pair) -> Iterator[Location]:
        for term, own, other in zip(pair, (self.a, self.b), (self.b, self.a), strict=True):
            pending = [term]
            while pending:
                term = pending.pop()
                if term in own.origins and not (term in other.origins or term in self.left_to_runs):
                    self.left_to_runs.add(term)
                    yield own.origins[term][1]
                    pending += term.children()


_Part = tuple[str, object, object]

_NAMES = {
    "view": ["x", "its shape"],
    "slice": ["x", "its bounds"],
    "resize": ["x", "its size", "its pixels' spacing", "how"],
    "loop": ["a first value", "the condition", "the condition", "a next value"],
}


def _aligned(term: Term, other: Term) -> tuple[object, ...]:
    """Its parts, with an operand of a sum or a product in the place that it has in `other`."""
    if term.head in COMMUTATIVE:
        x, y, *rest = term.parts
        if x is other.parts[1] or y is other.parts[0]:
            return y, x, *rest
    return term.parts


def _names(term: Term) -> Collection[str]:
    return term.head.names if isinstance(term.head, Kernel) else _NAMES.get(term.head, ())


def _differing(
    ours: tuple[object, ...], theirs: tuple[object, ...], names: Collection[str]
) -> Iterator[_Part]:
    """Down to single values, but for lists of ints."""
    labels = [*names, *["an operand"] * len(ours)]
    for name, x, y in zip(labels, ours, theirs, strict=False):
        if x is y or x == y:
            continue
        if _has_parts(x) and _has_parts(y) and len(x) == len(y):
            yield from _differing(x, y, getattr(x, "_fields", [name] * len(x)))
        else:
            yield name, x, y
    if len(ours) != len(theirs):
        yield "its operands", ours, theirs


def _has_parts(part: object) -> TypeGuard[tuple[object, ...]]:
    if not isinstance(part, tuple):
        return False
    return hasattr(part, "_fields") or any(isinstance(item, Term | float) for item in leaves(part))


def _is_computed(part: object) -> TypeGuard[Term]:
    return isinstance(part, Term) and part.array is None


def _is_dynamic(term: Term, name: str, ours: object, theirs: object) -> bool:
    """Whether an attribute that differs may yet lead to the same results in every run."""
    if isinstance(ours, Term) and isinstance(theirs, Term):
        return _is_computed(ours) or _is_computed(theirs)
    if term.head == "integers" and isinstance(ours, DType):  # sizes fit either width
        return True
    values = [*leaves(ours), *leaves(theirs)]
    if term.head == "view" and len(list(leaves(ours))) != len(list(leaves(theirs))):
        return True  # a detour may work at another rank, and reshape its result
    is_sized = (term.head == "view" or name == "shape") and OPEN in values
    return is_sized or any(isinstance(value, Term) for value in values)


def _op(side: Numbering, term: Term) -> str:
    if term in side.origins:
        return "{} ({})".format(*side.origins[term])
    name, *more = term.parts
    if isinstance(name, Term):  # only a branch reads it, and so no op has claimed it
        return "a variable of a loop"
    return str(name) if more else f"the input {name!r}"
