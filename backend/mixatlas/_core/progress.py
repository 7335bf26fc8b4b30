"""Progress callbacks. A callback stops the work by raising."""

from collections.abc import Callable

Progress = Callable[[float], None]
"""Called with the share of the work done so far, from 0 to 1."""

StageProgress = Callable[[str, float], None]
"""Called with the name of the current stage, and the share of the whole work done."""


def silent(_done: float) -> None:
    """Ignore progress: the default callback."""


def span(progress: Progress, start: float, stop: float) -> Progress:
    """Return a callback that maps a step's progress, 0 to 1, onto ``start`` to ``stop``."""
    return lambda done: progress(start + (stop - start) * done)


def stages_from(progress: StageProgress, start: float, stop: float) -> StageProgress:
    """Like :func:`span`, for a step that names its own stages."""
    return lambda stage, done: progress(stage, start + (stop - start) * done)


def no_stages(_stage: str, _done: float) -> None:
    """Ignore stages and their progress: the default callback."""
