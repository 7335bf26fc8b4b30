"""The course of training: how many units, how wide a neighbourhood and how many rows, when."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from mixatlas.options.map import MapOptions
from mixatlas.progress import Progress
from mixatlas.records import Record
from mixatlas.som.batch import BatchTrainer
from mixatlas.som.growth import GROWTH, default_size, error_threshold, grow
from mixatlas.som.lattice import Lattice
from mixatlas.som.online import OnlineTrainer
from mixatlas.som.search import Codebook
from mixatlas.som.space import Space
from mixatlas.som.start import along_principal_plane
from mixatlas.tally import Rows, tally

Phase = Literal["grow", "order", "tune"]

_TRAINERS = {"batch": BatchTrainer, "online": OnlineTrainer}
_FIRST_RATE = 0.95
_WARM_RATE = 0.05
_START_ROWS = 512
_LEAST_ROWS = 2000
_ORDERING_SHARE = 0.7
_WARM_EPOCHS = 3
GROW_WIDTH = 0.12
FIXED_WIDTH = 0.25
ORDER_ROWS = 10
TUNE_ROWS = 60


class Epoch(Record):
    """One point of the training curve."""

    phase: Phase
    units: int
    radius: float
    rows: int
    """How many rows it saw."""
    mse: float
    """Their mean squared error for each attribute, before the map learned from them."""


class Trained(NamedTuple):
    lattice: Lattice
    codebook: Codebook
    history: list[Epoch]


class _Step(NamedTuple):
    phase: Phase
    units: int
    radius: float
    rows: int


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
        size = len(lattice)
    else:
        size = options.max_units or default_size(feed.n_rows, feed.sample)
        lattice = Lattice.seed(options.lattice, size)
    rows = feed.sample[:_START_ROWS]
    points = space.embed_rows(rows)
    radius = max(FIXED_WIDTH * max(options.shape or (0,)), _growing_radius(len(lattice), options))
    course = _Course(
        space, feed, options, lattice, rows, along_principal_plane(points, lattice, rng), radius
    )
    if not options.shape:
        variance = float(points.var(axis=0, dtype=float).sum())
        steps = [*_growth(len(lattice), size, options), *_settling(size, None, options)]
        course.run(steps, _FIRST_RATE, progress, error_threshold(options.spread_factor, variance))
    else:
        course.run(_settling(size, radius, options), _FIRST_RATE, progress)
    return course.result()


def retrain(
    space: Space,
    feed: Feed,
    options: MapOptions,
    lattice: Lattice,
    units: np.ndarray,
    progress: Progress,
) -> Trained:
    """Refit an earlier map, given its unit for each sampled row.

    The neighbourhood stays narrow, so that units follow their rows and do not trade places.
    """
    course = _Course(space, feed, options, lattice, feed.sample, units, options.radius)
    step = _Step("tune", len(lattice), options.radius, len(feed.sample))
    course.run([step] * min(options.epochs, _WARM_EPOCHS), _WARM_RATE, progress)
    return course.result()


def _growing_radius(size: int, options: MapOptions) -> float:
    return max(GROW_WIDTH * math.sqrt(size), options.radius)


def _growth(size: int, final: int, options: MapOptions) -> Iterator[_Step]:
    while size < final:
        yield _Step("grow", size, _growing_radius(size, options), ORDER_ROWS * size)
        size = math.ceil(size * GROWTH)


def _settling(size: int, radius: float | None, options: MapOptions) -> list[_Step]:
    """Narrow the neighbourhood on small samples, then hold it on ever larger ones."""
    n_ordering = int(_ORDERING_SHARE * options.epochs)
    radii = np.geomspace(radius or _growing_radius(size, options), options.radius, n_ordering)
    per_unit = np.geomspace(ORDER_ROWS, TUNE_ROWS, options.epochs - n_ordering)
    return [
        *(_Step("order", size, width, ORDER_ROWS * size) for width in radii.tolist()),
        *(_Step("tune", size, options.radius, round(rows * size)) for rows in per_unit),
    ]


class _Course:
    """A map in training."""

    def __init__(
        self,
        space: Space,
        feed: Feed,
        options: MapOptions,
        lattice: Lattice,
        rows: Rows,
        units: np.ndarray,
        radius: float,
    ) -> None:
        self._space, self._feed, self._options, self._lattice = space, feed, options, lattice
        start = tally(rows, units, len(lattice))
        self._trainer = _TRAINERS[options.trainer](space, start, lattice, radius)
        self._history: list[Epoch] = []

    def run(
        self, steps: list[_Step], rate: float, progress: Progress, threshold: float = -math.inf
    ) -> None:
        """Take the steps, the last on every row. The learning rate falls linearly to zero."""
        feed, trainer = self._feed, self._trainer
        counts = [min(max(step.rows, _LEAST_ROWS), len(feed.sample)) for step in steps[:-1]]
        counts = [
            max(count, trainer.least_rows_per_unit * step.units)
            for count, step in zip([*counts, feed.n_rows], steps, strict=True)
        ]
        fall = rate / sum(counts)
        errors = np.zeros(len(self._lattice))
        for index, (step, count) in enumerate(zip(steps, counts, strict=True)):
            progress(sum(counts[:index]) / sum(counts))
            self._lattice = grow(self._lattice, errors, step.units)
            errors = trainer.epoch(self._lattice, feed.take(count), step.radius, (rate, fall))
            rate -= fall * count
            mse = errors.sum() / count / self._space.n_attributes
            self._history.append(Epoch(**step._replace(rows=count)._asdict(), mse=mse))
            if step.phase == "grow" and errors.max() / count < threshold:
                self.run(_settling(step.units, None, self._options), rate, progress)
                return

    def result(self) -> Trained:
        codebook = self._trainer.codebook(self._lattice, self._options.radius)
        return Trained(self._lattice, codebook, self._history)
