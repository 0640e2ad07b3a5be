"""Running jobs in another Python interpreter, such as one that has real Paddle."""

from minigraph.peers.outcomes import Crashed, Failure, Hung, Raised, Returned
from minigraph.peers.peer import Peer, PeerError

__all__ = ["Crashed", "Failure", "Hung", "Peer", "PeerError", "Raised", "Returned"]
