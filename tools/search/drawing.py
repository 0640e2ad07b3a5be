"""Drawing cases: a row of the op's table, with up to three changes that its signature allows."""

import math
import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from minigraph.core import dtypes
from minigraph.core.types import HostArray, Shape
from minigraph.ir.common import kinds
from minigraph.ir.common.signature import REQUIRED, Parameter
from minigraph.testing.op_case import is_dtype
from minigraph.testing.tables.classes import Table
from tools.search.drafts import MOST_ELEMENTS, Accepted, Draft
from tools.search.spelling import as_row

_USUAL = (dtypes.float32, dtypes.float64, dtypes.int32, dtypes.int64)
_SIZES = (0, 1, 1, 2, 2, 3, 3, 4, 5)
_RANKS = (0, 0, 1, 1, 2, 3, 4, 5, 6, 7)
_INTS = (-100, -5, -4, -3, -2, -2, -1, -1, -1, 0, 0, 0, 1, 1, 2, 2, 3, 4, 5, 7, 100)
_REALS = (-2.0, -1.0, -0.5, 0.0, 0.0, 0.25, 0.5, 0.75, 1.0, 1.5, 2.0, 3.0)
"""A float32 holds each exactly, so storing one as an attribute rounds nothing."""
_CORNERS = (0.0, -0.0, math.nan, math.inf, -math.inf, 1.0, -1.0, 3.0, -3.0, 6.0, 128.0, -128.0)
_TRIES_FOR_A_CASE = 30


def drawn(table: type[Table], seed: int, count: int) -> Iterator[tuple[Draft, Accepted]]:
    """Distinct cases that minigraph accepts. They depend on no other op."""
    drawer, seen = _Drawer(table, seed), set[str]()
    for _ in range(count * _TRIES_FOR_A_CASE):
        draft = drawer.draft()
        if draft and (row := as_row(draft)) not in seen and (accepted := draft.accepted()):
            seen.add(row)
            yield draft, accepted
            if len(seen) == count:
                return


