"""Train a map epoch by epoch, as `schedule` plans it, with the batch or the online trainer."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mixatlas._core.progress import Progress, span
from mixatlas._core.records import Record
from mixatlas.data.tally import Rows, tally
from mixatlas.options.map import MapOptions
from mixatlas.som import schedule
from mixatlas.som.batch import BatchTrainer
from mixatlas.som.growth import error_threshold, grow, largest_size
from mixatlas.som.lattice import Lattice
from mixatlas.som.online import OnlineTrainer
from mixatlas.som.search import Codebook
from mixatlas.som.space import Space
from mixatlas.som.start import along_principal_plane

_TRAINERS: dict[str, type[BatchTrainer | OnlineTrainer]] = {
    "batch": BatchTrainer,
    "online": OnlineTrainer,
}
# The online trainer's learning rate: high for a new map, and low for a refit.
_FIRST_RATE = 0.95
_WARM_RATE = 0.05
_START_ROWS = 512  # Enough to find the two main directions.
# A refitted map grows only if it could be this many times larger, so most keep their size.
_WORTH_GROWING = 1.2


class Epoch(Record):
    """One point of the training curve.

    Examples
    --------
    >>> from mixatlas import GMixSOM, examples
    >>> frame = examples.drink()[:200]
    >>> som = GMixSOM(shape=(3, 4)).fit(frame)
    >>> som.history_[-1].units, som.history_[-1].rows
    (12, 200)
    """

    phase: schedule.Phase
    units: int
    radius: float
    rows: int
    """How many rows it saw."""
    mse: float
    """Their mean squared error for each attribute, before the map learned from them."""


class Trained(NamedTuple):
    """What training leaves: where the units lie, their prototypes and the training curve."""

    lattice: Lattice
    codebook: Codebook
    history: list[Epoch]


@dataclass
class Feed:
    """The rows to train on: a shuffled sample that is read round and round, and the whole table."""

    sample: Rows
    n_rows: int
    whole: Callable[[], Iterable[Rows]]
    _next: int = 0

    def take(self, count: int) -> Iterator[Rows]:
        if count == self.n_rows > len(self.sample):
            yield from self.whole()
            return
        while count:
            rows = self.sample[self._next : self._next + count]
            self._next = (self._next + len(rows)) % len(self.sample)
            count -= len(rows)
            yield rows


def train(
    space: Space, feed: Feed, options: MapOptions, rng: np.random.Generator, progress: Progress
) -> Trained:
    """Train a new map."""
    if options.shape:
        lattice = Lattice.grid(options.lattice, *options.shape)
        steps = schedule.fixed(options.shape, options)
    else:
        size = largest_size(feed.n_rows, feed.sample, options)
        lattice = Lattice.seed(options.lattice, size)
        steps = schedule.growing(len(lattice), size, options)
    points = space.embed_rows(feed.sample[:_START_ROWS])
    units = along_principal_plane(points, lattice, rng)
    threshold = error_threshold(options.spread_factor, points.var(axis=0, dtype=float).sum())
    course = _MapInTraining(space, feed, options, lattice, units, steps[0].radius)
    return course.run(steps, _FIRST_RATE, progress, threshold)


def retrain(
    space: Space,
    feed: Feed,
    options: MapOptions,
    lattice: Lattice,
    units: np.ndarray,
    progress: Progress,
    may_grow: bool,
) -> Trained:
    """Refit an earlier map's lattice, given that map's unit for each sampled row."""
    steps = schedule.warm(len(lattice), len(feed.sample), options)
    size = largest_size(feed.n_rows, feed.sample, options) if may_grow else 0
    if size >= _WORTH_GROWING * len(lattice):
        # Grow at the final, narrow radius, so that the map spreads into new units and keeps its
        # layout.
        steps = schedule.growing(len(lattice), size, options)
        steps = [step._replace(radius=steps[-1].radius) for step in steps]
    course = _MapInTraining(space, feed, options, lattice, units, steps[0].radius)
    return course.run(steps, _WARM_RATE, progress)


class _MapInTraining:
    """A map in training, which starts from a unit for each of the sample's first rows."""

    def __init__(
        self,
        space: Space,
        feed: Feed,
        options: MapOptions,
        lattice: Lattice,
        units: np.ndarray,
        radius: float,
    ) -> None:
        self._space, self._feed, self._options, self._lattice = space, feed, options, lattice
        start = tally(feed.sample[: len(units)], units, len(lattice))
        self._trainer = _TRAINERS[options.trainer](space, start, lattice, radius)
        self._history: list[Epoch] = []

    def run(
        self,
        steps: list[schedule.Step],
        rate: float,
        progress: Progress,
        threshold: float = -math.inf,
    ) -> Trained:
        """Take the steps, while the learning rate falls linearly to zero."""
        feed, trainer = self._feed, self._trainer
        wanted = [*(min(step.rows, len(feed.sample)) for step in steps[:-1]), feed.n_rows]
        counts = [
            trainer.rows_to_see(count, step.units, len(feed.sample))
            for count, step in zip(wanted, steps, strict=True)
        ]
        total, seen = sum(counts), 0
        errors = np.zeros(len(self._lattice))
        for step, count in zip(steps, counts, strict=True):
            self._lattice = grow(self._lattice, errors, step.units)
            blocks = _reporting(feed.take(count), progress, seen, total)
            rates = rate * (1 - seen / total), rate / total
            errors = trainer.epoch(self._lattice, blocks, step.radius, rates)
            seen += count
            mse = errors.sum() / count / self._space.n_attributes
            self._history.append(Epoch(**step._replace(rows=count)._asdict(), mse=mse))
            if step.phase == "grow" and errors.mean() / count < threshold:
                rest = schedule.growing(step.units, step.units, self._options)
                return self.run(rest, rates[0], span(progress, seen / total, 1))
        codebook = trainer.codebook(self._lattice, steps[-1].radius)
        return Trained(self._lattice, codebook, self._history)


def _reporting(blocks: Iterable[Rows], progress: Progress, seen: int, total: int) -> Iterator[Rows]:
    """Report before each block, so that a long epoch can be stopped."""
    for rows in blocks:
        progress(seen / total)
        seen += len(rows)
        yield rows
