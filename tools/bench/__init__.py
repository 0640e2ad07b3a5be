"""Benchmarks, with each contestant in a process of its own."""
