"""The cells and lines of a table in Markdown."""


def line(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"


def rounded(number: float) -> str:
    """To the two digits that a shared machine's noise leaves."""
    return f"{float(f'{number:.2g}'):,g}"


def size(megabytes: float) -> str:
    return f"{rounded(megabytes)} MB"


def duration(seconds: float) -> str:
    scale, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "us")
    return f"{rounded(seconds * scale)} {unit}"


def verdict(ratio: float, target: float) -> str:
    return f"at least {target:g}: {'met' if ratio >= target else '**missed**'}"


def within(amount: float, limit: float, unit: str = "") -> str:
    return f"at most {limit:,g}{unit}: {'met' if amount <= limit else '**missed**'}"
