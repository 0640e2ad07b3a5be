"""Real saved models, through minigraph and through Paddle. See docs/models.md."""
