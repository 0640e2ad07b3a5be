"""Tensors made from numbers or drawn at random."""
