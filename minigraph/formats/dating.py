"""The release of a .pdmodel that gives none, as those from Paddle's nightly builds do not.

Paddle 2 and 3 list the version of every op that has one, used or not, and that list has changed.
"""

from collections.abc import Mapping

from minigraph.ir.common.history import Release


def release_by_op_versions(versions: Mapping[str, int]) -> Release:
    """The release that its build led up to; or (0, 0) for Paddle 1, which has no such list."""
    set_value = versions.get("set_value", 0)
    signs = {
        (3, 0): "assign_value" in versions,
        (2, 6): set_value >= 4 and "elementwise_floordiv" not in versions,
        (2, 5): set_value >= 4,
        (2, 4): "lstsq" in versions,
        (2, 3): "mish" in versions,
        (2, 2): set_value >= 3,
        (2, 1): set_value >= 1,
        (2, 0): bool(versions),
    }
    return max((release for release, is_shown in signs.items() if is_shown), default=(0, 0))
