"""ONNX Runtime as an engine."""

import importlib
import warnings
from collections.abc import Hashable, Mapping, Sequence
from functools import cache
from types import ModuleType
from typing import TYPE_CHECKING

import numpy as np

from minigraph.core.errors import suggestion
from minigraph.core.types import OPEN, Shape
from minigraph.kernels.engines import Engine, ShapeRange
from minigraph.offload.libraries import library
from minigraph.offload.profiles import inner_ranges
from minigraph.tracing import Array

if TYPE_CHECKING:
    from onnx import ModelProto
    from onnxruntime import InferenceSession, OrtValue

Provider = tuple[str, Mapping[str, int | str]]
"""An execution provider, and its options."""

_PROVIDERS = {
    "cpu": "CPUExecutionProvider",
    "cuda": "CUDAExecutionProvider",
    "tensorrt": "TensorrtExecutionProvider",
}
_ON_CPU: Provider = _PROVIDERS["cpu"], {}
_FATAL_ONLY = 4
# The first fails on doubles, and the second drops a broadcast.
_FAULTY_OPTIMIZERS = ("FuseReluClip", "DivMulFusion")
_LACKS_A_RANGE = "has no associated shape profiles provided: "


class OnnxRuntime:
    def __init__(
        self,
        provider: str = "cpu",
        precision: str = "float32",
        device_id: int = 0,
        threads: int = 0,
    ) -> None:
        """With 0 `threads`, the runtime has one for each core."""
        spellings = {s.lower(): short for short, full in _PROVIDERS.items() for s in (short, full)}
        if str(provider).lower() not in spellings:
            raise ValueError(
                f"there is no provider {provider!r}; {suggestion(provider, _PROVIDERS)}"
            )
        self.provider, self.precision = spellings[provider.lower()], precision
        if precision not in ("float32", "float16"):
            raise ValueError(f"precision must be 'float32' or 'float16', not {precision!r}")
        if precision == "float16" and self.provider != "tensorrt":
            raise ValueError("only TensorRT has a precision; the others keep the program's dtypes")
        self.device_id, self.threads = device_id, threads
        self.shares_memory = False
        """Whether its sessions take their buffers from one arena, and not each from its own."""
        self.name = f"onnxruntime:{self.provider}"
        self.takes_device_arrays = self.provider != "cpu"
        library("onnx")
        self._ort = library("onnxruntime")
        if _PROVIDERS[self.provider] not in (available := self._ort.get_available_providers()):
            raise ValueError(
                f"this ONNX Runtime has no {_PROVIDERS[self.provider]}, only {available}; "
                "install onnxruntime-gpu in place of onnxruntime"
            )
        self._objections: dict[Hashable, str | None] = {}

    def objection(self, model: "ModelProto") -> str | None:
        """Cached by op and dtype. Only the CPU is asked, as a GPU provider falls back to it."""
        ends = (*model.graph.input, *model.graph.output)
        key = (
            *(n.op_type for n in model.graph.node),
            *(e.type.tensor_type.elem_type for e in ends),
        )
        if key not in self._objections:
            try:
                self._session(model, [_ON_CPU], threads=1)
                self._objections[key] = None
            except ValueError as error:
                self._objections[key] = str(error).rpartition(" : ")[2]
        return self._objections[key]

    def compile(self, model: "ModelProto", ranges: Mapping[str, ShapeRange]) -> "_Session":
        if ranges and self.provider == "tensorrt":
            session = self._session_with_profiles(model, ranges)
        else:
            session = self._session(model, self._providers({}))
        if (used := session.get_providers()[0]) != (wanted := _PROVIDERS[self.provider]):
            raise ValueError(
                f"ONNX Runtime could not start {wanted}, and would use {used} instead; "
                "check that its CUDA, cuDNN and TensorRT libraries are installed, and the driver"
            )
        return _Session(session, self.device_id)

    def _session_with_profiles(
        self, model: "ModelProto", ranges: Mapping[str, ShapeRange]
    ) -> "InferenceSession":
        """ONNX Runtime wants a range for every dynamic input of TensorRT, or for none."""
        profiles = {**ranges, **inner_ranges(model, ranges, self._output_shapes)}
        try:
            return self._session(model, self._providers(profiles))
        except ValueError as error:
            if not (lacking := str(error).partition(_LACKS_A_RANGE)[2].strip()):
                raise
        warnings.warn(
            f"TensorRT wants a range for {lacking}, which the inputs' shapes do not give. So it "
            "gets none, and builds its engines as it meets new shapes.",
            RuntimeWarning,
            stacklevel=2,
        )
        return self._session(model, self._providers({}))

    def _output_shapes(self, model: "ModelProto") -> dict[str, Shape]:
        """Starting a session folds the arithmetic on sizes, which ONNX's own inference cannot."""
        outputs = self._session(model, [_ON_CPU], threads=1).get_outputs()
        return {y.name: tuple(n if isinstance(n, int) else OPEN for n in y.shape) for y in outputs}

    def _providers(self, ranges: Mapping[str, ShapeRange]) -> list[Provider]:
        cuda = _PROVIDERS["cuda"], {"device_id": self.device_id, "use_tf32": 0}
        if self.provider != "tensorrt":
            return [cuda if self.provider == "cuda" else _ON_CPU]
        options = {"device_id": self.device_id, "trt_fp16_enable": self.precision == "float16"}
        profiles = {
            f"trt_profile_{end}_shapes": ",".join(
                f"{name}:{'x'.join(map(str, getattr(span, end)))}" for name, span in ranges.items()
            )
            for end in ShapeRange._fields
            if ranges
        }
        return [(_PROVIDERS["tensorrt"], options | profiles), cuda]

    def _session(
        self, model: "ModelProto", providers: list[Provider], threads: int = 0
    ) -> "InferenceSession":
        options = self._ort.SessionOptions()
        options.log_severity_level, options.intra_op_num_threads = (
            _FATAL_ONLY,
            threads or self.threads,
        )
        if self.shares_memory:
            _register_an_arena(self._ort)
            options.add_session_config_entry("session.use_env_allocators", "1")
            options.enable_mem_pattern = False
        try:
            return self._ort.InferenceSession(
                model.SerializeToString(),
                options,
                providers,
                enable_fallback=False,
                disabled_optimizers=_FAULTY_OPTIMIZERS,
            )
        except Exception as error:  # its errors have no other class in common
            raise ValueError(f"ONNX Runtime cannot compile the model: {error}") from None


