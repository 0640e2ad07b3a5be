"""Wrong calls that mypy must reject. It fails on an `ignore` that has nothing to silence."""

import minigraph as paddle
from minigraph.ir.fields import Pir
from minigraph.ir.legacy import LegacyOp
from minigraph.kernels.manipulation import rearranging
from minigraph.nn import functional as F
from minigraph.ops.manipulation.gather import gather_op
from minigraph.tracing import Symbol


def mistakes(symbol: Symbol, op: Pir.gather, definition: LegacyOp) -> None:
    x = paddle.static.data("x", [2])
    F.relu(x).no_such_method()  # type: ignore[attr-defined]
    x.mean(keepdims=True)  # type: ignore[call-arg]
    paddle.no_such_function(x)  # type: ignore[attr-defined]
    rearranging.pixel_shuffle(symbol, "NCHW", 2)  # type: ignore[arg-type]
    gather_op.lower(symbol, indices=symbol)  # type: ignore[call-arg]
    print(op.no_such_field)  # type: ignore[attr-defined]
    print(definition.no_such_field)  # type: ignore[attr-defined]
