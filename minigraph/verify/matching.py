"""Pairs the values of one program with those of another, by their kernel calls alone.

Forward from the inputs and parameters that share a name, a call's candidates are the other
program's calls of the same kernel on related operands. Attributes play no part in that, so an
op with a wrong one still finds its partner. Backward from the outputs, each pair then votes for
the pairing of its operands, which settles twins and finds ops whose kernel differs.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence

from minigraph.core import dtypes
from minigraph.core.errors import InIteration
from minigraph.kernels.manipulation import layout
from minigraph.kernels.math import unary
from minigraph.runtime.control import is_control
from minigraph.runtime.trace import Trace, calls_behind
from minigraph.tracing import AnyKernel, Call, Passing, Symbol, static_argument

_VIEWS = {
    layout.reshape,
    layout.squeeze,
    layout.unsqueeze,
    layout.flatten,
    layout.restore_shape,
    layout.restore_xshape,
    unary.identity,
}
"""Translators add and drop these freely, so matching looks through them."""


class Graph:
    """The calls that some outputs need."""

    def __init__(self, trace: Trace, outputs: Iterable[Symbol]) -> None:
        self.trace = trace
        self.calls = calls_behind(outputs := list(outputs))
        self.needed = {t for call in self.calls for t, _ in call.inputs} | set(outputs)
        self._roots: dict[Symbol, Symbol] = {}
        self.users: dict[tuple[Symbol, AnyKernel, int, str], list[Call]] = defaultdict(list)
        for call in self.calls:
            if _is_view(call):
                self._roots[call.results[0]] = self.root(_operands(call)[-1])
            else:
                for position, operand in enumerate(_operands(call)):
                    self.users[self.root(operand), call.kernel, position, iteration(call)].append(
                        call
                    )

    def root(self, tensor: Symbol) -> Symbol:
        """What `tensor` is a view of, or else itself."""
        return self._roots.get(tensor, tensor)


class Matching:
    def __init__(self, a: Graph, b: Graph, agree: Callable[[Symbol, Symbol], bool]) -> None:
        self.a, self.b, self._agree = a, b, agree
        self.partners: dict[Symbol, Symbol] = {}
        """Between roots."""
        self.votes: dict[Symbol, Symbol] = {}
        """Between the very operands of two partners, which may be views."""
        self.scales: dict[Symbol, Symbol] = {}
        """Between two scales of the same value, of which one is by 1 and so a view."""
        for own, others in ((a.trace.feeds, b.trace.feeds), (a.trace.state, b.trace.state)):
            self.partners |= {own[name]: others[name] for name in own.keys() & others.keys()}
        self.candidates = {source: [partner] for source, partner in self.partners.items()}
        self._parameters = set(a.trace.state.values())
        for call in a.calls:
            if _goes_by_position(call) and (found := self._calls_like(call)):
                for position, result in enumerate(call.results):
                    self.candidates[result] = [c.results[position] for c in found]
        self._claimed = {tensor for found in self.candidates.values() for tensor in found}

    def are_related(self, ours: Symbol, theirs: Symbol) -> bool:
        return self.b.root(theirs) in self.candidates.get(self.a.root(ours), ())

    def settle(self, outputs: Sequence[tuple[Symbol, Symbol]]) -> None:
        for ours, theirs in outputs:
            self._vote(ours, theirs)
        for call in reversed(self.a.calls):
            if not _goes_by_position(call):
                continue
            voted = (self.partners[r].call for r in call.results if r in self.partners)
            partner = next(voted, None) or self._likeliest(call)
            if partner is not None and partner.kernel is call.kernel:
                for ours, theirs in zip(call.results, partner.results, strict=False):
                    self.partners.setdefault(ours, theirs)
                for ours, theirs in zip(_operands(call), _operands(partner), strict=False):
                    # Two fills may be alike, though the tensors that shape them are not.
                    if (ours, Passing.SHAPED) not in call.inputs or self._agree(ours, theirs):
                        self._vote(ours, theirs)
                for size, other in _sizes(call, partner):
                    if self.are_related(size, other):
                        self._vote(size, other)

    def _calls_like(self, call: Call) -> list[Call]:
        """Those with every known operand related or, failing that, with the same parameter."""
        roots = [self.a.root(operand) for operand in _operands(call)]
        known = [(n, root) for n, root in enumerate(roots) if root in self.candidates]
        turn = iteration(call)
        using = [
            dict.fromkeys(
                user
                for theirs in self.candidates[root]
                for user in self.b.users.get((theirs, call.kernel, position, turn), ())
                if len(user.results) == len(call.results)
            )
            for position, root in known
        ]
        whole = [user for user in using[0] if all(user in u for u in using)] if using else []
        by_parameter = (u for u, (_, r) in zip(using, known, strict=True) if r in self._parameters)
        return whole or list(next(by_parameter, ()))

    def _vote(self, ours: Symbol, theirs: Symbol) -> None:
        our_root, their_root = self.a.root(ours), self.b.root(theirs)
        are_orphans = our_root not in self.candidates and their_root not in self._claimed
        # Where one op has become several, its likeness to the first of them misleads.
        if are_orphans or self.are_related(ours, theirs) or self._agree(ours, theirs):
            self.partners.setdefault(our_root, their_root)
            self.votes.setdefault(ours, theirs)
        elif (x := _scaled(ours)) and (y := _scaled(theirs)) and self.are_related(x, y):
            self.scales[ours] = theirs

    def _likeliest(self, call: Call) -> Call | None:
        """For a call that has no vote: one with the same result, or else its only twin."""
        result = next(tensor for tensor in call.results if tensor in self.a.needed)
        found = self.candidates.get(result, [])
        for other in found:
            if self._agree(result, other):
                return other.call
        twins = [t for t in found if t.call and _attributes(t.call) == _attributes(call)] or found
        # Sizes are sliced and stacked in many like ways, so a lone twin proves nothing there.
        return twins[0].call if len(twins) == 1 and result.dtype.is_inexact else None


def iteration(call: Call | None) -> str:
    """In an unrolled loop, only calls of the same iteration can stand for each other."""
    return InIteration.path_of(call.origin[1]) if call and call.origin else ""


def _goes_by_position(call: Call) -> bool:
    """What is left of a long loop has its variables in an order of the IR's choosing."""
    return not (_is_view(call) or is_control(call))


