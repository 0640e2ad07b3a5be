"""The documented differences, which rows.toml holds for the comparison and the docs alike."""

import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

TABLES = ("releases", "wrong", "deliberate")


@dataclass(frozen=True)
class Row:
    """rows.toml explains the fields."""

    table: str
    topic: str
    example: str
    paddle2: str
    paddle3: str
    minigraph: str
    also: Sequence[str] = ()

    @property
    def follows_paddle3(self) -> bool:
        return self.table == "releases"

    def covers(self, name: str) -> bool:
        return name == self.example or any(re.fullmatch(pattern, name) for pattern in self.also)


def _load() -> list[Row]:
    tables = tomllib.loads(Path(__file__).with_suffix(".toml").read_text())
    rows = []
    for table, entries in tables.items():
        if table not in TABLES:
            raise ValueError(f"rows.toml has the table {table!r}, which is not one of {TABLES}")
        for entry in entries:
            followed = {"minigraph": entry["paddle3"]} if table == "releases" else {}
            rows.append(Row(table, **entry, **followed))
    return rows


ROWS = _load()
