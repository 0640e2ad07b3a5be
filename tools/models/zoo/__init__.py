"""Varied networks of our own, exported by Paddle, converted, and run in the other release."""
