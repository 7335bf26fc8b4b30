"""What a child process tells its supervisor."""

from typing import Literal, NamedTuple
from uuid import UUID


class Progressed(NamedTuple):
    stage: str
    done: float


class Ended(NamedTuple):
    outcome: Literal["succeeded", "failed", "crashed", "stopped", "waiting"]
    text: str = ""
    """What went wrong or, for a job that waits, the stage to show meanwhile."""
    waits_for: UUID | None = None
