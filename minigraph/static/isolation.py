"""A clean slate for one test under one IR."""

import random
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager

import numpy as np

from minigraph.core.seeding import seeded
from minigraph.ir.common.program import BaseProgram
from minigraph.ir.context import IR, fresh_programs
from minigraph.runtime.scope import Scope, scope_guard
from minigraph.utils import unique_name

# The seeds of Paddle's OpTest, so that a ported test draws the data that it drew there.
NUMPY_SEED, PYTHON_SEED = 123, 124


@contextmanager
def isolated(ir: IR) -> Iterator[list[BaseProgram]]:
    """Fresh default programs, scope, parameter names and seeds, all put back afterwards."""
    numpy_state, python_state = np.random.get_state(), random.getstate()
    np.random.seed(NUMPY_SEED)
    random.seed(PYTHON_SEED)
    try:
        with (
            fresh_programs(ir) as defaults,
            scope_guard(Scope()),
            unique_name.guard(),
            seeded(NUMPY_SEED),
        ):
            yield defaults
    finally:
        np.random.set_state(numpy_state)
        random.setstate(python_state)


@contextmanager
def rewound(namespaces: Iterable[Mapping[str, object]]) -> Iterator[None]:
    """On exit, restore the state of each random generator in these namespaces."""
    with ExitStack() as undo:
        for value in [value for namespace in namespaces for value in namespace.values()]:
            # Not isinstance, which would wake a lazy proxy.
            if type(value) is np.random.Generator:
                undo.callback(setattr, value.bit_generator, "state", value.bit_generator.state)
            elif type(value) is np.random.RandomState:
                undo.callback(value.set_state, value.get_state(legacy=False))
            elif type(value) is random.Random:
                undo.callback(value.setstate, value.getstate())
        yield
