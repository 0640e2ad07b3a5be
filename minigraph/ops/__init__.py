"""One module for each op or small family: both definitions, gradients, rules and API function.

Importing this package registers every module in it, so adding an op edits no table.
"""

import importlib
import pkgutil

from minigraph.core.scoping import collector_paused

with collector_paused():
    for _module in pkgutil.walk_packages(__path__, f"{__name__}."):
        importlib.import_module(_module.name)
