"""`python -m minigraph`."""

from minigraph.cli import main

main()
