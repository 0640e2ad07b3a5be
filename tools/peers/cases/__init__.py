"""Every case, by family."""

import re

from tools.peers.case import Case
from tools.peers.cases import (
    arithmetic,
    creation,
    dtypes,
    layout,
    mistakes,
    programs,
    randomness,
    reductions,
    training,
)

FAMILIES: dict[str, list[Case]] = {
    module.__name__.rpartition(".")[2]: list(module.cases())
    for module in (
        *(arithmetic, dtypes, reductions, layout, creation),
        *(randomness, programs, mistakes, training),
    )
}
CASES = [case for cases in FAMILIES.values() for case in cases]


def select(pattern: str) -> list[Case]:
    return [case for case in CASES if re.search(pattern, case.name)]
