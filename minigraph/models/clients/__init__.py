"""Running a model in the programs that deploy it: Paddle, OpenVINO, Paddle-Lite and paddle2onnx."""

from minigraph.models.clients.checking import Sample, check, verdict_of
from minigraph.models.clients.roster import CLIENTS, Client
from minigraph.models.clients.verdicts import Agreed, Disagreed, Exported, Failed, Verdict

__all__ = [
    "CLIENTS",
    "Agreed",
    "Client",
    "Disagreed",
    "Exported",
    "Failed",
    "Sample",
    "Verdict",
    "check",
    "verdict_of",
]
