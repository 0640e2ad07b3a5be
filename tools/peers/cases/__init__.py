"""Every case, by family."""

import importlib
import pkgutil
import re

from tools.peers.case import Case

FAMILIES: dict[str, list[Case]] = {
    module.name: list(importlib.import_module(f"{__name__}.{module.name}").cases())
    for module in pkgutil.iter_modules(__path__)
}
CASES = [case for cases in FAMILIES.values() for case in cases]


def select(pattern: str) -> list[Case]:
    return [case for case in CASES if re.search(pattern, case.name)]
