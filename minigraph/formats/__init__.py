"""Paddle's saved models. A file is decoded into a `Listing`, which is assembled into a `Model`."""
