"""Users' text on a terminal."""


def printable(text: str) -> str:
    """Without the control characters by which a name could move the cursor or forge a line."""
    return "".join(character if character.isprintable() else " " for character in text)
