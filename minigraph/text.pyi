# Written by `make generated`.
from minigraph.ops.nn.decoding import viterbi_decode

__all__ = ["viterbi_decode"]
