"""Reading and writing by tensors of indices, and by masks."""
