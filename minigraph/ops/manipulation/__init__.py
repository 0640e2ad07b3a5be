"""Reshaping, joining, slicing and indexing."""
