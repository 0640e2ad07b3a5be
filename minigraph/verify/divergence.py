"""Comparing two programs value by value, to find the first op at which they differ."""

from collections.abc import Iterator, Mapping
from itertools import product

import numpy as np

from minigraph.core import dtypes
from minigraph.core.types import HostArray, Shape
from minigraph.kernels.devices import Device
from minigraph.tracing import Symbol, tensors_in
from minigraph.verify.compare import (
    are_identical,
    bit_difference,
    in_double,
    largest_error,
    tolerance_difference,
)
from minigraph.verify.findings import Diff, Incident, OpError, OutputError, Phase
from minigraph.verify.gradient_check import random_weights
from minigraph.verify.matching import Matching, iteration
from minigraph.verify.recording import Recording, Side
from minigraph.verify.tolerances import EXACT, Tolerance


def compare(
    a: Side,
    b: Side,
    feed: Mapping[str, object],
    device: Device,
    tolerance: Tolerance = EXACT,
    with_gradients: bool = False,
) -> Diff:
    if not (0 <= tolerance.atol < np.inf and 0 <= tolerance.rtol < np.inf):
        raise ValueError(f"atol and rtol must be finite and not negative, but got {tolerance}")
    diff = Diff()
    ours = Recording(a, feed, device)
    try:
        theirs = Recording(b, feed, device)
    except ValueError as error:
        return Diff(failure=str(error))
    forward = _Comparison(ours, theirs, tolerance)
    forward.report("forward", diff)
    diff.unreached = ours.unreached | theirs.unreached
    if with_gradients:
        pairs, cotangents = forward.cotangents()
        del forward, ours, theirs  # each holds a window of values
        backward = [
            Recording(
                _differentiated(side, [p[n] for p in pairs], cotangents),
                {**feed, **cotangents},
                device,
            )
            for n, side in enumerate((a, b))
        ]
        _Comparison(backward[0], backward[1], tolerance).report("backward", diff)
    return diff


def _differentiated(side: Side, names: list[str], cotangents: dict[str, HostArray]) -> Side:
    """A copy whose outputs are the gradients of the inputs and the parameters."""
    program = side.program.clone()
    sources = [
        operand for operand in program.list_vars() if operand.is_data or operand.is_parameter
    ]
    for source in sources:
        source.stop_gradient = False
    targets = [program.resolve(side.outputs[name]) for name in names]
    seeds = [
        program.declare(name, t.versions[-1].type, "data")
        for name, t in zip(cotangents, targets, strict=True)
    ]
    with program.origins.in_role("backward"):
        found = program.differentiate(list(zip(targets, seeds, strict=True)), sources, ())
    gradients = {f"{s.name}@GRAD": g for s, g in zip(sources, found, strict=True) if g is not None}
    return Side(program, gradients, side.weights)


