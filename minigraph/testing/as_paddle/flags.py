"""Paddle's flags and switches. Turning on something that minigraph lacks ends the test."""

from collections.abc import Callable, Iterator, Mapping, MutableMapping, Sequence

from minigraph.ir import legacy, pir
from minigraph.ir.context import active_ir, in_pir_mode
from minigraph.testing.as_paddle.missing import Missing
from minigraph.testing.as_paddle.visit import current_visit, reach_in_a_test

_PIR = "FLAGS_enable_pir_api"

_OFF = (
    "use_mkldnn use_onednn use_cinn check_nan_inf use_stride_kernel enable_pir_in_executor "
    "enable_new_ir_in_executor pir_apply_inplace_pass prim_all prim_forward prim_backward "
    "use_fast_math use_autotune gemm_use_half_precision_compute_type print_extra_attrs"
)
OFF = {f"FLAGS_{name}" for name in _OFF.split()}
_HINTS: dict[str, object] = {
    "FLAGS_cudnn_deterministic": True,
    "FLAGS_embedding_deterministic": True,
    "FLAGS_cudnn_exhaustive_search": False,
    "FLAGS_conv_workspace_size_limit": 512,
    "FLAGS_use_system_allocator": True,
    "FLAGS_eager_delete_tensor_gb": 0.0,
}
"""Whichever way these are set, a correct result is the same."""

_PRIM_SWITCHES = [f"_set_prim_{part}_enabled" for part in ("all", "forward", "backward")]
_PRIM_SWITCHES += ["set_prim_eager_enabled"]
_PRIM_QUESTIONS = [f"_is_{part}_prim_enabled" for part in ("all", "fwd", "bwd", "eager")]

__all__ = ["get_flags", "globals", "set_flags"]
__all__ += _PRIM_SWITCHES + _PRIM_QUESTIONS


class _Flags(MutableMapping[str, object]):
    def __getitem__(self, name: str) -> object:
        if name == _PIR:
            return in_pir_mode()
        if name in _HINTS:
            return current_visit.get().flags.get(name, _HINTS[name])
        return False if name in OFF else Missing(name)

    def __setitem__(self, name: str, value: object) -> None:
        if name == _PIR:
            active_ir.set(pir.Program if value else legacy.Program)
        elif name in _HINTS:
            current_visit.get().flags[name] = value
        elif value or name not in OFF:
            reach_in_a_test(name)

    def __delitem__(self, name: str) -> None:
        raise TypeError("a flag cannot be deleted")

    def __iter__(self) -> Iterator[str]:
        return iter([_PIR, *_HINTS, *sorted(OFF)])

    def __len__(self) -> int:
        return 1 + len(_HINTS) + len(OFF)


def globals() -> MutableMapping[str, object]:
    return _Flags()


def get_flags(flags: str | Sequence[str]) -> dict[str, object]:
    return {name: globals()[name] for name in ([flags] if isinstance(flags, str) else flags)}


def set_flags(flags: Mapping[str, object]) -> None:
    globals().update(flags)


def _switch_prim(is_on: bool) -> None:
    if is_on:
        reach_in_a_test("decomposition into primitive ops")


def __getattr__(name: str) -> Callable[..., object]:
    if name in _PRIM_SWITCHES:
        return _switch_prim
    if name in _PRIM_QUESTIONS:
        return lambda: False
    raise AttributeError(name)
