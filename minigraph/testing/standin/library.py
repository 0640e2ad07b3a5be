"""The stand-in for the `cupy` module. Whatever it offers, a test looks for in real CuPy."""

import inspect
from contextlib import nullcontext
from functools import wraps
from types import ModuleType
from typing import NoReturn

import numpy as np

from minigraph.testing.standin import graphs
from minigraph.testing.standin.array import DeviceArray, elementwise, not_offered
from minigraph.testing.standin.functions import FUNCTIONS, METHODS, Function, as_strided, into
from minigraph.testing.standin.pointers import MemoryPointer
from minigraph.testing.standin.raw import RawModule
from minigraph.tracing import Backend

UFUNCS = {
    name: ufunc.nin
    for name, ufunc in vars(np).items()
    if isinstance(ufunc, np.ufunc) and ufunc.nout == 1 and ufunc.signature is None
    if name not in ("isnat", "spacing")
}
"""The elementwise functions, and how many operands each takes."""

_NUMPYS_OWN = """
    bool_ uint8 uint16 uint32 uint64 int8 int16 int32 int64 float16 float32 float64 complex64
    complex128 dtype finfo iinfo e inf nan newaxis pi
"""


class _Ufunc:
    def __init__(self, name: str) -> None:
        self.name, self.nin = name, UFUNCS[name]

    def __call__(
        self, *operands: object, out: DeviceArray | None = None, **others: object
    ) -> DeviceArray:
        if len(operands) != self.nin:
            why = f"which takes {self.nin} operand(s)"
            raise TypeError(not_offered(f"{self.name} of {len(operands)}, {why}"))
        for name in others:
            raise TypeError(not_offered(f"{self.name}({name}=...)"))
        return into(out, elementwise(getattr(np, self.name).__name__, *operands))

    def __getattr__(self, name: str) -> NoReturn:
        raise AttributeError(not_offered(f"{name!r} on a ufunc"))


def _explaining(name: str, function: Function) -> Function:
    """Python's own error for a wrong call would not say that CuPy may well take it."""

    @wraps(function)
    def call(*args: object, **kwargs: object) -> object:
        try:
            return function(*args, **kwargs)
        except TypeError:
            try:
                inspect.signature(function).bind(*args, **kwargs)
            except TypeError as error:
                raise TypeError(not_offered(f"such call of {name} ({error})")) from None
            raise

    return call


class _Device(nullcontext[None]):
    def __init__(self, device: int) -> None:
        if device != 0:
            raise RuntimeError(f"the stand-in is device 0, and there is no device {device}")
        super().__init__()

    def synchronize(self) -> None:
        graphs.wait()


class _Module(ModuleType):
    def __init__(self, name: str, /, **members: object) -> None:
        super().__init__(name)
        vars(self).update(members)

    def __getattr__(self, name: str) -> NoReturn:
        raise AttributeError(not_offered(f"{name!r} in {self.__name__}"))


# Here, since the functions are built on the array.
for _name, _method in (vars(DeviceArray) | METHODS).items():
    if _name in METHODS or (inspect.isfunction(_method) and not _name.startswith("_")):
        setattr(DeviceArray, _name, _explaining(_name, _method))

xp: Backend = _Module(
    "xp",
    **{name: getattr(np, name) for name in _NUMPYS_OWN.split()},
    **{name: _explaining(name, function) for name, function in FUNCTIONS.items()},
    **{name: _Ufunc(name) for name in UFUNCS},
    ndarray=DeviceArray,
    RawModule=RawModule,
    lib=_Module("xp.lib", stride_tricks=_Module("xp.lib.stride_tricks", as_strided=as_strided)),
    cuda=_Module(
        "xp.cuda",
        Device=_Device,
        Event=graphs.Event,
        MemoryPointer=MemoryPointer,
        MemoryPool=graphs.MemoryPool,
        Stream=graphs.Stream,
        get_elapsed_time=graphs.get_elapsed_time,
        using_allocator=graphs.using_allocator,
    ),
)
