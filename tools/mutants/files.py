"""Bugs that make a reader and its writer wrong alike, so that only Paddle's own files show them."""

import importlib
import inspect
import re
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial
from itertools import pairwise
from pathlib import Path
from types import FunctionType
from typing import NamedTuple
from unittest.mock import patch

from minigraph.core import dtypes
from minigraph.core.dtypes import DType
from minigraph.formats import json_names, json_reader, pdmodel_reader, schema, weights
from minigraph.formats.attributes import stored_type
from minigraph.formats.listing import PIR_RELEASES
from minigraph.ir.common.definition import Definition
from minigraph.ir.common.signature import REQUIRED
from minigraph.ir.legacy import LegacyOp
from minigraph.ir.pir import PirOp
from tools.mutants.suite import ROOT
from tools.mutants.survey import Unfit
from tools.mutants.verdict import Verdict
from tools.recordings.archive import groups
from tools.recordings.covering import listing_of
from tools.recordings.defaults import defaults_of

FILES = "(files)"
"""In place of an op's name."""

_NEVER = max(PIR_RELEASES) + 1
_ORDERS: dict[str, Callable[[str], object]] = {
    "without regard to case": str.lower,
    "by the numbers in their names": lambda name: re.sub(r"\d+", lambda n: n[0].zfill(9), name),
    "by the length of their names": lambda name: (len(name), name),
}


class FileBug(NamedTuple):
    kind: str
    name: str
    planted: Callable[[], AbstractContextManager[object]]
    groups: tuple[str, ...] = ()
    """Those of the recordings that it could affect, unless any could be."""
    op: str = FILES


class Test(NamedTuple):
    name: str
    run: Callable[[], object]
    group: str | None = None


def file_bugs() -> list[FileBug]:
    """An op has none until it has a recording."""
    bugs = [*_of_dtypes(), *_of_the_schema()]
    for how, key in _ORDERS.items():
        bugs.append(FileBug("file: weights", f"weights are sorted {how}", partial(_sorting, key)))
    for definition, having in _recorded().items():
        own = [*_of_widths(definition), *_of_defaults(definition)]
        bugs += [bug._replace(groups=tuple(having)) for bug in own]
    return bugs


def load_tests() -> list[Test]:
    """Those of the recordings; and that of the catalogue, which has what no file can show."""
    with patch.object(sys, "path", [str(ROOT / "tests"), str(ROOT / "tests/models"), *sys.path]):
        recordings, catalogue = map(importlib.import_module, ["test_recordings", "test_catalogue"])
    each = recordings.test_we_read_and_write_as_paddle_does
    whole = [
        recordings.test_we_read_the_types_of_attribute_that_none_of_our_ops_has,
        catalogue.test_each_definition_is_paddle_s_but_for_what_is_stated,
    ]

    def node(function: FunctionType) -> str:
        return f"{Path(inspect.getfile(function)).relative_to(ROOT)}::{function.__name__}"

    tests = [Test(f"{node(each)}[{g}]", partial(each, g), g) for g in recordings.GROUPS]
    tests += [Test(node(function), function) for function in whole]
    if failed := hunt(FileBug("", "nothing", nullcontext), tests).caught_by:
        raise Unfit(f"{failed} fails with nothing planted")
    return tests


def hunt(bug: FileBug, tests: Sequence[Test]) -> Verdict:
    """Without pytest, which would take longer to start than these take to run."""
    chosen = [test for test in tests if not bug.groups or test.group in (*bug.groups, None)]
    with bug.planted():
        for count, test in enumerate(chosen, 1):
            try:
                test.run()
            except Exception:
                return Verdict(test.name, tests_run=count)
    return Verdict(tests_run=len(chosen))


def _recorded() -> dict[Definition, dict[str, None]]:
    found: dict[Definition, dict[str, None]] = defaultdict(dict)
    registry = LegacyOp.registry | PirOp.registry
    for group, recordings in groups().items():
        for type in {type for each in recordings for type in listing_of(each.graph).op_counts}:
            if definition := registry.get(type) or registry.get(type.removesuffix("_")):
                found[definition][group] = None
    return dict(sorted(found.items(), key=lambda item: item[0].name))


