"""Value numbering: the term of each of a program's values, in its branches and loops too.

A loop's variables are numbered optimistically. Those that start alike are taken to stay alike,
and each round over the body splits those that do not, until a round splits none.
"""

from collections.abc import Sequence
from typing import Any, cast

from minigraph.core import dtypes
from minigraph.core.errors import Location
from minigraph.kernels.devices import to_host
from minigraph.kernels.math import logic, unary
from minigraph.kernels.philox import RUN_COUNT, SEED
from minigraph.runtime import control
from minigraph.runtime.control import Routine
from minigraph.runtime.trace import calls_behind
from minigraph.tracing import Call, Passing, Symbol, static_argument
from minigraph.verify.normal_forms import normal_forms
from minigraph.verify.recording import Side
from minigraph.verify.terms import Integer, Term, Terms, as_size, has_elements, root

Known = dict[Symbol, Term]


class TooDeep(Exception):
    """Loops are nested so deeply that the rounds would take too long."""


class Numbering:
    def __init__(self, terms: Terms, side: Side, rounds: int) -> None:
        self.terms, self.rounds = terms, rounds
        self.origins: dict[Term, tuple[str, Location]] = {}
        """The op that first gave each term."""
        self.last_rounds: list[tuple[Term, Term]] = []
        """Each loop variable's class in the last two rounds."""
        self._depth = 0

        trace = side.program.trace()
        self._calls_left = 100 * len(trace.calls) + 100_000
        known = {t: terms.term("input", t.type, name) for name, t in trace.feeds.items()}
        known[SEED] = terms.term("input", SEED.type, "the seed", side.program.random_seed)
        known[RUN_COUNT] = terms.term("input", RUN_COUNT.type, "the count of runs", None)
        stored = {name: t for name, t in trace.state.items() if name in side.weights}
        known |= {t: terms.constant(to_host(side.weights[name])) for name, t in stored.items()}
        known |= {
            t: terms.term("input", t.type, n) for n, t in trace.state.items() if t not in known
        }
        self.parameters = {known[tensor]: name for name, tensor in stored.items()}
        found = self._evaluate([trace.values[v] for v in side.outputs.values()], known)
        self.outputs = dict(zip(side.outputs, found, strict=True))

    def _evaluate(self, results: Sequence[Symbol], known: Known) -> list[Term]:
        for call in calls_behind(results, known.__contains__):
            self._calls_left -= 1
            if self._calls_left < 0:
                raise TooDeep
            args = [
                self._argument(*each, known)
                for each in zip(call.args, call.kernel.passing, call.kernel.names, strict=True)
            ]
            if not control.is_control(call):
                types = [result.type for result in call.results]
                found = normal_forms(self.terms, call.kernel, args, types)
            elif isinstance(call.args[-1], Routine):
                found = self._branch(call, known, *args)
            else:
                found = self._loop(call, known, *args)
            known.update(zip(call.results, found, strict=True))
            for term in found if call.origin else ():
                self._record_origin(term, call)
        return [known[result] for result in results]

    def _record_origin(self, term: Term, call: Call) -> None:
        # A loop's variable is not from a copy or a branch that hands it on, and may never run.
        is_branch = control.is_control(call) and isinstance(call.args[-1], Routine)
        given = ("input", "carried") if is_branch or term.head == "carried" else ("input",)
        pending = [term]
        while pending:
            term = pending.pop()
            if call.origin and term not in self.origins and term.head not in given:
                self.origins[term] = call.origin
                pending += term.children()

    def _argument(self, arg: Any, passing: Passing, name: str, known: Known) -> Any:
        if passing in (Passing.ARRAYS, Passing.INTS) and not isinstance(arg, Symbol):
            each = Passing.SCALAR if passing.is_by_value else passing
            return tuple(self._argument(item, each, name, known) for item in arg)
        if not isinstance(arg, Symbol):
            return arg
        if not passing.is_by_value:
            return known[arg]
        if arg.is_constant:
            return static_argument(arg, passing, name)
        term = known[arg]
        if term.array is None and not has_elements(term.type) and passing is Passing.SCALAR:
            return root(term)
        elements = self.terms.elements(term)
        if name in ("shape", "size"):
            elements = tuple(map(as_size, elements))
        return elements if passing is Passing.INTS else elements[0]

    def _region(self, routine: Routine, known: Known, incoming: Sequence[Term] = ()) -> list[Term]:
        outer = {tensor: known[tensor] for tensor in (SEED, RUN_COUNT, *routine.captured)}
        own = dict(zip(routine.parameters, incoming, strict=True))
        return self._evaluate(routine.results, outer | own)

    def _branch(self, call: Call, known: Known, condition: Integer, *args: Any) -> list[Term]:
        condition, is_negated = _predicate(condition)
        then, otherwise = args[:-3:-1] if is_negated else args[-2:]
        if not isinstance(condition, Term):
            return self._region(then if condition else otherwise, known)

        def on_side(term: Term, side: int) -> Term:
            """The legacy IR tests the condition again, to select between its two blocks."""
            if term.head == "if" and term.operand is condition:
                return cast(Term, term.parts[side])
            return term

        found = []
        sides = zip(
            call.results, self._region(then, known), self._region(otherwise, known), strict=True
        )
        for result, a, b in sides:
            a, b = on_side(a, 1), on_side(b, 2)
            found.append(a if a is b else self.terms.term("if", result.type, condition, a, b))
        return found

    def _loop(self, call: Call, known: Known, condition: Integer, *args: Any) -> list[Term]:
        initial, *_, body, rewinds = args
        term, types = self.terms.term, [parameter.type for parameter in body.parameters]
        self._depth += 1
        turn = term("iteration", RUN_COUNT.type, known[RUN_COUNT], self._depth, rewinds)
        known = known | {RUN_COUNT: turn}

        # The legacy IR carries whatever a block writes, changed or not.
        apart = [term("carried", type, call, index) for index, type in enumerate(types)]
        _, *following = self._region(body, known, apart)
        changing = [n for n, own in enumerate(apart) if following[n] is not own]
        classes = {n: term("loop", types[n], initial[n], types[n]) for n in changing}
        for _ in range(self.rounds):
            carried = {n: term("carried", types[n], own, self._depth) for n, own in classes.items()}
            flag, *following = self._region(
                body, known, [carried.get(n, start) for n, start in enumerate(initial)]
            )
            earlier = classes
            classes = {
                n: term("loop", types[n], own, condition, root(flag), following[n])
                for n, own in earlier.items()
            }
        self.last_rounds += [(earlier[n], classes[n]) for n in changing]
        self._depth -= 1
        return [
            term("after", types[n], classes[n]) if n in classes else start
            for n, start in enumerate(initial)
        ]


def _predicate(condition: Integer) -> tuple[Integer, bool]:
    """The condition without the legacy IR's negations and casts, and whether it was negated."""
    is_negated = False
    while isinstance(condition, Term) and isinstance(inner := condition.parts[0], Term):
        if condition.head is logic.logical_not and inner.type.dtype is dtypes.bool_:
            is_negated, condition = not is_negated, root(inner)
        elif condition.head is control.is_one and _is_mask(inner):
            condition = root(inner.operand.operand)
        else:
            break
    return condition, is_negated


def _is_mask(index: Term) -> bool:
    is_cast = index.head == "element" and index.operand.head is unary.cast
    return is_cast and index.operand.operand.type.dtype is dtypes.bool_
