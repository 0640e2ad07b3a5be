"""One module for each op or small family: its definitions, gradients, rules and API function.

Importing this package registers every module in it, so adding an op edits no table.
"""

import importlib
import pkgutil

from minigraph.core.scoping import collector_paused
from minigraph.ir.exports import EXPORTS, Home

with collector_paused():
    for _module in pkgutil.walk_packages(__path__, f"{__name__}."):
        importlib.import_module(_module.name)


def publish(home: Home, namespace: dict[str, object]) -> list[str]:
    """Put the functions that are exported to a module into its namespace, and name them."""
    namespace |= EXPORTS[home]
    return sorted(EXPORTS[home])
