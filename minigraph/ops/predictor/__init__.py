"""Steering round the faults of Paddle's predictor, which by default runs a CPU model on oneDNN.

Each detour keeps every bit of the result. Where there is none, a caveat gives the line to add.
"""
