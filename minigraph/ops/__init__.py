"""One module for each op or small family: both definitions, gradients, rules and API function.

Importing this package registers every module in it, so adding an op edits no table.
"""

import importlib
import pkgutil

from minigraph.core.scoping import collector_paused

with collector_paused():
    for _module in pkgutil.iter_modules(__path__):
        importlib.import_module(f"{__name__}.{_module.name}")