class _Comparison:
    def __init__(self, a: Recording, b: Recording, tolerance: Tolerance) -> None:
        self.a, self.b, self.tolerance = a, b, tolerance
        self.outputs_agree = False
        self.matching = Matching(a.graph.kinship(b.graph))
        self.output_pairs = self._pair_outputs()
        ends = [(a.outputs[x], b.outputs[y]) for x, y in self.output_pairs.items()]
        decisions = list(self._decisions())
        if a.course.loop_count != b.course.loop_count and all(self._agree(*end) for end in ends):
            # One has a loop of its own, such as a detour, which puts later conditions out of step.
            decisions = [pair for pair in decisions if self.matching.are_related(*pair)]
        self.matching.settle([*decisions, *ends], self._agree)
        self.outputs_agree = all(self._agree(*end) for end in ends)

    def _decisions(self) -> Iterator[tuple[Symbol, Symbol]]:
        """The conditions of the two runs, up to the first at which they go different ways."""
        for pair in zip(self.a.course.conditions, self.b.course.conditions, strict=False):
            yield pair
            if not self._agree(*pair):
                return

    def report(self, phase: Phase, diff: Diff) -> None:
        def in_phase(side: Recording) -> list[Symbol]:
            """The copies of the cotangents, which start a backward pass, are not the program's."""
            if phase == "forward":
                return list(side.producers)
            return [
                tensor
                for tensor, step in side.producers.items()
                if step.op.origin.role == "backward" and side.graph.root(tensor).call
            ]

        ours = in_phase(self.a)
        pairs = {t: partner for t in ours if (partner := self._partner(t)) is not None}
        rows: dict[object, OpError] = {}
        for tensor, partner in pairs.items():
            row, op = self._row(phase, tensor, partner), self.a.producers[tensor].op
            if row.difference and not diff.incidents:
                sides = ((self.a, tensor), (self.b, partner))
                diff.incidents = [_incident(side, t) for side, t in sides if t in side.producers]
            earlier = rows.get(op, row)
            if row.difference and not earlier.difference:
                del rows[op]  # an op in a loop is listed where it first differs
            if not earlier.difference or earlier.location == row.location:
                rows[op] = max(earlier, row, key=lambda r: (bool(r.difference), r.error))
        diff.ops += rows.values()
        left_over = len(ours) - len(pairs), len(set(in_phase(self.b)) - set(pairs.values()))
        diff.unmatched = diff.unmatched[0] + left_over[0], diff.unmatched[1] + left_over[1]
        diff.outputs += self._outputs(phase)

    def cotangents(self) -> tuple[list[tuple[str, str]], dict[str, HostArray]]:
        """The pairs of outputs that can have gradients, and seeded weights for each."""
        rng, pairs, weights = np.random.default_rng(0), [], {}
        for ours, theirs in self.output_pairs.items():
            x, y = self.a.arrays[self.a.outputs[ours]], self.b.arrays[self.b.outputs[theirs]]
            if dtypes.as_dtype(x.dtype).is_inexact and (x.dtype, x.shape) == (y.dtype, y.shape):
                pairs.append((ours, theirs))
                weights[f"{ours}@COTANGENT"] = random_weights(rng, x).astype(x.dtype)
        return pairs, weights

    def _pair_outputs(self) -> dict[str, str]:
        """By name; then by how they are computed and what they hold; and then the last two left."""
        ours, theirs = self.a.outputs, self.b.outputs

        def are_related(x: str, y: str) -> bool:
            return self.matching.are_related(ours[x], theirs[y])

        def agree(x: str, y: str) -> bool:
            return self._agree(ours[x], theirs[y])

        def are_last(x: str, y: str) -> bool:
            return len(ours) == len(theirs) == len(pairs) + 1

        pairs = {name: name for name in ours if name in theirs}
        if not any(name.endswith("@GRAD") for name in ours):  # a gradient goes by its name alone
            for tests in ((are_related, agree), (are_related,), (agree,), (are_last,)):
                for x, y in product(ours, theirs):
                    if x not in pairs and y not in pairs.values() and all(t(x, y) for t in tests):
                        pairs[x] = y
        return pairs

    def _partner(self, tensor: Symbol) -> Symbol | None:
        """Another shape is a difference only where the same kernel made it."""
        matching, root = self.matching, self.a.graph.root(tensor)
        if tensor in matching.scales or root not in matching.partners:
            return matching.scales.get(tensor)
        their_root = matching.partners[root]
        direct = their_root if tensor is root else matching.votes.get(tensor)
        choices = (direct, *self.b.course.views[their_root, iteration(tensor.call)], their_root)
        views = [view for view in choices if view and view.call and view in self.b.arrays]
        shape = _trimmed(self.a.arrays.shapes[tensor])
        alike = [view for view in views if _trimmed(self.b.arrays.shapes[view]) == shape]
        twin = [view for view in views if view is direct and _kernel(view) is _kernel(tensor)]
        return next(iter(twin + alike if tensor is root else alike + twin), None)

    def _agree(self, ours: Symbol, theirs: Symbol) -> bool:
        a, b = self.a.arrays, self.b.arrays
        if ours not in a or theirs not in b or not self._are_shaped_alike(ours, theirs):
            return False
        if self.tolerance == EXACT and ours.dtype is theirs.dtype and self._is_gone(ours, theirs):
            return a.summary(ours) == b.summary(theirs)
        return self._inner_error(ours, theirs)[1] is None

    def _is_gone(self, ours: Symbol, theirs: Symbol) -> bool:
        return not (self.a.arrays.holds(ours) and self.b.arrays.holds(theirs))

    def _are_shaped_alike(self, ours: Symbol, theirs: Symbol) -> bool:
        x, y = self.a.arrays.shapes[ours], self.b.arrays.shapes[theirs]
        if self.outputs_agree:
            return [dim for dim in x if dim != 1] == [dim for dim in y if dim != 1]
        return _trimmed(x) == _trimmed(y)

    def _inner_error(self, tensor: Symbol, partner: Symbol) -> tuple[float, str | None]:
        a, b, is_alike = self.a.arrays, self.b.arrays, self._are_shaped_alike(tensor, partner)
        if is_alike and self._is_gone(tensor, partner) and a.summary(tensor) == b.summary(partner):
            return 0.0, None
        x, y = a[tensor], b[partner]
        if are_identical(x, y):
            return 0.0, None
        # A layout, an axis of size 1 or an index's sign is to blame only where the outputs differ.
        if self.outputs_agree and (_is_rearranged(x, y) or _counts_from_the_front(x, y)):
            return 0.0, None
        if is_alike:
            y = y.reshape(x.shape)
        if x.dtype.kind == y.dtype.kind == "i":  # a shape is int32 in one IR and int64 in the other
            x, y = x.astype(np.int64), y.astype(np.int64)
        elif x.dtype != y.dtype and x.dtype.kind == y.dtype.kind == "f":  # a constant, uncast
            x, y = in_double(x), in_double(y)
        return self._error(x, y)

    def _row(self, phase: Phase, tensor: Symbol, partner: Symbol) -> OpError:
        assert tensor.call and tensor.call.origin and partner.call and partner.call.origin
        (op, location), (other_op, other_location) = tensor.call.origin, partner.call.origin
        return OpError(
            phase,
            op,
            str(location),
            other_op,
            str(other_location),
            *self._inner_error(tensor, partner),
        )

    def _outputs(self, phase: Phase) -> Iterator[OutputError]:
        for name, tensor in self.a.outputs.items():
            if (other := self.output_pairs.get(name)) is None:
                yield OutputError(name, None, np.inf, "only A has it")
            else:
                x, y = self.a.arrays[tensor], self.b.arrays[self.b.outputs[other]]
                yield OutputError(
                    name, other, *self._error(x, y), weakness(x) if phase == "forward" else None
                )
        for other in self.b.outputs:
            if other not in self.output_pairs.values():
                yield OutputError(None, other, np.inf, "only B has it")

    def _error(self, x: HostArray, y: HostArray) -> tuple[float, str | None]:
        difference = bit_difference(x, y)
        if difference is None:
            return 0.0, None
        if self.tolerance != EXACT and x.dtype == y.dtype:
            difference = tolerance_difference(x, y, self.tolerance, equal_nan=True)
        return largest_error(x, y), difference