@cache
def _register_an_arena(ort: ModuleType) -> None:
    kinds = ort.OrtAllocatorType.ORT_ARENA_ALLOCATOR, 0, ort.OrtMemType.DEFAULT
    ort.create_and_register_allocator(ort.OrtMemoryInfo("Cpu", *kinds), None)


class _Session:
    def __init__(self, session: "InferenceSession", device_id: int) -> None:
        self._session, self._device_id = session, device_id
        self._inputs = [x.name for x in session.get_inputs()]
        self._outputs = [y.name for y in session.get_outputs()]

    def run(self, inputs: Sequence[Array]) -> Sequence[Array]:
        feed = dict(zip(self._inputs, inputs, strict=True))
        try:
            if all(isinstance(x, np.ndarray) for x in inputs):
                return list(self._session.run(self._outputs, feed))
            return self._run_on_device(importlib.import_module("cupy"), feed)
        except Exception as error:
            raise ValueError(f"ONNX Runtime failed: {error}") from None

    def _run_on_device(self, cupy: ModuleType, feed: dict[str, Array]) -> list[Array]:
        binding = self._session.io_binding()
        dense = {name: cupy.asarray(x, order="C") for name, x in feed.items()}
        for name, x in dense.items():
            if x.device.id != self._device_id:
                raise ValueError(f"it is on GPU {self._device_id}, and its input on {x.device.id}")
            binding.bind_input(name, "cuda", self._device_id, x.dtype.type, x.shape, x.data.ptr)
        for name in self._outputs:
            binding.bind_output(name, "cuda", self._device_id)
        cupy.cuda.get_current_stream().synchronize()  # the runtime has a stream of its own
        self._session.run_with_iobinding(binding)
        binding.synchronize_outputs()
        return [self._copied_to_cupy(cupy, value) for value in binding.get_outputs()]

    def _copied_to_cupy(self, cupy: ModuleType, value: "OrtValue") -> Array:
        """The memory is the session's, so the result is a copy that can outlive that."""
        dtype = library("onnx").helper.tensor_dtype_to_np_dtype(value.element_type())
        size = value.tensor_size_in_bytes()
        memory = cupy.cuda.UnownedMemory(value.data_ptr(), size, value, self._device_id)
        copy = cupy.ndarray(value.shape(), dtype, cupy.cuda.MemoryPointer(memory, 0)).copy()
        cupy.cuda.get_current_stream().synchronize()
        return copy

    def release(self) -> None:
        self._session = None


def as_engine(engine: Engine | str) -> Engine:
    """An engine, or "onnxruntime[:PROVIDER[:PRECISION]]"."""
    if isinstance(engine, str):
        name, *options = engine.split(":", 2)
        if name != "onnxruntime":
            raise ValueError(f"there is no engine {name!r}; use onnxruntime[:cpu|cuda|tensorrt]")
        return OnnxRuntime(*options)  # type: ignore[arg-type]
    members = ("name", "takes_device_arrays", "objection", "compile")
    if lacking := [member for member in members if not hasattr(engine, member)]:
        raise TypeError(f"{engine!r} is not an engine: it lacks {', '.join(lacking)}")
    return engine
