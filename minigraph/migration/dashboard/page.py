"""The board as one self-contained page."""

import base64
import hashlib
from functools import partial
from importlib.resources import files
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined

from minigraph.migration.dashboard.board import Board
from minigraph.migration.dashboard.moves import Comparison
from minigraph.migration.dashboard.names import other_names, with_bare
from minigraph.migration.dashboard.page_cases import details, differences, troubles
from minigraph.migration.dashboard.page_chart import burn_down
from minigraph.migration.dashboard.page_columns import columns
from minigraph.migration.dashboard.page_squares import squares
from minigraph.migration.dashboard.places import place_title, titles
from minigraph.migration.dashboard.states import State
from minigraph.migration.dashboard.steps import next_step
from minigraph.migration.dashboard.subjects import MEANINGS, WORDS, subject_title


def page(board: Board, since: Comparison | None) -> str:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(
        anchor=_anchor,
        place_title=place_title,
        subject_title=subject_title,
        titles=titles,
        differences=differences,
        other_names=other_names,
        with_bare=with_bare,
        details=partial(details, board=board),
        next_step=partial(next_step, board),
    )
    environment.globals.update(subject_words=WORDS, subject_meanings=MEANINGS)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    style, script = _source("page.css"), _source("page.js")
    return environment.get_template("page.html.jinja").render(
        board=board,
        since=since,
        troubles=troubles(board),
        columns=columns(board),
        squares=squares(board),
        chart=burn_down(board.history),
        states=list(State),
        style=style,
        script=script,
        policy=f"default-src 'none'; base-uri 'none'; form-action 'none'; "
        f"style-src {_digest(style)}; script-src {_digest(script)}",
    )


def _source(name: str) -> str:
    return (files(__package__) / "templates" / name).read_text(encoding="utf-8")


def _digest(source: str) -> str:
    """Allowing our own code by its hash means that nothing else can run, even if it got in."""
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"


def _anchor(op: str) -> str:
    return "op-" + quote(op, safe="", errors="replace")
