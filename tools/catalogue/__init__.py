"""Regenerating the catalogue of ops from the installed releases of Paddle."""
