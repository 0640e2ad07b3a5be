"""Watching the functions that mutants stand in for, with nothing planted."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from types import SimpleNamespace

import numpy as np

from minigraph.ir.common.operand import Operand
from minigraph.kernels.control.tensor_arrays import TensorArray
from tools.mutants.sites import Call, Function, Sample, Site


@contextmanager
def watching(sites: Iterable[Site], note: Callable[[Site, Sample], None]) -> Iterator[None]:
    def spy(site: Site) -> Function:
        original = site.function

        def watched(*args: object, **kwargs: object) -> object:
            try:
                sample = Sample(Call(args, kwargs), original(*args, **kwargs))
            except NotImplementedError:
                if site.part == "rule":  # a mutant may hide the argument that it refuses
                    note(site, Sample(Call(args, kwargs), ()))
                raise
            note(site, sample)
            return sample.result

        return watched

    with ExitStack() as stack:
        for site in set(sites):
            stack.enter_context(site.replaced(spy(site)))
        yield


class Samples:
    """One call of each form, since keeping all would keep every program and array alive."""

    def __init__(self) -> None:
        self._by_site: dict[Site, dict[object, Sample]] = defaultdict(dict)

    def add(self, site: Site, sample: Sample, tag: Hashable = None) -> None:
        """`tag` tells apart calls that look alike."""
        self._by_site[site].setdefault((tag, _form((sample.call.args, sample.result))), sample)

    def at(self, site: Site) -> list[Sample]:
        return list(self._by_site[site].values())


def _form(value: object) -> object:
    if isinstance(value, np.ndarray | np.generic):
        return value.dtype, value.shape
    if isinstance(value, Operand):
        return value.is_vector or value.dtype
    if isinstance(value, SimpleNamespace):
        return _form(vars(value))
    if isinstance(value, dict):
        return _form(tuple(value.items()))
    if isinstance(value, list | tuple | TensorArray):
        return tuple(map(_form, value))
    return value if isinstance(value, int | float | str) else type(value)
