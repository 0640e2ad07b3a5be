"""The `minigraph` command. It exits 0 if all is well, 1 if a check fails, 2 if it cannot run."""

import gc

import typer

from minigraph.cli import convert, dashboard, diff, inspect, optimize, port, run

app = typer.Typer(
    help="Move static graphs between Paddle's legacy IR and PIR, and prove that nothing changed.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for _command in (inspect.inspect, run.run, convert.convert, optimize.optimize, diff.diff):
    app.command()(_command)
app.command(cls=dashboard.WithManyModels)(dashboard.dashboard)
app.command()(port.port)


def main() -> None:
    """The whole process. Walking what lives to its end would take a quarter of a short command."""
    gc.freeze()
    gc.set_threshold(100_000)  # a graph's objects last, and need not be walked over and over
    try:
        app(prog_name="minigraph")
    finally:
        gc.freeze()
