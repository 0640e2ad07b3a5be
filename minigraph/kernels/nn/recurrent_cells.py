"""One time step of each kind of recurrent cell, with its gradient.

A step gets what the input and the hidden state each add to the gates, both [batch, gates * size],
and the states, of which the hidden one is first. It returns the next states and their pullback.
"""

from collections.abc import Callable
from typing import NamedTuple

from minigraph.kernels.canonical import dense
from minigraph.kernels.math.pointwise import logistic
from minigraph.kernels.precision import select
from minigraph.tracing import Array, Arrays, Backend


class StepGradients(NamedTuple):
    from_input: Array
    from_hidden: Array
    states: Arrays
    """What reaches each state other than by way of `from_hidden`."""


Pullback = Callable[..., StepGradients]
"""Takes the gradient of each of the next states."""
Step = tuple[Arrays, Pullback]


class Cell(NamedTuple):
    step: Callable[..., Step]
    gates: int
    states: int = 1


def _gates(x: Array, count: int) -> list[Array]:
    size = x.shape[1] // count
    return [x[:, n * size : (n + 1) * size] for n in range(count)]


def _tanh(xp: Backend, from_input: Array, from_hidden: Array, _: Array) -> Step:
    hidden = xp.tanh(from_input + from_hidden)

    def pullback(grad: Array) -> StepGradients:
        total = grad * (1 - hidden * hidden)
        return StepGradients(total, total, [0])

    return [hidden], pullback


def _relu(xp: Backend, from_input: Array, from_hidden: Array, _: Array) -> Step:
    hidden = xp.maximum(from_input + from_hidden, 0)

    def pullback(grad: Array) -> StepGradients:
        total = select(xp, hidden > 0, grad)
        return StepGradients(total, total, [0])

    return [hidden], pullback


def _gru(xp: Backend, from_input: Array, from_hidden: Array, hidden: Array) -> Step:
    *input_gates, fresh = _gates(from_input, 3)
    *hidden_gates, recalled = _gates(from_hidden, 3)
    totals = xp.empty((2, *hidden.shape), hidden.dtype)
    for n in range(2):
        xp.add(input_gates[n], hidden_gates[n], out=totals[n])
    opened = logistic(xp, totals)
    reset, update = opened[0], opened[1]
    candidate = xp.tanh(fresh + reset * recalled)

    def pullback(grad: Array) -> StepGradients:
        to_fresh = grad * (1 - update) * (1 - candidate * candidate)
        to_gates = [
            to_fresh * recalled * reset * (1 - reset),
            grad * (hidden - candidate) * update * (1 - update),
        ]
        return StepGradients(
            xp.concatenate([*to_gates, to_fresh], axis=1),
            xp.concatenate([*to_gates, to_fresh * reset], axis=1),
            [grad * update],
        )

    return [(hidden - candidate) * update + candidate], pullback


def _lstm(xp: Backend, from_input: Array, from_hidden: Array, _: Array, memory: Array) -> Step:
    batch, size = memory.shape
    totals = dense(xp, (from_input + from_hidden).reshape(batch, 4, size).swapaxes(0, 1))
    opened = logistic(xp, totals)  # of the candidate too, since one call is quicker than three
    admit, keep, candidate, show = opened[0], opened[1], xp.tanh(totals[2]), opened[3]
    next_memory = keep * memory + admit * candidate
    squashed = xp.tanh(next_memory)

    def pullback(hidden_grad: Array, memory_grad: Array) -> StepGradients:
        grad = memory_grad + hidden_grad * show * (1 - squashed * squashed)
        to_gates = [
            grad * candidate * admit * (1 - admit),
            grad * memory * keep * (1 - keep),
            grad * admit * (1 - candidate * candidate),
            hidden_grad * squashed * show * (1 - show),
        ]
        total = xp.concatenate(to_gates, axis=1)
        return StepGradients(total, total, [0, grad * keep])

    return [show * squashed, next_memory], pullback


CELLS = {
    "LSTM": Cell(_lstm, gates=4, states=2),
    "GRU": Cell(_gru, gates=3),
    "RNN_TANH": Cell(_tanh, gates=1),
    "RNN_RELU": Cell(_relu, gates=1),
}
