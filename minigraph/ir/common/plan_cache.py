"""A lowered program's plans, one for each choice of fetches and device."""

from collections.abc import Sequence

from minigraph.core.array_types import is_array
from minigraph.ir.common.open_blocks import OpenBlocks
from minigraph.ir.common.operand import Operand
from minigraph.kernels.devices import Device
from minigraph.runtime.plan import Plan
from minigraph.runtime.replay import plan_for
from minigraph.runtime.trace import Trace
from minigraph.tracing import Symbol


class PlanCache:
    def __init__(self, trace: Trace, open_blocks: OpenBlocks) -> None:
        self.trace = trace
        self._open_blocks = open_blocks
        self._plans: dict[tuple[object, ...], Plan] = {}

    def plan(self, fetches: Sequence[Operand], device: Device) -> Plan:
        key = (device, *map(id, fetches))  # `==` would add an op
        if key not in self._plans:
            self._plans[key] = plan_for(self.trace, list(map(self._symbol, fetches)), device)
        return self._plans[key]

    def _symbol(self, fetch: Operand) -> Symbol:
        self._open_blocks.require_visible(fetch)
        if not fetch.is_vector and fetch.symbol and is_array(fetch.dtype):
            raise ValueError(f"{fetch!r} cannot be fetched; use tensor_array_to_tensor")
        if fetch not in self.trace.values:
            raise ValueError(f"{fetch!r} holds no tensor, so it cannot be fetched")
        symbol: Symbol = self.trace.values[fetch]
        return symbol