def _of_dtypes() -> Iterator[FileBug]:
    for dtype in dtypes.ALL:
        yield FileBug("file: tag", f"{dtype} has another tag in a .json", partial(_retagged, dtype))
        yield FileBug("file: tag", f"{dtype} has another code", partial(_recoded, dtype))


@contextmanager
def _retagged(dtype: DType) -> Iterator[None]:
    tags = json_names.ELEMENT_TAGS
    with (
        patch.dict(tags, {dtype: f"0.t_{dtype.name}_"}),
        patch.object(json_reader, "_DTYPES", {tag: each for each, tag in tags.items()}),
    ):
        yield


@contextmanager
def _recoded(dtype: DType) -> Iterator[None]:
    with patch.dict(vars(dtype), code=dtype.code + 32):
        by_code = {each.code: each for each in dtypes.ALL}
        with (
            patch.object(dtypes, "_BY_CODE", by_code),
            patch.object(pdmodel_reader, "_DTYPES", by_code),
            patch.object(weights, "_DTYPES", by_code),
        ):
            yield


def _of_the_schema() -> Iterator[FileBug]:
    for message, fields in schema._MESSAGES.items():
        for number, name in re.findall(r"(\d+) (\w+)", fields):
            moved = re.sub(rf"\b{number} {name}\b", f"{int(number) + 32} {name}", fields)
            name = f"{message}.{name} is another field"
            yield FileBug("file: field", name, partial(_with_messages, {message: moved}))
    types = schema.ATTRIBUTE_FIELDS
    for n, (first, second) in enumerate(pairwise(types)):
        swapped = (*types[:n], second, first, *types[n + 2 :])
        name = f"the attribute types {first} and {second} are swapped"
        yield FileBug("file: tag", name, partial(patch.object, schema, "ATTRIBUTE_FIELDS", swapped))


@contextmanager
def _with_messages(changed: Mapping[str, str]) -> Iterator[None]:
    with patch.dict(schema._MESSAGES, changed):
        classes = schema._classes()
    with (
        patch.object(schema, "ProgramDesc", classes["Program"]),
        patch.object(weights, "TensorDesc", classes["TensorType"]),
    ):
        yield


def _sorting(key: Callable[[str], object]) -> AbstractContextManager[object]:
    """The module's own `sorted` hides the built-in one."""
    by_name = partial(sorted, key=lambda item: key(item[0]))
    return patch.object(weights, "sorted", by_name, create=True)


def _of_widths(definition: Definition) -> Iterator[FileBug]:
    """Wrong in the version on either side of the one that widened it, or else at either end."""
    storage = definition.storage
    versions = list(PIR_RELEASES) if isinstance(definition, PirOp) else [0]
    for name in (name for name in definition.signature.attributes if name not in storage.ignored):
        since = max(min(storage.wide.get(name, _NEVER), versions[-1] + 1), versions[0])
        for wrong, version in ((since - 1, since - 1), (since + 1, since)):
            planted = partial(patch.dict, storage.wide, {name: wrong})
            if version in versions:
                with planted():
                    changed = stored_type(definition, name, version)
                if changed != stored_type(definition, name, version):
                    where = f"version {version}" if version else "a .pdmodel"
                    what = f"{definition.name}: {name} is {changed} in {where}"
                    yield FileBug("file: width", what, planted)


def _of_defaults(definition: Definition) -> Iterator[FileBug]:
    """Of the attributes that have one in Paddle too."""
    parameters = definition.signature.parameters
    for name in definition.signature.attributes:
        parameter = parameters[name]
        if parameter.default is not REQUIRED and name in defaults_of(definition.name):
            wrong = parameter._replace(default=_another(parameter.default))
            planted = partial(patch.dict, parameters, {name: wrong})
            yield FileBug(
                "file: default", f"{definition.name}: {name} has another default", planted
            )


def _another(value: object) -> object:
    match value:
        case bool():
            return not value
        case int() | float():
            return value + 1 if value + 1 != value else value / 2
        case str():
            return "NHWC" if value != "NHWC" else "NCHW"
        case tuple():
            return (*value[:-1], _another(value[-1])) if value else (1,)
    return dtypes.int32 if value is not dtypes.int32 else dtypes.int64
