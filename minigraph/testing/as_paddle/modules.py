"""Making `paddle`, `op_test` and their helpers mean minigraph."""

import importlib
import inspect
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, wraps
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from itertools import filterfalse
from types import ModuleType

import minigraph
from minigraph.ir.common.transaction import is_api
from minigraph.testing.as_paddle.missing import Missing
from minigraph.testing.as_paddle.visit import EAGER, mode, reach, reach_in_a_test

_HERE = ".testing.as_paddle"
_FRAMEWORK = f"{_HERE}.framework {_HERE}.flags {_HERE}.build"

_SOURCES = {
    r"(paddle\.base\.tests\.unittests\.)?(eager_)?op_test": (
        f"{_HERE}.op_test {_HERE}.op_test_tools"
    ),
    r"op|testsuite": f"{_HERE}.operator",
    r"paddle": f"{_FRAMEWORK} .",
    r"paddle\.(_C_ops|_pir_ops|base\.libpaddle\.pir\.ops)": f"{_HERE}.c_ops ._C_ops",
    r"paddle(\.base|\.framework|\.base\.framework)?\.(core|libpaddle)": (
        f"{_HERE}.build {_HERE}.flags .base.core"
    ),
    r"paddle\.(base|framework)(\.(framework|executor|backward|compiler|data_feeder|dtype|"
    r"layer_helper|param_attr|wrapped_decorator|dygraph(\.base)?))?|paddle\.device(\.cuda)?": (
        f"{_FRAMEWORK} .framework .base .static {_HERE}.layer_helper"
    ),
    r"paddle\.(base\.libpaddle\.)?pir(\.core)?": f"{_HERE}.pir_names .pir",
    r"paddle\.autograd\.ir_backward": f"{_HERE}.pir_names",
    r"paddle\.(base|utils)\.unique_name": ".utils.unique_name",
    r"paddle\.tensor(\.(array|creation|linalg|logic|manipulation|math|ops|random|search|stat))?": (
        ".tensor .tensor.random ."
    ),
    r"paddle\.nn\.functional\.(activation|common|conv|input|loss|norm|pooling|vision)": (
        ".nn.functional"
    ),
    r"paddle\.static": f"{_HERE}.framework .static",
    r"paddle\.pir_utils": f"{_HERE}.framework",
}
"""For each of Paddle's modules, ours that supply its names. Any other has the same path here."""

_ROOTS = ("paddle", "op_test", "eager_op_test", "op", "testsuite", "gradient_checker")


@cache
def _sources(name: str) -> Sequence[ModuleType]:
    name = name.replace("paddle.fluid", "paddle.base")  # as it was called until 2.5
    for pattern, paths in _SOURCES.items():
        if re.fullmatch(pattern, name):
            return [importlib.import_module(path, "minigraph") for path in paths.split()]
    parent, _, last = name.rpartition(".")
    found = _lookup(parent, last) if parent else None
    return [found] if isinstance(found, ModuleType) else []


def _lookup(module: str, name: str) -> object:
    """What minigraph has under this name, or None."""
    for source in _sources(module):
        if name in getattr(source, "__all__", [name]) and hasattr(source, name):
            return getattr(source, name)
    return None


class Facade(ModuleType):
    """One of Paddle's modules, with those of its names that minigraph has."""

    def __getattr__(self, name: str) -> object:
        path = f"{self.__name__}.{name}"
        if _sources(path):
            return importlib.import_module(path)
        found = _lookup(self.__name__, name)
        if found is None and name.startswith(("__", "pytest", "_pytest")):
            raise AttributeError(name)
        if found is None:
            return Missing(path).looked_up()
        if inspect.isfunction(found) and is_api(found):
            found = static_only(found, path)
        setattr(self, name, found)
        return found


def static_only(function: Callable[..., object], path: str) -> Callable[..., object]:
    parameters = inspect.signature(function).parameters
    takes_any = any(each.kind is each.VAR_KEYWORD for each in parameters.values())

    @wraps(function)
    def call(*args: object, **kwargs: object) -> object:
        if mode.get() == "eager":
            reach_in_a_test(EAGER)
            return Missing(EAGER)
        for keyword in () if takes_any else kwargs.keys() - parameters.keys():
            reach(f"{path}({keyword}=)")
        return function(*args, **kwargs)

    return call


class Finder(MetaPathFinder, Loader):
    def __init__(self) -> None:
        self.absent: set[str] = set()
        """Other modules that a test file imports, and that are not installed."""

    def owns(self, name: str) -> bool:
        parts = name.split(".")
        prefixes = (".".join(parts[: n + 1]) for n in range(len(parts)))
        return parts[0] in _ROOTS or not self.absent.isdisjoint(prefixes)

    def forget_absent(self) -> None:
        owned = list(filter(self.owns, sys.modules))
        self.absent.clear()
        for name in filterfalse(self.owns, owned):
            del sys.modules[name]

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        return ModuleSpec(name, self, is_package=True) if self.owns(name) else None

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return (Facade if _sources(spec.name) else Missing)(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        """There is nothing to run: its names are looked up as they are asked for."""
        if module.__name__ == "paddle":
            module.__file__ = minigraph.__file__


@contextmanager
def paddle_meaning_minigraph() -> Iterator[Finder]:
    """Even where Paddle is installed, or has been imported."""
    finder = Finder()
    hidden = {name: sys.modules.pop(name) for name in list(sys.modules) if finder.owns(name)}
    sys.meta_path.insert(0, finder)
    try:
        yield finder
    finally:
        sys.meta_path.remove(finder)
        for name in list(filter(finder.owns, sys.modules)):
            del sys.modules[name]
        sys.modules.update(hidden)
