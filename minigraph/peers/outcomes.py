"""The four ways in which a job can end."""

import signal
from dataclasses import dataclass
from typing import Generic, TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class Returned(Generic[T]):
    value: T


@dataclass(frozen=True)
class Raised:
    type_name: str
    message: str
    traceback: str

    def __str__(self) -> str:
        return f"{self.type_name}: {self.message}"


@dataclass(frozen=True)
class Crashed:
    status: int
    """The worker's exit status, or minus the signal that killed it."""
    output: str
    """The tail of what it wrote to stdout and stderr during the job."""

    def __str__(self) -> str:
        cause = signal.strsignal(-self.status) if self.status < 0 else f"exit status {self.status}"
        return f"it crashed ({cause})"


@dataclass(frozen=True)
class Hung:
    timeout: float

    def __str__(self) -> str:
        return f"it did not finish in {self.timeout:g} s"


Failure = Raised | Crashed | Hung
