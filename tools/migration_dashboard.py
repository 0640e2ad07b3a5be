"""`minigraph dashboard`, as a script."""

import typer

from minigraph.cli.dashboard import dashboard

if __name__ == "__main__":
    typer.run(dashboard)