def _is_view(call: Call) -> bool:
    if call.kernel is unary.scale:  # Paddle's export puts a scale by 1 before each output
        return _attributes(call)[:2] == [1, 0]
    if call.kernel is unary.cast:  # a size, widened
        return (call.args[0].dtype, call.args[1]) == dtypes.INDICES
    return call.kernel in _VIEWS


def _scaled(tensor: Symbol) -> Symbol | None:
    return tensor.call.args[0] if tensor.call and tensor.call.kernel is unary.scale else None


def _operands(call: Call) -> list[Symbol]:
    return [tensor for tensor, passing in call.inputs if not passing.is_by_value]


def _sizes(call: Call, partner: Call) -> Iterator[tuple[Symbol, Symbol]]:
    """The tensors in the same places of the two calls' lists of ints, which PIR stacks first."""

    def entries(arg: Symbol | Sequence[int | Symbol]) -> Sequence[int | Symbol]:
        if not isinstance(arg, Symbol):
            return arg
        return arg.call.args[0] if arg.call and arg.call.kernel is layout.stack else [arg]

    for ours, theirs, passing in zip(call.args, partner.args, call.kernel.passing, strict=True):
        if passing is Passing.INTS and len(entries(ours)) == len(entries(theirs)):
            for x, y in zip(entries(ours), entries(theirs), strict=True):
                if isinstance(x, Symbol) and isinstance(y, Symbol):
                    yield x, y


def _attributes(call: Call) -> list[object]:
    triples = zip(call.args, call.kernel.passing, call.kernel.names, strict=True)
    return [static_argument(*triple) for triple in triples if triple[1].is_by_value]
