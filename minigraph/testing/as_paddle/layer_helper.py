"""`LayerHelper`, through which Paddle's tests append a legacy op that has no API function."""

from typing import Any

from minigraph import static
from minigraph.ir import legacy
from minigraph.testing.as_paddle.visit import reach
from minigraph.utils import unique_name

__all__ = ["LayerHelper"]


class LayerHelper:
    def __init__(self, layer_type: str, **kwargs: object) -> None:
        self.layer_type, self.kwargs = layer_type, kwargs

    @property
    def main_program(self) -> Any:
        return static.default_main_program()

    def create_variable_for_type_inference(
        self, dtype: object, stop_gradient: bool = False, shape: None = None
    ) -> legacy.Variable:
        name = unique_name.generate(f"{self.layer_type}.tmp")
        return self._block().create_var(name, None, dtype, stop_gradient=stop_gradient)

    def append_op(self, *args: Any, **kwargs: Any) -> legacy.Operator:
        return self._block().append_op(*args, **kwargs)

    def _block(self) -> legacy.Block:
        if not isinstance(block := self.main_program.current_block(), legacy.Block):
            reach("LayerHelper under PIR")
        return block
