"""Random bits that are the same on every device: Philox4x64-10, 32 bits to an element."""

import hashlib
import threading
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from minigraph.core import dtypes
from minigraph.core.types import TensorType
from minigraph.kernels import cuda
from minigraph.tracing import Array, Backend, Ints, Symbol, by_value

SEED = Symbol(TensorType(dtypes.int64, ()))
RUN_COUNT = Symbol(TensorType(dtypes.int64, ()))
"""The two values that the executor gives every run."""

WORDS_PER_BLOCK = 8


class Stream(NamedTuple):
    """Which bits a random op draws: `seed` and `ordinal` are the key, `run` is in the counter."""

    seed: int
    ordinal: int
    run: int

    @classmethod
    def of_op(cls, ordinal: int, run: Symbol = RUN_COUNT) -> "Stream":
        """New bits in each run, for the op with this number among its program's random ops."""
        return cls(by_value(SEED), ordinal, by_value(run))

    @classmethod
    def fixed(cls, seed: int) -> "Stream":
        """The same bits in every run and every program, for an op with a seed of its own."""
        return cls(seed, -1, 0)


class RunCell:
    """Stands for RUN_COUNT while a CUDA graph is captured, which would keep a number for good.

    It is no number, so a kernel that does not know it fails, and is left out of the graph.
    """

    size = 1

    def __init__(self, array: Array) -> None:
        self.array = array

    def item(self) -> Self:
        return self


def in_iteration(run: int, number: int) -> int:
    """What stands for `run` in one iteration of a loop, which may hold further loops."""
    pair = (run % 2**64).to_bytes(8) + number.to_bytes(8)
    return int.from_bytes(hashlib.blake2b(pair, digest_size=8).digest())


def as_words(stream: Sequence[int]) -> list[np.uint64]:
    return [np.uint64(part % 2**64) for part in stream]


def as_words_and_cell(xp: Backend, stream: Ints) -> list[Array]:
    """`as_words`, but with the run count as a 0-D array on the device."""
    *key, run = stream
    cell = run.array if isinstance(run, RunCell) else xp.full((), *as_words([run]), dtype=np.uint64)
    return [*as_words(key), cell]


def block_count(words: int) -> int:
    return -(-words // WORDS_PER_BLOCK)


class _Host(threading.local):
    """Setting a generator's state takes a tenth of the time of making one."""

    @cached_property
    def generator(self) -> "np.random.Philox":
        return np.random.Philox(key=0)

    @cached_property
    def state(self) -> Any:
        return self.generator.state


_host = _Host()


def random_bits(xp: Backend, stream: Ints, count: int) -> Array:
    """The first `count` uint32 words of `stream`."""
    if xp is not np:
        bits, is_captured = xp.empty((count,), dtype=np.uint32), isinstance(stream[2], RunCell)
        module = cuda.TUNED if is_captured else cuda.PLAIN
        words = as_words_and_cell(xp, stream) if is_captured else as_words(stream)
        module.launch(xp, "random_bits", block_count(count), bits, np.uint64(count), *words)
        return bits
    (seed, ordinal, run), generator, state = stream, _host.generator, _host.state
    # Counter word 0 numbers the blocks, from 1.
    state["state"] = {"counter": (0, 0, 0, run % 2**64), "key": (seed % 2**64, ordinal % 2**64)}
    generator.state = state
    return generator.random_raw(-(-count // 2)).view(np.uint32)[:count]
