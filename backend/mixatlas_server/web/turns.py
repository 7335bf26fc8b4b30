"""How many requests run at once. Each sort has turns of its own, so none waits behind another.

A request keeps its connection from one thread to the next. Without turns, a crowd could fill every
thread with requests that wait for the connections of those that wait for threads. All the turns
together must therefore stay below the number of threads and of connections, which are both 40.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from anyio import Semaphore

Endpoint = TypeVar("Endpoint", bound=Callable[..., Any])

_SMALL_BODY_BYTES = 2**14


@dataclass(frozen=True)
class Turns:
    """As a decorator, it gives these turns to a route's function."""

    semaphore: Semaphore

    def __call__(self, endpoint: Endpoint) -> Endpoint:
        _assigned[endpoint] = self
        return endpoint


ordinary_turns = Turns(Semaphore(16, fast_acquire=True))
health_turns = Turns(Semaphore(2, fast_acquire=True))
scoring_turns = Turns(Semaphore(4, fast_acquire=True))
file_turns = Turns(Semaphore(2, fast_acquire=True))
"""Writing a short table's file keeps Python busy, so more at once would only slow the rest."""

_assigned: dict[Callable[..., Any], Turns] = {}


def turns_of(endpoint: Callable[..., Any], body: bytes) -> Semaphore:
    """A large body, such as a batch of rows to score, always takes an ordinary turn."""
    own = _assigned.get(endpoint) if len(body) <= _SMALL_BODY_BYTES else None
    return (own or ordinary_turns).semaphore
