"""Source for an op, or for the missing parts of a port. What needs thought raises until written."""

import re
from collections.abc import Sequence
from functools import cache
from itertools import takewhile
from pathlib import Path

import jinja2

from minigraph import extend
from minigraph.ir.pir import PirOp
from minigraph.ir.rules import RULES
from minigraph.migration.catalogue import PaddleOp
from minigraph.migration.drafts import forms, linking, parameters, source
from minigraph.migration.drafts.source import Code, Parameter, identifier
from minigraph.migration.inventory import Part, Port


def for_a_new_op(op: PaddleOp, folder: Path = Path()) -> dict[str, str]:
    """Source by file name: a module that defines it as Paddle does, and a table of cases."""
    stem = identifier(op.name.removeprefix("pd_op.").rstrip("_"))
    # An op that works in place is read as the one that does not.
    schemas = {
        name: schema
        for name, schema in op.pir.items()
        if name not in PirOp.registry and not (name.endswith("_") and name[:-1] in op.pir)
    }
    if not (op.legacy or schemas):
        raise ValueError(f"the catalogue has no signature for {op.name}, so it cannot be drafted")
    legacy, regular = op.legacy and forms.legacy_form(op.name, op.legacy), None
    if op.legacy and len(schemas) == 1:
        regular = forms.regular_form(op.name, op.legacy, *next(iter(schemas.items())))
    pirs = [regular] if regular else [forms.pir_form(*each) for each in schemas.items()]
    api = identifier(pirs[0].name.removeprefix("pd_op.").rstrip("_")) if pirs else None
    if legacy and not regular:
        forms.relate(legacy, next(iter(schemas.values()), None))

    fields = {"op": op, "api": api, "regular": regular, "legacy": legacy, "pirs": pirs}
    files = {f"port_{stem}.py": _module("op", **fields)}
    if legacy and legacy.results:
        table = _table(
            op.name, _module_name(folder, stem), api, legacy.parameters, list(legacy.results)
        )
        files[f"test_{stem}_op.py"] = table
    return files


def for_a_port(port: Port, needs_test: bool, folder: Path = Path()) -> dict[str, str]:
    """Source by file name: one module for the port and one for its test, as far as needed."""
    op, stem = port.legacy, identifier(port.legacy.name)
    linked = linking.counterpart(op) if Part.PIR_DEFINITION in port.lacks else None
    api = linked and identifier(linked.form.name.removeprefix("pd_op.").rstrip("_"))
    files = {}
    if port.lacks:
        files[f"port_{stem}.py"] = _module("port", port=port, op=op, linked=linked, api=api)
    if needs_test:
        home = _module_name(folder, stem) if port.lacks else op.lower.__module__
        own = parameters.of_definition(op)
        # An op that does not declare its dtypes may still refuse some.
        dtypes = ("float32", "float64") if op.dtypes == extend.ALL_DTYPES else ()
        files[f"test_{stem}_op.py"] = _table(op.name, home, api, own, op.outputs, dtypes)
    return files


def _module_name(folder: Path, stem: str) -> str:
    """As pytest lets a test beside it import it: through the packages that hold it."""
    around = [folder.resolve(), *folder.resolve().parents]
    packages = takewhile(lambda each: (each / "__init__.py").is_file(), around)
    return ".".join(reversed([f"port_{stem}", *(package.name for package in packages)]))


def _table(
    op: str,
    home: str,
    api: str | None,
    own: Sequence[Parameter],
    outputs: Sequence[str],
    dtypes: Sequence[str] = (),
) -> str:
    """A case with the defaults, and one for each flag. Other values need thought."""

    def example(parameter: Parameter) -> object:
        if parameter.is_attribute:
            return not parameter.default if parameter.annotation == "bool" else Code("...")
        return Code("[(3, 4), (3, 4)]") if parameter.annotation == "Tensors" else (3, 4)

    first = {p.name: example(p) for p in own if p.is_required}
    base = source.call("Case", **first)
    rows = [source.call(f"{base}.on", *dtypes) if dtypes else base]
    for parameter in (p for p in own if not p.is_required):
        is_flag = parameter.annotation == "bool"
        value = example(parameter) if is_flag else Code("...")
        row = source.call("Case", **first, **{parameter.name: value})
        rows.append(row if is_flag else Code(f"# {row}"))
    required_first = sorted(own, key=lambda p: not p.is_required)
    return _module(
        "test", op=op, home=home, api=api, own=required_first, outputs=outputs, rows=rows
    )


def _module(template: str, **fields: object) -> str:
    """It imports what it turns out to use."""
    page = _templates().get_template(f"{template}.py.jinja")
    uses = set(re.findall(r"(?<![.\w\"])\w+", page.render(fields, uses=(), annotations=())))
    annotations = [name for name in extend.__all__ if name in uses and name[0].isupper()]
    return page.render(fields, uses=uses, annotations=annotations)


@cache
def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__name__),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    environment.globals |= {"source": source, "Part": Part, "RULES": RULES}
    environment.filters |= {"literal": source.literal, "identifier": identifier}
    return environment
