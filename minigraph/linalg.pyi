# Written by `make generated`.
from minigraph.ops.math.norms import matrix_norm, norm, vector_norm

__all__ = ["matrix_norm", "norm", "vector_norm"]
