"""One module for each op or small family: its definitions, gradients, rules and API function.

Importing this package registers every module in it, so adding an op edits no table.
"""

import importlib
import pkgutil

from minigraph.core.scoping import collector_paused
from minigraph.ir.exports import EXPORTS, Home

with collector_paused():
    _names = [module.name for module in pkgutil.walk_packages(__path__, f"{__name__}.")]
    # The predictor's rules come last, as they hang on ops of every family.
    for _name in sorted(_names, key=lambda name: ".predictor" in name):
        importlib.import_module(_name)


def publish(home: Home, namespace: dict[str, object]) -> list[str]:
    """Put the functions that are exported to a module into its namespace, and name them."""
    namespace |= EXPORTS[home]
    return sorted(EXPORTS[home])
