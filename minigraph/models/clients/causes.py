"""The line that says why a client failed, out of the pages that it raised or printed."""

import re

from minigraph.peers import Crashed, Failure, Raised

_LONGEST = 300
_IN_A_MESSAGE = re.compile(
    r"(?:^\s*\w+Error: |\(\w+\) (?=[A-Z])|^FrontEnd API failed with \w+:\s+)(.+)", re.MULTILINE
)
_IN_A_LOG = re.compile(
    r"^(?:\[F .*?\]\s+|\[ERROR\](?:\[.*?\])? ?|\s*what\(\): +)(.+)", re.MULTILINE
)


def cause_of(failure: Failure) -> str:
    if isinstance(failure, Raised):
        found = _IN_A_MESSAGE.findall(failure.message)
        return _shortened(f"{failure.type_name}: {found[-1] if found else failure.message}")
    if isinstance(failure, Crashed) and (logged := _IN_A_LOG.search(failure.output)):
        return _shortened(f"{failure}: {logged[1]}")
    return str(failure)


def _shortened(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= _LONGEST else f"{line[:_LONGEST]}..."
