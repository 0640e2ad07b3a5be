"""Where a test ran. The tuned path runs other kernels, so it is a place of its own."""

from collections.abc import Iterable

from minigraph.migration.records import Result, Scan

ALWAYS_SHOWN = ("cpu", "gpu")
TUNED = "-tuned"
REAL_PLACES = (*ALWAYS_SHOWN, f"gpu{TUNED}")


def place_of(record: Result | Scan) -> str:
    return record.place + TUNED if record.is_tuned and record.place != "cpu" else record.place


def place_title(place: str) -> str:
    device = place.removesuffix(TUNED)
    title = device.upper() if place in REAL_PLACES else f"{device} (not a GPU)"
    return title if device == place else f"tuned {title}"


def titles(places: Iterable[str]) -> str:
    return listed(map(place_title, places)) or "any place"


def listed(words: Iterable[str]) -> str:
    *first, last = [*words] or [""]
    return f"{', '.join(first)} and {last}" if first else last
