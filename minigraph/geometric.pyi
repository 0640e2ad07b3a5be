# Written by `make generated`.
from minigraph.ops.indexing.pooling import (
    segment_max,
    segment_mean,
    segment_min,
    segment_sum,
    send_u_recv,
)

__all__ = ["segment_max", "segment_mean", "segment_min", "segment_sum", "send_u_recv"]
