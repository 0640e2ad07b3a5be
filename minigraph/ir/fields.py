"""The view that a rule gets of its op, by the op's name: `def _(build: Build, op: Pir.gather)`.

A gradient's rule also sees the results and their gradients. `make generated` writes the fields
into fields.pyi, for editors and mypy.
"""

from minigraph.ir.common.definition import Definition
from minigraph.ir.common.signature import unescaped
from minigraph.ir.legacy import LegacyOp
from minigraph.ir.pir import PirOp


class Views:
    def __init__(self, ir: type[Definition], prefix: str = "") -> None:
        self._ir, self._prefix = ir, prefix
        self.in_use: dict[str, Definition] = {}

    def __getattr__(self, name: str) -> type:
        if name.startswith("_"):
            raise AttributeError(name)
        self.in_use[name] = self._ir.named(self._prefix + unescaped(name))
        return type(name, (), {})


Legacy, LegacyBackward = Views(LegacyOp), Views(LegacyOp)
Pir, PirBackward = Views(PirOp, "pd_op."), Views(PirOp, "pd_op.")
