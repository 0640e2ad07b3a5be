"""Pairs the values of one program with those of another, by their kernel calls alone.

Forward from the inputs and parameters that share a name, a call's candidates are the other
program's calls of the same kernel on related operands. Attributes play no part in that, so an
op with a wrong one still finds its partner. Backward from the outputs, each pair then votes for
the pairing of its operands, which settles twins and finds ops whose kernel differs.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence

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

Agree = Callable[[Symbol, Symbol], bool]


class Graph:
    """The calls that some outputs need."""

    def __init__(self, trace: Trace, outputs: Iterable[Symbol]) -> None:
        self.trace = trace
        self.calls = calls_behind(outputs := list(outputs))
        self.needed = {t for call in self.calls for t, _ in call.inputs} | set(outputs)
        self._roots: dict[Symbol, Symbol] = {}
        self.users: dict[tuple[Symbol, AnyKernel, str], list[tuple[int, Call]]] = defaultdict(list)
        self._kinship: Kinship | None = None
        self.operand_roots: dict[Call, list[Symbol]] = {}
        for call in self.calls:
            roots, turn = list(map(self.root, _operands(call))), iteration(call)
            if _is_view(call):
                self._roots[call.results[0]] = roots[-1]
            elif not is_control(call):  # a loop's variables are in an order of the IR's choosing
                self.operand_roots[call] = roots
                for position, root in enumerate(roots):
                    self.users[root, call.kernel, turn].append((position, call))
        self.positional = list(self.operand_roots)
        """The calls whose operands and results pair off by their positions."""

    def root(self, tensor: Symbol) -> Symbol:
        """What `tensor` is a view of, or else itself."""
        return self._roots.get(tensor, tensor)

    def kinship(self, other: "Graph") -> "Kinship":
        if self._kinship is None or self._kinship.b is not other:
            self._kinship = Kinship(self, other)
        return self._kinship


Twins = dict[Symbol, None]
"""In order. Values with the same twins share one of these, however many they are."""


class Kinship:
    """The candidates for each value's partner, which no run's arrays decide."""

    def __init__(self, a: Graph, b: Graph) -> None:
        self.a, self.b = a, b
        self.sources: dict[Symbol, Symbol] = {}
        for own, others in ((a.trace.feeds, b.trace.feeds), (a.trace.state, b.trace.state)):
            self.sources |= {own[name]: others[name] for name in own.keys() & others.keys()}
        self.candidates = {ours: {theirs: None} for ours, theirs in self.sources.items()}
        self._parameters = set(a.trace.state.values())
        self._users: dict[Hashable, dict[int, list[Call]]] = {}
        found: dict[Hashable, list[Twins]] = {}
        for call in a.positional:
            known = [
                (position, root)
                for position, root in enumerate(a.operand_roots[call])
                if root in self.candidates
            ]
            places = tuple([(position, id(self.candidates[root])) for position, root in known])
            key = call.kernel, iteration(call), len(call.results), places
            if key not in found:
                results = (other.results for other in self._calls_like(call, known))
                found[key] = list(map(dict.fromkeys, zip(*results, strict=True)))
            self.candidates.update(zip(call.results, found[key], strict=False))
        self.claimed = {
            *self.sources.values(),
            *(t for f in found.values() for ts in f for t in ts),
        }

    def are_related(self, ours: Symbol, theirs: Symbol) -> bool:
        return self.b.root(theirs) in self.candidates.get(self.a.root(ours), ())

    def _calls_like(self, call: Call, known: list[tuple[int, Symbol]]) -> list[Call]:
        """Those with every known operand related or, failing that, with the same parameter."""
        using = [self._users_of(self.candidates[root], call, at) for at, root in known]
        whole = []
        for user in min(using, key=len, default=()):
            roots = self.b.operand_roots[user]
            if all(at < len(roots) and roots[at] in self.candidates[root] for at, root in known):
                whole.append(user)
        by_parameter = (u for u, (_, r) in zip(using, known, strict=True) if r in self._parameters)
        return whole or next(by_parameter, [])

    def _users_of(self, twins: Twins, like: Call, position: int) -> list[Call]:
        kernel, turn, results = like.kernel, iteration(like), len(like.results)
        if (key := (id(twins), kernel, turn, results)) not in self._users:
            self._users[key] = by_position = defaultdict[int, list[Call]](list)
            for theirs in twins:
                for at, user in self.b.users.get((theirs, kernel, turn), ()):
                    if len(user.results) == results:
                        by_position[at].append(user)
        return self._users[key].get(position, [])


class Matching:
    def __init__(self, kinship: Kinship) -> None:
        self.a, self.b, self.candidates = kinship.a, kinship.b, kinship.candidates
        self.are_related, self._claimed = kinship.are_related, kinship.claimed
        self.partners = dict(kinship.sources)
        """Between roots."""
        self._taken: set[Symbol] = set()
        self.votes: dict[Symbol, Symbol] = {}
        """Between the very operands of two partners, which may be views."""
        self.scales: dict[Symbol, Symbol] = {}
        """Between two scales of the same value, of which one is by 1 and so a view."""

    def settle(self, outputs: Sequence[tuple[Symbol, Symbol]], agree: Agree) -> None:
        for ours, theirs in outputs:
            self._vote(ours, theirs, agree)
        for call in reversed(self.a.positional):
            voted = (self.partners[r].call for r in call.results if r in self.partners)
            partner = next(voted, None) or self._likeliest(call, agree)
            if partner is not None and partner.kernel is call.kernel:
                for ours, theirs in zip(call.results, partner.results, strict=False):
                    self._taken.add(self.partners.setdefault(ours, theirs))
                shaping = {t for t, passing in call.inputs if passing is Passing.SHAPED}
                for ours, theirs in zip(_operands(call), _operands(partner), strict=False):
                    # Two fills may be alike, though the tensors that shape them are not.
                    if ours not in shaping or agree(ours, theirs):
                        self._vote(ours, theirs, agree)
                for size, other in _sizes(call, partner):
                    if self.are_related(size, other):
                        self._vote(size, other, agree)

    def _vote(self, ours: Symbol, theirs: Symbol, agree: Agree) -> None:
        our_root, their_root = self.a.root(ours), self.b.root(theirs)
        are_orphans = our_root not in self.candidates and their_root not in self._claimed
        # Where one op has become several, its likeness to the first of them misleads.
        if are_orphans or self.are_related(ours, theirs) or agree(ours, theirs):
            self.partners.setdefault(our_root, their_root)
            self.votes.setdefault(ours, theirs)
        elif (x := _scaled(ours)) and (y := _scaled(theirs)) and self.are_related(x, y):
            self.scales[ours] = theirs

    def _likeliest(self, call: Call, agree: Agree) -> Call | None:
        """For a call that has no vote: one with the same result, or else its only twin."""
        result = next(tensor for tensor in call.results if tensor in self.a.needed)
        found = list(self.candidates.get(result, ()))
        for other in found:
            # Two sizes are often equal by chance, so their operands must be too.
            if agree(result, other) and (
                result.dtype.is_inexact or _read_alike(call, other, agree)
            ):
                return other.call
        twins = [t for t in found if t.call and _attributes(t.call) == _attributes(call)]
        twins = twins or [t for t in found if t not in self._taken]
        # Sizes are sliced and stacked in many like ways, so a lone twin proves nothing there.
        return twins[0].call if len(twins) == 1 and result.dtype.is_inexact else None


def iteration(call: Call | None) -> str:
    """In an unrolled loop, only calls of the same iteration can stand for each other."""
    return InIteration.path_of(call.origin[1]) if call and call.origin else ""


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


def _read_alike(call: Call, other: Symbol, agree: Agree) -> bool:
    return other.call is not None and all(map(agree, _operands(call), _operands(other.call)))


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
