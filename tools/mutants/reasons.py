"""Why no test can catch a mutant. Each family has a file in equivalent/, with a table by op."""

import re
import tomllib
from pathlib import Path
from typing import NamedTuple


class Reason(NamedTuple):
    op: str
    mutants: str
    """A name, in which `*` stands for any text."""
    why: str

    def covers(self, op: str, name: str) -> bool:
        pattern = ".*".join(map(re.escape, self.mutants.split("*")))
        return op == self.op and bool(re.fullmatch(pattern, name))


def stated_reasons() -> list[Reason]:
    return [
        Reason(op, mutants, why)
        for family in sorted(Path(__file__).with_name("equivalent").glob("*.toml"))
        for op, table in tomllib.loads(family.read_text("utf-8")).items()
        for mutants, why in table.items()
        if why
    ]
