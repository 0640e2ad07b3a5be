"""`static.Program`, which is whichever IR's program is active."""

from abc import ABC

from minigraph.ir import legacy, pir
from minigraph.ir.common.program import BaseProgram
from minigraph.ir.context import active_ir


class Program(ABC):  # noqa: B024
    """Calling this makes a program of the active IR. Programs of both IRs are instances of it."""

    def __new__(cls) -> BaseProgram:  # type: ignore[misc]
        return active_ir.get()()


Program.register(legacy.Program)
Program.register(pir.Program)
