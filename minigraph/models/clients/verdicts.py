"""How a model fared in a client."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Agreed:
    error: float
    """The largest over the outputs, each as a share of its own largest element."""

    def __str__(self) -> str:
        return f"agrees to within {self.error:.1e}" if self.error else "agrees exactly"


@dataclass(frozen=True)
class Exported:
    """paddle2onnx took the model, and nothing ran the result."""

    def __str__(self) -> str:
        return "exports it; the result was not run, as that interpreter lacks onnxruntime"


@dataclass(frozen=True)
class Disagreed:
    how: str

    def __str__(self) -> str:
        return f"disagrees: {self.how}"


@dataclass(frozen=True)
class Failed:
    why: str

    def __str__(self) -> str:
        return f"fails: {self.why}"


Outcome = Agreed | Exported | Disagreed | Failed


@dataclass(frozen=True)
class Verdict:
    client: str
    version: str
    outcome: Outcome
    """With the client's default settings."""
    workaround: str | None = None
    """After a bad outcome, a line of the user's with which the client was seen to agree."""

    @property
    def is_good(self) -> bool:
        return isinstance(self.outcome, Agreed | Exported)

    def __str__(self) -> str:
        advice = f"; it agrees after {self.workaround}" if self.workaround else ""
        return f"{self.client} {self.version} {self.outcome}{advice}"
