"""Stacked recurrent layers over [time, batch, features], in one direction or both.

Each direction of each layer is a *sweep*. States and weights are numbered by sweep.
"""

from collections.abc import Sequence
from typing import Generic, NamedTuple, TypeVar

from minigraph.core import dtypes, shapes
from minigraph.core.types import OPEN, Shape, TensorType
from minigraph.kernels.canonical import canonical
from minigraph.kernels.indices import require_within
from minigraph.kernels.inference import same_dtype
from minigraph.kernels.nn.dropout import dropout, dropout_grad
from minigraph.kernels.nn.recurrent_cells import CELLS, Cell, Pullback
from minigraph.kernels.precision import narrow
from minigraph.tracing import Array, Arrays, Backend, Ints, Shaped, Symbol, kernel

T = TypeVar("T")


class Network(NamedTuple):
    dropout_prob: float = 0.0
    is_bidirec: bool = False
    input_size: int = 10
    hidden_size: int = 100
    num_layers: int = 1
    mode: str = "RNN_TANH"
    seed: int = 0
    is_test: bool = False

    @property
    def directions(self) -> int:
        return 2 if self.is_bidirec else 1

    @property
    def output_size(self) -> int:
        return self.directions * self.hidden_size

    @property
    def drops(self) -> bool:
        return not self.is_test and self.dropout_prob > 0 and self.num_layers > 1

    def sweeps_of(self, layer: int) -> range:
        return range(layer * self.directions, (layer + 1) * self.directions)


class Weights(NamedTuple, Generic[T]):
    """Those of one sweep."""

    input: T
    hidden: T
    input_bias: T
    hidden_bias: T


