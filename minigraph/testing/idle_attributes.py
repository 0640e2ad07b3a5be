"""Finding the attributes that a scan varies to no effect."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from minigraph.kernels.devices import HOST
from minigraph.models import running
from minigraph.testing.program_config import ProgramConfig
from minigraph.verify.compare import bit_difference


class IdleAttributeWarning(UserWarning):
    pass


def idle_attributes(configs: Sequence[ProgramConfig], taken: Sequence[ProgramConfig]) -> list[str]:
    """Those for which no program that was `taken` changes when it gets another's value."""
    values: dict[tuple[str, str], dict[str, Any]] = defaultdict(dict)
    for op in (op for config in configs for op in config.ops):
        for name, value in op.attrs.items():
            values[op.type, name][repr(value)] = value
    return sorted(
        f"{type}.{name}"
        for (type, name), seen in values.items()
        if len(seen) > 1 and _is_idle(type, name, list(seen.values()), taken)
    )


def _is_idle(type: str, name: str, values: list[Any], configs: Sequence[ProgramConfig]) -> bool:
    was_tried = False
    for config in configs:
        for position, op in enumerate(config.ops):
            if op.type != type or name not in op.attrs:
                continue
            expected = _outputs(config)
            for value in (value for value in values if repr(value) != repr(op.attrs[name])):
                try:
                    outputs = _outputs(config.with_attribute(position, name, value))
                except (TypeError, ValueError, NotImplementedError):
                    return False  # it decides which shapes fit
                if any(map(bit_difference, outputs, expected)):
                    return False
                was_tried = True
    return was_tried


def _outputs(config: ProgramConfig) -> list[Any]:
    return list(running.run(config.as_model(), config.feed, HOST).values())
