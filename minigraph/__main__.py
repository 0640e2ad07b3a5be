"""`python -m minigraph`."""

from minigraph.cli import app

app(prog_name="minigraph")
