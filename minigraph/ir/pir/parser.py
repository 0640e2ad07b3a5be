"""Reading PIR from the printer's text."""

import json
import re
from collections import deque
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar, get_args

from minigraph.core import dtypes
from minigraph.core.array_types import array_dtype
from minigraph.core.errors import Location, blame
from minigraph.core.types import TensorType
from minigraph.ir.common import kinds
from minigraph.ir.common.origin import Origin, Role
from minigraph.ir.pir import builtin
from minigraph.ir.pir.builder import Builder
from minigraph.ir.pir.definition import PirOp
from minigraph.ir.pir.graph import Block, Operation, Value, as_value
from minigraph.ir.pir.printer import type_text
from minigraph.ir.pir.program import Program

T = TypeVar("T")

_TOKEN = re.compile(
    r"""  "(?:[^"\\]|\\.)*"                    # a string
        | vec<(?:tensor<[^<>]*>,?)*> | tensor<[^<>]*>
        | \([-+.\w]+j\)                        # a complex number
        | [-+%.\w]+                            # a name, a value or a number
        | \S""",
    re.VERBOSE,
)
_DEEPEST = 32
_ROLES: tuple[Role, ...] = get_args(Role)
_NEEDS_LABEL = "a region begins with a line such as ^body(%0: tensor<f32>)"
_WORDS = {"true": True, "false": False, "null": None} | {t.name: t for t in dtypes.ALL}


def parse(text: str) -> Program:
    """The program that prints as `text`. Result types are optional, and checked if given."""
    parser = _Parser()
    for number, line in enumerate(text.split("\n"), start=1):
        if line.strip() and not line.lstrip().startswith("//"):
            location = Location("<PIR text>", number)
            try:
                parser.read_line(line.strip(), location)
            except (TypeError, ValueError) as error:
                blame(error, f"cannot parse `{line.strip()}`", location)
                raise
    if parser.unfinished:
        raise ValueError(
            f"the regions of the op at {parser.unfinished[-1].location} are not closed"
        )
    parser.program.verify()
    return parser.program


class _Unfinished(NamedTuple):
    line: str
    location: Location
    regions: dict[str, Block]


