"""Stands for any name that minigraph lacks, so that only a test which uses it is skipped."""

import inspect
import re
import unittest
from collections.abc import Callable, Iterator
from types import ModuleType

from minigraph.testing.as_paddle.visit import EAGER, LACKS, current_visit, mode, reach_in_a_test

_FEATURES = {
    "distributed": r"^paddle\.distributed",
    "LoD": r"(?i)lod|sequence|DenseTensor",
    "SelectedRows": r"(?i)selected_?rows",
    "double gradients": r"gradient_checker\.(double|triple)",
    EAGER: r"dygraph|eager|_legacy_C_ops|^paddle\.(to_tensor|Tensor|grad|no_grad|nn\.Layer)\b",
}


def feature_named(name: str) -> str:
    """The family that a name of Paddle's belongs to, or else the name."""
    for feature, pattern in _FEATURES.items():
        if re.search(pattern, name):
            return feature
    return EAGER if mode.get() == "eager" else name


class Missing(ModuleType):
    """A module, function, class or constant. A test may hold one, and is skipped once it uses it.

    While a file is imported, it is inert: false, empty, and its own result.
    """

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.__path__ = []

    def _use(self) -> None:
        reach_in_a_test(feature_named(self.__name__))

    def looked_up(self) -> "Missing":
        """`hasattr` finds it, so that is as good as a use. An op test may need it on one route."""
        if (visit := current_visit.get(None)) and not visit.is_op_test:
            visit.lacks.append(feature_named(self.__name__))
        return self

    def __getattr__(self, name: str) -> "Missing":
        if name.startswith(("__", "pytest", "_pytest")):
            raise AttributeError(name)
        return Missing(f"{self.__name__}.{name}").looked_up()

    def __call__(self, *args: object, **kwargs: object) -> object:
        self._use()
        if len(args) == 1 and (inspect.isfunction(args[0]) or inspect.isclass(args[0])):
            return self._decorated(args[0])
        return self

    def _decorated(self, target: Callable[..., object]) -> object:
        if inspect.isclass(target):
            return unittest.skip(LACKS + feature_named(self.__name__))(target)

        def in_its_place(*args: object, **kwargs: object) -> object:
            return self(*args, **kwargs)

        in_its_place.__name__ = target.__name__
        return in_its_place

    def __mro_entries__(self, bases: tuple[object, ...]) -> tuple[type, ...]:
        def construct(instance: object, *args: object, **kwargs: object) -> None:
            self._use()

        members = {"__init__": construct, "__getattr__": lambda _, name: getattr(self, name)}
        if "Test" in self.__name__ or "test" in self.__name__.rpartition(".")[2]:
            return (type(self.__name__, (unittest.TestCase,), {"setUp": construct}),)
        return (type(self.__name__, (), members),)

    def _itself(self, *args: object) -> "Missing":
        self._use()
        return self

    def _false(self, *args: object) -> bool:
        self._use()
        return False

    def __iter__(self) -> Iterator[object]:
        self._use()
        return iter(())

    def __int__(self) -> int:
        self._use()
        return 0

    def __repr__(self) -> str:
        """An error that quotes it comes from a call that it was passed to."""
        if visit := current_visit.get(None):
            visit.lacks.append(feature_named(self.__name__))
        return f"<{self.__name__}, which minigraph lacks>"

    __hash__ = ModuleType.__hash__
    __enter__ = __getitem__ = __setitem__ = __array__ = __neg__ = _itself
    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __truediv__ = _itself
    __or__ = __ror__ = _itself
    __bool__ = __exit__ = __contains__ = __instancecheck__ = __subclasscheck__ = _false
    __eq__ = __ne__ = __lt__ = __le__ = __gt__ = __ge__ = _false