def by_sweep(listed: Sequence[T]) -> list[Weights[T]]:
    """Paddle lists every sweep's two matrices, and then every sweep's two biases."""
    matrices, biases = listed[: len(listed) // 2], listed[len(listed) // 2 :]
    columns = matrices[::2], matrices[1::2], biases[::2], biases[1::2]
    return [Weights(*own) for own in zip(*columns, strict=True)]


def _listed(sweeps: Sequence[Weights[T]]) -> list[T]:
    return [x for own in sweeps for x in own[:2]] + [x for own in sweeps for x in own[2:]]


def _weight_shapes(network: Network) -> list[Shape]:
    rows = CELLS[network.mode].gates * network.hidden_size
    widths = [network.input_size] + [network.output_size] * (network.num_layers - 1)
    layers = [
        Weights[Shape]((rows, n), (rows, network.hidden_size), (rows,), (rows,)) for n in widths
    ]
    return _listed([layer for layer in layers for _ in range(network.directions)])


def _require_shape(what: str, given: Shape, wanted: Shape) -> None:
    if not shapes.compatible(given, wanted):
        raise ValueError(f"{what} must have the shape {list(wanted)}, but has {list(given)}")


def _check_counts(states: int, weights: int, network: Network) -> None:
    if network.mode not in CELLS:
        raise ValueError(f"mode must be one of {list(CELLS)}, but is {network.mode!r}")
    if not 0 <= network.dropout_prob <= 1:
        raise ValueError(f"dropout_prob must be between 0 and 1, but is {network.dropout_prob}")
    for name in ("input_size", "hidden_size", "num_layers"):
        if (size := getattr(network, name)) < 1:
            raise ValueError(f"{name} must be positive, but is {size}")
    if states != (wanted := CELLS[network.mode].states):
        raise ValueError(f"{network.mode} takes {wanted} initial state(s), but got {states}")
    if weights != (wanted := 4 * network.num_layers * network.directions):
        raise ValueError(
            f"there must be {wanted} weights, two matrices and two biases for each direction of "
            f"each layer, but there are {weights}"
        )


def _result_shapes(
    x: Shaped,
    states: Sequence[Shaped],
    weights: Sequence[Shaped],
    lengths: Sequence[Shaped],
    network: Network,
) -> tuple[Shape, Shape]:
    """Of the output, and of each final state. A run checks again, as sizes may have been open."""
    _check_counts(len(states), len(weights), network)
    _require_shape("the input", x.shape, (OPEN, OPEN, network.input_size))
    for n, wanted in enumerate(_weight_shapes(network)):
        _require_shape(f"weight {n}", weights[n].shape, wanted)
    steps, batch, _ = x.shape
    sweeps = network.num_layers * network.directions
    for state in states:
        _require_shape("an initial state", state.shape, (sweeps, batch, network.hidden_size))
        batch = max(batch, state.shape[1])
    for given in lengths:
        _require_shape("sequence_length", given.shape, (batch,))
    return (steps, batch, network.output_size), (sweeps, batch, network.hidden_size)


def _infer(
    x: Symbol,
    states: Sequence[Symbol],
    weights: Sequence[Symbol],
    lengths: Sequence[Symbol],
    mask: Symbol,
    network: Network,
) -> list[TensorType]:
    dtype = same_dtype([x, *states, *weights], dtypes.FLOATS)
    for given in lengths:
        dtypes.require(given.dtype, dtypes.INDICES, "sequence_length")
    out, state = _result_shapes(x, states, weights, lengths, network)
    return [TensorType(dtype, out), *[TensorType(dtype, state)] * len(states)]


def _rows(x: Array) -> Array:
    return x.reshape(shapes.as_matrix(x.shape, 2))


class _Sweep(NamedTuple):
    """`is_live` is [time, batch, 1], and false in the padding; or None if there is none."""

    xp: Backend
    cell: Cell
    weights: Weights[Array]
    x: Array
    is_live: Array | None
    times: range
    tape: list[tuple[Array, Pullback]] | None
    """Each step's previous hidden state and its pullback, if a gradient is to follow."""

    def _if_live(self, time: int, live: Array, otherwise: Array) -> Array:
        return live if self.is_live is None else self.xp.where(self.is_live[time], live, otherwise)

    def run(self, states: Arrays) -> tuple[Array, Arrays]:
        xp, weights, (steps, batch, _) = self.xp, self.weights, self.x.shape
        from_inputs = xp.matmul(_rows(self.x), weights.input.T) + weights.input_bias
        from_inputs = from_inputs.reshape((steps, batch, weights.input_bias.size))
        out = xp.empty((steps, *states[0].shape), self.x.dtype)
        recurrent, bias = weights.hidden.T, weights.hidden_bias[None]
        for time in self.times:
            from_hidden = xp.matmul(states[0], recurrent) + bias
            fresh, pullback = self.cell.step(xp, from_inputs[time], from_hidden, *states)
            if self.tape is not None:
                self.tape.append((states[0], pullback))
            out[time] = fresh[0]
            if self.is_live is not None:
                fresh = [self._if_live(time, *pair) for pair in zip(fresh, states, strict=True)]
            states = fresh
        return out if self.is_live is None else xp.where(self.is_live, out, 0), states

    def gradients(self, out_grad: Array, grads: Arrays) -> tuple[Array, Arrays, Weights[Array]]:
        """Of the input, the initial states and the weights, given those of the results of `run`."""
        xp, weights, dtype = self.xp, self.weights, self.x.dtype
        gates = (*self.x.shape[:2], weights.input_bias.size)
        from_inputs, from_hiddens = xp.empty(gates, dtype), xp.empty(gates, dtype)
        hiddens = xp.empty(out_grad.shape, dtype)
        for time, (hidden, pullback) in reversed([*zip(self.times, self.tape or (), strict=True)]):
            arriving = [grads[0] + out_grad[time], *grads[1:]]
            step = pullback(*(self._if_live(time, grad, 0) for grad in arriving))
            from_inputs[time], from_hiddens[time] = step.from_input, step.from_hidden
            hiddens[time] = hidden
            earlier = [
                step.states[0] + xp.matmul(step.from_hidden, weights.hidden),
                *step.states[1:],
            ]
            grads = [self._if_live(time, *pair) for pair in zip(earlier, grads, strict=True)]
        from_inputs, from_hiddens = _rows(from_inputs), _rows(from_hiddens)
        weight_grads = Weights(
            xp.matmul(from_inputs.T, _rows(self.x)),
            xp.matmul(from_hiddens.T, _rows(hiddens)),
            xp.sum(from_inputs, axis=0),
            xp.sum(from_hiddens, axis=0),
        )
        return xp.matmul(from_inputs, weights.input).reshape(self.x.shape), grads, weight_grads


def _dropped(xp: Backend, x: Array, mask: Array, network: Network) -> Array:
    """Linear in `x`, and so its own gradient."""
    return dropout_grad.compute(xp, x, network.dropout_prob, True, mask) if network.drops else x


def _run(
    xp: Backend,
    x: Array,
    states: Arrays,
    weights: Arrays,
    lengths: Arrays,
    mask: Array,
    network: Network,
    taped: list[_Sweep] | None = None,
) -> tuple[Array, list[Arrays]]:
    """The output, and each sweep's final states. `taped` gains each sweep, with its tape."""
    _result_shapes(x, states, weights, lengths, network)
    x, steps, is_live = canonical(xp, x), x.shape[0], None
    for given in lengths:
        require_within(xp, given, 0, steps + 1)
        is_live = (xp.arange(steps)[:, None] < given)[:, :, None]
        x = xp.where(is_live, x, 0)  # or a nan in the padding would reach the weights' gradients
    states = [canonical(xp, state) for state in states]
    own = by_sweep([canonical(xp, weight) for weight in weights])
    finals = []
    for layer in range(network.num_layers):
        x, outs = _dropped(xp, x, mask, network) if layer else x, []
        for n, times in zip(
            network.sweeps_of(layer), (range(steps), range(steps)[::-1]), strict=False
        ):
            sweep = _Sweep(xp, CELLS[network.mode], own[n], x, is_live, times, None)
            if taped is not None:
                taped.append(sweep := sweep._replace(tape=[]))
            out, final = sweep.run([state[n] for state in states])
            outs.append(out)
            finals.append(final)
        x = xp.concatenate(outs, axis=2)
    return x, finals


def _stacked(xp: Backend, of_sweeps: Sequence[Arrays]) -> list[Array]:
    return [xp.stack(state) for state in zip(*of_sweeps, strict=True)]


@kernel(_infer, dtypes=dtypes.FLOATS)
def rnn(
    xp: Backend,
    x: Array,
    states: Arrays,
    weights: Arrays,
    lengths: Arrays,
    mask: Array,
    network: Network,
) -> Arrays:
    """The output, and then the final states. `lengths` holds one array, or none."""
    out, finals = _run(xp, x, states, weights, lengths, mask, network)
    return tuple(narrow(result, x) for result in (out, *_stacked(xp, finals)))


@kernel(lambda x, states, weights, *_: [given.type for given in (x, *states, *weights)])
def rnn_grad(
    xp: Backend,
    x: Array,
    states: Arrays,
    weights: Arrays,
    lengths: Arrays,
    mask: Array,
    out_grad: Array,
    state_grads: Arrays,
    network: Network,
) -> Arrays:
    """Of the input, each state and each weight. It runs the layers again, so nothing is kept."""
    sweeps: list[_Sweep] = []
    _run(xp, x, states, weights, lengths, mask, network, sweeps)
    grad, size = canonical(xp, out_grad), network.hidden_size
    state_grads = [canonical(xp, each) for each in state_grads]
    of_states: list[Arrays] = []
    of_weights: list[Weights[Array]] = []
    for layer in reversed(range(network.num_layers)):
        parts = [
            sweeps[n].gradients(grad[:, :, at : at + size], [each[n] for each in state_grads])
            for n, at in zip(network.sweeps_of(layer), (0, size), strict=False)
        ]
        to_input, to_states, to_weights = zip(*parts, strict=True)
        of_states[:0], of_weights[:0] = to_states, to_weights
        grad = sum(to_input[1:], to_input[0])
        grad = _dropped(xp, grad, mask, network) if layer else grad
    results = grad, *_stacked(xp, of_states), *_listed(of_weights)
    return tuple(narrow(result, x) for result in results)


@kernel(lambda x, network, _: TensorType(dtypes.uint8, (*x.shape[:2], network.output_size)))
def dropout_mask(xp: Backend, x: Shaped, network: Network, stream: Ints) -> Array:
    """Which outputs of a layer reach the next. As on Paddle's CPU, one mask serves every layer."""
    like = xp.zeros((*x.shape[:2], network.output_size), dtypes.float32.numpy)
    return dropout.compute(xp, like, network.dropout_prob, True, stream)[1]
