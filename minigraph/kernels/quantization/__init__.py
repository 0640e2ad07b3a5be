"""Kernels of the ops that simulate integer arithmetic in floats."""
