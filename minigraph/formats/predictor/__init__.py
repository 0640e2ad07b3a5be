"""Faults of Paddle's predictor that only a whole program shows. `ops.predictor` has the others."""
