"""Users' text on a terminal."""

import codecs
import io

_LOOK_ALIKES = str.maketrans("✓✗○–◐●◆…", "+xo-~*#.")  # noqa: RUF001


def printable(text: str) -> str:
    """Without the control characters by which a name could move the cursor or forge a line."""
    return "".join(character if character.isprintable() else " " for character in text)


def tolerate_any_text(stream: object) -> None:
    """Where the stream's encoding lacks a character, write a look-alike or else its escape."""
    if isinstance(stream, io.TextIOWrapper):
        codecs.register_error(__name__, _substitute)
        stream.reconfigure(errors=__name__)


def _substitute(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    lacking = error.object[error.start : error.end].translate(_LOOK_ALIKES)
    return lacking.encode("ascii", "backslashreplace").decode(), error.end
