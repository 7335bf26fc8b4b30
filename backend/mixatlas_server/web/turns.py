"""Limit how many requests run at once. A *turn* is a slot in a semaphore.

Each kind of request has its own semaphore, so that none waits behind another kind.

A request keeps its database connection while it waits for a thread. With no limit, all threads
could be waiting for connections whose holders are waiting for threads: a deadlock. So the turns
must add up to fewer than the threads and the connections, which are both 40.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from anyio import Semaphore

Endpoint = TypeVar("Endpoint", bound=Callable[..., Any])

_SMALL_BODY_BYTES = 2**14


@dataclass(frozen=True)
class Turns:
    """A semaphore. As a decorator, it makes a route take its turns from this one."""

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
    """Return a route's semaphore. A request with a large body always uses the ordinary one."""
    own = _assigned.get(endpoint) if len(body) <= _SMALL_BODY_BYTES else None
    return (own or ordinary_turns).semaphore
