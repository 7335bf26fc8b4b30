"""What a child process tells its supervisor."""

from typing import Literal, NamedTuple


class Progressed(NamedTuple):
    stage: str
    done: float


class Ended(NamedTuple):
    outcome: Literal["succeeded", "failed", "crashed", "stopped"]
    error: str = ""
