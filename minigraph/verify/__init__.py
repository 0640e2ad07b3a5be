"""Comparing results: bit for bit, within a tolerance, and against finite differences."""
