"""A seeded search for cases in which Paddle and minigraph disagree."""
