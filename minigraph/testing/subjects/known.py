"""The differences that a user expects of their own build, from a TOML file."""

import json
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Literal

from minigraph.core.files import BadFile, read_bytes
from minigraph.migration.records import Kind, Route, SubjectResult


@dataclass(frozen=True, kw_only=True)
class Known:
    """It expects `outcome` of each check that has all the other fields that it gives."""

    test: str | None = None
    op: str | None = None
    subject: str | None = None
    route: Route | None = None
    dtype: str | None = None
    kind: Kind | None = None
    outcome: Literal["differs", "refuses", "crashes", "hangs"]
    reason: str

    def selects(self, result: SubjectResult) -> bool:
        """`test` may name a file, a class or one test."""
        if self.test and not f"{result.case}::".startswith(f"{self.test}::"):
            return False
        names = ("op", "subject", "route", "dtype", "kind")
        return all(getattr(self, name) in (None, getattr(result, name)) for name in names)

    def __str__(self) -> str:
        given = {name: value for name, value in vars(self).items() if value is not None}
        return "\n".join(
            ["[[known]]", *(f"{k} = {json.dumps(v, ensure_ascii=False)}" for k, v in given.items())]
        )


def read_known(path: Path) -> list[Known]:
    import msgspec  # only readers need it, and a GPU machine may have only what pytest needs

    try:
        document = tomllib.loads(read_bytes(path).decode("utf-8-sig"))
        entries = msgspec.convert(document, dict[Literal["known"], list[Known]]).get("known", [])
    except (UnicodeDecodeError, tomllib.TOMLDecodeError, msgspec.ValidationError) as error:
        raise BadFile(path, f"it is not a list of known differences: {error}") from None
    for number, (entry, given) in enumerate(
        zip(entries, document.get("known", ()), strict=True), 1
    ):
        for name in given.keys() - {field.name for field in fields(Known)}:
            raise BadFile(path, f"entry {number} has an unknown field {name!r}")
        if not (entry.test or entry.op) or not entry.reason.strip():
            raise BadFile(path, f"entry {number} needs a `test` or an `op`, and a `reason`")
    return entries


def apply(entries: Sequence[Known], result: SubjectResult) -> None:
    """Marks what the histories leave unexplained. A check that agrees then fails, as outdated."""
    if result.known:
        return
    for entry in (entry for entry in entries if entry.selects(result)):
        is_expected = result.outcome == entry.outcome
        if is_expected or (result.outcome == "agrees" and not result.is_from_file):
            result.known = entry.reason
            return


def suggested(result: SubjectResult) -> Known:
    assert result.outcome != "agrees"
    return Known(
        test=result.case,
        subject=result.subject,
        route=result.route,
        kind=result.kind,
        outcome=result.outcome,
        reason="...",
    )
