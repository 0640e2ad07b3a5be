"""Development tools, which are not installed with minigraph."""