class _Parser:
    def __init__(self) -> None:
        self.program = Program()
        self.values: dict[str, Value] = {}
        self.tokens: deque[str] = deque()
        self.unfinished: list[_Unfinished] = []

    def read_line(self, line: str, location: Location) -> None:
        if line.endswith("{"):
            limit = f"regions may be nested only {_DEEPEST} deep"
            self._require(len(self.unfinished) < _DEEPEST, limit)
            self._require(len(self.unfinished) == len(self.program.open_blocks), _NEEDS_LABEL)
            self.unfinished.append(_Unfinished(line[:-1], location, {}))
        elif line == "}" or line.startswith("^"):
            self._require(self.unfinished, "no op's regions are open")
            del self.program.open_blocks[len(self.unfinished) - 1 :]
            if line == "}":
                self._read_operation(*self.unfinished.pop())
            else:
                self._open_region(line)
        else:
            self._require(len(self.unfinished) == len(self.program.open_blocks), _NEEDS_LABEL)
            self._read_operation(line, location, {})

    def _open_region(self, line: str) -> None:
        def argument() -> tuple[str, TensorType]:
            label = self._next()
            self._expect(":")
            return label, _tensor_type(self._next())

        self.tokens = deque(_TOKEN.findall(line[1:]))
        name = self._next()
        self._expect("(")
        arguments = self._list(argument, ")")
        block = Block(self.program, self.program.current_block(), [type for _, type in arguments])
        self._name([label for label, _ in arguments], block.arguments)
        self.unfinished[-1].regions[name] = block
        self.program.open_blocks.append(block)

    @staticmethod
    def _require(condition: object, message: str) -> None:
        if not condition:
            raise ValueError(message)

    def _read_operation(self, line: str, location: Location, regions: dict[str, Block]) -> None:
        self.tokens = deque(_TOKEN.findall(line))
        if self.tokens[0] == "random_seed" and len(self.tokens) == 3:
            self.program.random_seed = kinds.integer(self._pair()[1])
            return
        labels = self._list(self._next, "=") if self.tokens[0].startswith("%") else []
        definition = PirOp.named(self._next())
        self._expect("(")
        operands = self._list(self._literal, ")")
        attributes = dict(self._list(self._pair, "}")) if self._accept("{") else {}
        types: list[str] = []
        while self._accept("," if types else ":"):
            types.append(self._next())
        notes = dict(self._list(self._pair, "]")) if self._accept("[") else {}
        if self.tokens:
            raise ValueError(f"unexpected {self.tokens[0]!r}")

        role, stream = notes.pop("role", "forward"), notes.pop("stream", None)
        if role not in _ROLES:
            raise ValueError(f"a role is one of {_ROLES}, not {role!r}")
        origin = Origin(location, role, None if stream is None else kinds.integer(stream))
        values = [operand for operand in operands if operand is None or isinstance(operand, Value)]
        if len(values) != len(operands):
            raise ValueError("an operand is a value such as %0, or null")
        self._require(definition is not builtin.block_arguments, "it is not an op")
        build = Builder(self.program.current_block(), origin)
        op = build.verbatim(definition, values, attributes | regions)
        self._define(op, labels, types)
        self._annotate(op, notes)

    def _define(self, op: Operation, labels: list[str], types: list[str]) -> None:
        if len(labels) != len(op.values):
            raise ValueError(f"the op has {len(op.values)} result(s), not {len(labels)}")
        inferred = [type_text(value.symbol) for value in op.values]
        if types and types != inferred:
            raise TypeError(f"the operands give {', '.join(inferred)}, not {', '.join(types)}")
        self._name(labels, op.values)

    def _name(self, labels: list[str], values: Sequence[Value]) -> None:
        for label, value in zip(labels, values, strict=True):
            if label in self.values:
                raise ValueError(f"{label} is defined twice")
            self.values[label] = self.program.aliases[label] = value

    def _annotate(self, op: Operation, notes: dict[str, object]) -> None:
        for note, entries in notes.items():
            if note not in ("rewrites", "stop_gradient"):
                raise ValueError(f"there is no note {note!r}")
            if not isinstance(entries, list) or len(entries) != len(op.values):
                raise ValueError(f"{note} must be a list with an entry for each result")
            for value, entry in zip(op.values, entries, strict=True):
                if note == "stop_gradient":
                    value.stops = None if entry is None else kinds.boolean(entry)
                elif entry is not None:
                    value.become_version_of(as_value(kinds.tensor(entry)))

    def _literal(self) -> object:
        token = self._next()
        if token == "[":
            return self._list(self._literal, "]")
        if token.startswith("%"):
            if token not in self.values:
                raise ValueError(f"{token} is used before it is defined")
            self.program.open_blocks.require_visible(self.values[token])
            return self.values[token]
        if token.startswith('"'):
            return json.loads(token)
        if token in _WORDS:
            return _WORDS[token]
        for number in (int, float, complex):
            try:
                return number(token)
            except ValueError:
                continue
        raise ValueError(f"unexpected {token!r}")

    def _pair(self) -> tuple[str, object]:
        name = self._next()
        self._expect("=")
        return name, self._literal()

    def _list(self, item: Callable[[], T], closer: str) -> list[T]:
        items: list[T] = []
        while not self._accept(closer):
            if items:
                self._expect(",")
            items.append(item())
        return items

    def _next(self) -> str:
        if not self.tokens:
            raise ValueError("the line ends too soon")
        return self.tokens.popleft()

    def _accept(self, token: str) -> bool:
        return bool(self.tokens and self.tokens[0] == token and self.tokens.popleft())

    def _expect(self, token: str) -> None:
        if (found := self._next()) != token:
            raise ValueError(f"expected {token!r}, but found {found!r}")


def _tensor_type(text: str) -> TensorType:
    by_name = {dtype.short_name: dtype for dtype in dtypes.ALL}
    match = re.fullmatch(r"tensor<((?:(?:-1|\d+)x)*)(\w+)((?:\[0?])*)>", text)
    if not match or match[2] not in by_name:
        raise ValueError(f"expected a type such as tensor<2x3xf32>, but found {text!r}")
    dtype = by_name[match[2]]
    for inside in re.findall(r"\[(0?)]", match[3]):
        dtype = array_dtype(dtype, inside == "0")
    return TensorType(dtype, tuple(map(int, match[1].split("x")[:-1])))
