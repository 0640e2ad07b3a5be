"""Runs the same cases on two releases of Paddle and on minigraph, and explains each difference."""