class _Drawer:
    def __init__(self, table: type[Table], seed: int) -> None:
        self._table, self._op = table.tested, table.tested.op
        self._random = random.Random(f"{seed} {self._op.name}")
        self._rows = [row for row in table.cases if not row.error]
        self._parameters = self._op.signature.parameters
        declared = self._op.dtypes
        self._dtypes = [t.name for t in declared if t in _USUAL] or [declared[0].name]

    def draft(self) -> Draft | None:
        floats = [name for name in self._dtypes if name.startswith("float")]
        dtype = self._random.choice(self._dtypes + floats)  # which have the more corners
        draft = self._origin(dtype)
        if any(x.size > MOST_ELEMENTS for x in draft.tensors.values()):
            return None
        draft = draft.holding({at: _coarse(x) for at, x in draft.data.items()})
        attributes = len(self._op.signature.attributes)
        weights: dict[Callable[[Draft], Draft], float] = {
            self._resized: 3,
            self._reshaped: 2,
            self._refilled: 4,
            self._opened: 1,
            self._with_an_attribute: min(3 * attributes, 8),
            self._with_a_tensor_for_an_attribute: min(attributes, 1.5),
            partial(self._crossed, dtype): min(attributes, 1.5),
        }
        count = self._random.randint(1, 3)
        for change in self._random.choices(list(weights), list(weights.values()), k=count):
            draft = change(draft)
        return draft

    def _origin(self, dtype: str) -> Draft:
        suitable = [row for row in self._rows if not row.dtypes or dtype in row.dtypes]
        row = self._random.choice(suitable or self._rows[:1])
        outer = np.random.get_state()  # which a table's sampler draws from
        np.random.seed(self._random.getrandbits(32))
        try:
            with np.errstate(all="raise"):
                slots, attrs = self._table.arguments(row, dtype)
        except (ArithmeticError, ValueError):  # its numbers do not fit the dtype
            slots, attrs = self._table.arguments(self._rows[0], dtype)
        finally:
            np.random.set_state(outer)
        return Draft(self._table, {**slots, **attrs})

    def _resized(self, draft: Draft) -> Draft:
        """Axes of one size change together, since they may have to agree; or else one alone."""
        axes = [(at, axis) for at, x in draft.data.items() for axis in range(x.ndim)]
        if not axes:
            return self._reshaped(draft)
        chosen, size = self._random.choice(axes), self._random.choice((0, *_SIZES))
        old, is_alone = draft.data[chosen[0]].shape[chosen[1]], self._random.random() < 0.3
        tensors = {}
        for at, x in draft.data.items():
            shape = tuple(
                size if ((at, axis) == chosen if is_alone else n == old) else n
                for axis, n in enumerate(x.shape)
            )
            tensors[at] = self._like(x, shape)
        return draft.holding(tensors)

    def _reshaped(self, draft: Draft) -> Draft:
        if not (data := draft.data):
            return draft
        chosen, rank = self._random.choice(list(data)), self._random.choice(_RANKS)
        shape = tuple(self._random.choices(_SIZES if rank < 5 else (1, 1, 2), k=rank))
        alike = [at for at, x in data.items() if x.shape == data[chosen].shape]
        changed = alike if self._random.random() < 0.6 else [chosen]
        return draft.holding({at: self._like(data[at], shape) for at in changed})

    def _like(self, x: HostArray, shape: Shape) -> HostArray:
        """Indices and labels keep to their old values, which were in range."""
        if x.shape == shape or math.prod(shape) > MOST_ELEMENTS:
            return x
        pool = [n / 4 for n in range(-12, 13) if n and (n > 0 or not (x > 0).all())]
        if x.dtype.kind != "f":
            pool = x.reshape(-1).tolist() or [0, 1]
        return self._filled(shape, pool).astype(x.dtype)

    def _filled(self, shape: Shape, pool: Sequence[float]) -> HostArray:
        return np.array(self._random.choices(pool, k=math.prod(shape))).reshape(shape)

    def _refilled(self, draft: Draft) -> Draft:
        if not (tensors := draft.tensors):
            return draft
        chosen = self._random.choice(list(tensors))
        pool = self._pool(tensors[chosen], is_data=chosen in draft.data)
        alike = [at for at, x in draft.data.items() if x.dtype == tensors[chosen].dtype]
        share = self._random.choice((0.3, 0.6, 1.0))

        def refilled(x: HostArray) -> HostArray:
            is_new = np.array([self._random.random() < share for _ in x.flat]).reshape(x.shape)
            return np.where(is_new, self._filled(x.shape, pool).astype(x.dtype), x)

        changed = [chosen, *alike] if self._random.random() < 0.4 else [chosen]
        return draft.holding({at: refilled(tensors[at]) for at in changed})

    def _pool(self, x: HostArray, is_data: bool) -> Sequence[float]:
        """A few values, so that there are ties."""
        if x.dtype.kind == "b":
            return [self._random.random() < 0.5]
        if not is_data:
            return _INTS if x.dtype.kind in "iu" else _REALS
        if x.dtype.kind in "iu":
            limits = np.iinfo(x.dtype.name)
            large = (limits.min, limits.max, min(limits.max, 2**24 + 1), min(limits.max, 2**53 + 1))
            return self._random.sample((0, 0, 1, -1, -1, 2, -2, 3, -7, *large), 2)
        if self._random.random() < 0.2:
            scale = self._random.choice((2.0**-40, 2.0**-12, 2.0**12, 2.0**40))
            return [scale * n for n in (-3, -1, 1, 2)]
        return self._random.sample(_CORNERS, self._random.randint(1, 3))

    def _opened(self, draft: Draft) -> Draft:
        return replace(draft, has_open_sizes=any(x.ndim for x in draft.data.values()))

    def _with_an_attribute(self, draft: Draft) -> Draft:
        parameter = self._parameters[self._random.choice(self._op.signature.attributes)]
        old = draft.arguments.get(parameter.name, parameter.default)
        return draft.having(**{parameter.name: self._attribute(parameter, old)})

    def _attribute(self, parameter: Parameter, old: object) -> object:
        kind, choice = parameter.kind, self._random.choice
        if kind is kinds.boolean:
            return not old
        if kind is kinds.integer or (kind is kinds.scalar and type(parameter.default) is int):
            return choice(_INTS)
        if kind in (kinds.real, kinds.number, kinds.scalar):
            return choice(_REALS)
        if kind in (kinds.ints, kinds.int_array, kinds.numbers):
            items = list(old) if isinstance(old, list | tuple) else []
            are_ints = kind is not kinds.numbers or {*map(type, items)} == {int}
            return self._edited(items, _INTS if are_ints else _REALS)
        if is_dtype(kind):
            return choice((*_USUAL, dtypes.bool_)).name
        # A signature does not list the words that a string may be, but the table has them.
        words = [row.arguments.get(parameter.name, parameter.default) for row in self._rows]
        return choice([word for word in dict.fromkeys(words) if word is not REQUIRED])

    def _edited(self, items: list[object], pool: Sequence[float]) -> list[object]:
        at, how = self._random.randrange(len(items) or 1), self._random.random()
        if how < 0.15 or not items:
            items.insert(at, self._random.choice(pool))
        elif how < 0.3:
            del items[at]
        elif how < 0.4:
            self._random.shuffle(items)
        else:
            items[at] = self._random.choice(pool)
        return items

    def _with_a_tensor_for_an_attribute(self, draft: Draft) -> Draft:
        """In a slot that overrides the attribute, or in the attribute itself."""
        ways = [
            (self._parameters[holder], group[-1])
            for group in self._op.api_order
            for holder in group
            if holder in self._parameters and group[-1] in self._op.signature.attributes
            if holder != group[-1]
            or self._parameters[holder].kind in (kinds.scalar, kinds.int_array)
        ]
        if not ways:
            return self._with_an_attribute(draft)
        holder, name = self._random.choice(ways)
        value = draft.arguments.get(name, self._parameters[name].default)
        items = value if isinstance(value, list | tuple) else [value]
        if not items or not all(isinstance(item, int | float) for item in items):
            return draft
        are_ints = all(isinstance(item, int) for item in items)
        dtype = self._random.choice(("int32", "int64")) if are_ints else "float32"
        tensor, shape = np.array(items).astype(dtype), self._random.choice([(), (1,)])
        if holder.kind is kinds.tensors:
            return draft.having(**{holder.name: [np.full(shape, item) for item in tensor]})
        return draft.having(**{holder.name: tensor if items is value else tensor.reshape(shape)})

    def _crossed(self, dtype: str, draft: Draft) -> Draft:
        """With an optional argument as another row has it, or lacks it."""
        other = self._origin(dtype).arguments
        optional = [n for n in {**draft.arguments, **other} if n not in self._op.signature.required]
        if not optional:
            return draft
        name = self._random.choice(optional)
        return draft.having(**{name: other[name]}) if name in other else draft.without(name)


def _coarse(x: HostArray) -> HostArray:
    """With four bits to a float, so that sums and products are exact in any order."""
    if x.dtype.kind != "f":
        return x
    fraction, exponent = np.frexp(x)
    return np.asarray(np.ldexp(np.round(fraction * 16) / 16, exponent), x.dtype)