def _kernel(tensor: Symbol) -> object:
    return tensor.call and tensor.call.kernel


def _is_rearranged(x: HostArray, y: HostArray) -> bool:
    """Whether `y` is `x` with its last axes merged, or its channels at the other end."""
    if x.ndim > y.ndim > 0 and x.shape[: y.ndim - 1] == y.shape[:-1] and x.size == y.size:
        return bit_difference(x.reshape(y.shape), y) is None
    if x.ndim < 3 or x.ndim != y.ndim:
        return False
    moved = np.moveaxis(x, -1, 1), np.moveaxis(x, 1, -1)
    return any(each.shape == y.shape and bit_difference(each, y) is None for each in moved)


def _counts_from_the_front(x: HostArray, y: HostArray) -> bool:
    """Whether `y` may be the indices `x`, with a position in place of each negative one."""
    are_indices = x.dtype.kind == y.dtype.kind == "i" and x.shape == y.shape
    return are_indices and bool(np.where(x < 0, y >= 0, x == y).all())


def _trimmed(shape: Shape) -> Shape:
    """Without leading 1s, which broadcasting supplies."""
    first = next((axis for axis, dim in enumerate(shape) if dim != 1), len(shape))
    return shape[first:]


def _incident(recording: Recording, tensor: Symbol) -> Incident:
    def concrete(arg: object) -> object:
        if isinstance(arg, list):
            return list(map(concrete, arg))
        return recording.arrays.get(arg) if isinstance(arg, Symbol) else arg

    op, args, results = recording.producers[tensor]
    index = [t for result in results for t in tensors_in(result)].index(tensor)
    return Incident(
        op.definition,
        {n: concrete(arg) for n, arg in args.items()},
        index,
        recording.arrays[tensor],
    )


def weakness(output: HostArray) -> str | None:
    if not output.size:
        return "it is empty"
    if (output != output).any():
        return "it has nan"
    if output.size > 1 and (output == output.flat[0]).all():
        return "it is constant"
    if output.size > 1 and np.mean(np.abs(in_double(output)) < 1e-6) > 0.999:
        return "it is almost all zeros"
    return None
