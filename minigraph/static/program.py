"""`static.Program`, which is whichever IR's program is active."""

from abc import ABC
from typing import TYPE_CHECKING

from minigraph.ir.common.program import BaseProgram
from minigraph.ir.context import asked_ir

if TYPE_CHECKING:  # which knows nothing of `register`
    Program = BaseProgram
else:

    class Program(ABC):  # noqa: B024
        """Calling this makes a program of the active IR. Those of both IRs are its instances."""

        def __new__(cls):
            return asked_ir()()

    Program.register(BaseProgram)
