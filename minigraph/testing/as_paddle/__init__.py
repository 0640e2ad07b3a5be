"""`pytest --as-paddle`: Paddle's own test files, run on minigraph as they are."""
