"""`static.Program`, which is whichever IR's program is active."""

from abc import ABC
from typing import Any

from minigraph.ir import legacy, pir
from minigraph.ir.context import active_ir


class Program(ABC):  # noqa: B024
    """Calling this makes a program of the active IR. Programs of both IRs are instances of it."""

    def __new__(cls) -> Any:
        return active_ir.get()()


Program.register(legacy.Program)
Program.register(pir.Program)
