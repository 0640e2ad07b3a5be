"""The equations of einsum, which label the axes of each operand and of the result."""

import re
import string
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from minigraph.core import shapes
from minigraph.core.types import Shape

_TERM = re.compile(r"[a-zA-Z]*(\.\.\.)?[a-zA-Z]*")


class Equation(NamedTuple):
    """It has a letter for every axis, and no ellipsis."""

    terms: tuple[str, ...]
    result: str

    def __str__(self) -> str:
        return f"{','.join(self.terms)}->{self.result}"

    def relettered(self) -> "Equation":
        """With a, b, c and so on, in the order in which its labels occur."""
        labels = dict.fromkeys("".join(self.terms))
        letters = dict(zip(map(ord, labels), string.ascii_letters, strict=False))
        terms = tuple(term.translate(letters) for term in self.terms)
        return Equation(terms, self.result.translate(letters))

    def sizes(self, operands: Sequence[Shape]) -> dict[str, int]:
        """Of each label. A size of 1 broadcasts between operands, but not within one."""
        sizes: dict[str, int] = {}
        for term, shape in zip(self.terms, operands, strict=True):
            for label in dict.fromkeys(term):
                own = [(size,) for each, size in zip(term, shape, strict=True) if each == label]
                try:
                    [sizes[label]] = shapes.broadcast((sizes.get(label, 1),), shapes.common(own))
                except ValueError:
                    raise ValueError(
                        f"the axes labelled {label!r} in {self} differ in size; "
                        f"the shapes are {[list(each) for each in operands]}"
                    ) from None
        return sizes


@lru_cache(maxsize=256)
def parse(text: str, ranks: tuple[int, ...]) -> Equation:
    """Without `->`, the result has the ellipsis, and then each label that occurs once, in order."""
    left, arrow, result = text.replace(" ", "").partition("->")
    terms = left.split(",")
    if not all(map(_TERM.fullmatch, [*terms, result])):
        raise ValueError(f"each term of {text!r} may have only letters and one ellipsis")
    if len(terms) != len(ranks):
        raise ValueError(f"{text!r} has {len(terms)} term(s), for {len(ranks)} operand(s)")
    if not arrow:
        result = "..." + "".join(sorted(c for c in left if c.isalpha() and left.count(c) == 1))
    if unknown := set(result) - set(left) - {"."}:
        raise ValueError(f"no operand of {text!r} has the result's label {min(unknown)!r}")
    if "..." in left and "..." not in result:
        raise ValueError(f"the result of {text!r} lacks the ellipsis")

    unlabelled = [rank - len(t.replace("...", "")) for t, rank in zip(terms, ranks, strict=True)]
    for term, rank, count in zip(terms, ranks, unlabelled, strict=True):
        if count < 0 or (count and "..." not in term):
            raise ValueError(f"the term {term!r} does not fit an operand with {rank} axes")
    spare = "".join(c for c in string.ascii_letters if c not in text)[: max(unlabelled)]
    pairs = zip(terms, unlabelled, strict=True)
    spelled = tuple(term.replace("...", spare[len(spare) - count :]) for term, count in pairs)
    return Equation(spelled, result.replace("...", spare))
