"""The rows that an analysis learns from: the whole table, or a sample of a long one."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from mixatlas._core.archive import State
from mixatlas._core.compute import row_blocks
from mixatlas.boosting.scorer import Scorer
from mixatlas.data.coding import MAX_VALUES, factorize
from mixatlas.data.row_weights import check_weights, given_weights, read_weights
from mixatlas.data.target import Target
from mixatlas.errors import ColumnError
from mixatlas.options.analysis import AnalysisOptions
from mixatlas.tables import Table
from mixatlas.tables.stored import StoredTable

MOST_WHOLE_ROWS = 1_000_000
"""A stored table of up to so many rows is analysed whole."""

# A larger sample would go unused: the map learns from 100,000 rows, and the scorer from 2.5 million
# cells.
_SAMPLE_ROWS = 500_000
_SAMPLE_CELLS = 50_000_000
_FEWEST_ROWS = 50_000
_ROWS_A_CLASS = 2_000
"""A class that would have fewer rows in the sample is topped up to about this many."""
_DRAWN_AT_ONCE = 2**20
_NO_ROWS = np.empty(0, np.int64)


@dataclass(frozen=True)
class Draw:
    """Which rows of a long table are its sample."""

    n_rows: int
    """The number of rows in the whole table."""
    positions: np.ndarray
    """The sampled rows, ascending. Appending rows never adds an earlier row to the sample."""
    mean_weight: float | None
    """The mean of the sample's weights as written. None if all rows count the same."""
    rows: Table | None = field(default=None, repr=False)
    """The sample itself, while it is at hand. It is not saved."""

    def to_state(self) -> State:
        return vars(self) | {"rows": None}

    def weights_of(self, rows: Table, options: AnalysisOptions) -> np.ndarray | None:
        """Return the weights of some of the table's rows. The sample's have a mean of 1."""
        if self.mean_weight is None or options.row_weights is None:
            return None
        return given_weights(rows.frame[options.row_weights]) / self.mean_weight


@dataclass(frozen=True)
class TrainingRows:
    """A table's sample in memory, in the table's order, with any further rows to learn from."""

    table: Table
    weights: np.ndarray | None
    positions: np.ndarray
    """Each row's position in the whole table."""
    draw: Draw | None = None
    """None if these are all the rows."""
    class_sizes: dict[str, int] | None = None
    """If rare classes were topped up, each class's rows in the whole table."""

    @classmethod
    def of(cls, table: Table, options: AnalysisOptions) -> Self:
        """Draw the rows, and read their weights."""
        return cls.drawn(table, options).weighed(table, options)

    @classmethod
    def drawn(cls, table: Table, options: AnalysisOptions, also: np.ndarray = _NO_ROWS) -> Self:
        """Draw the rows, as yet without weights. ``also`` gives positions to include."""
        size, seed = sample_size(table, options), options.random_state
        if size >= table.n_rows:
            return cls(in_memory(table), None, np.arange(table.n_rows))
        sampled = np.concatenate(
            [
                block.start + np.flatnonzero(_lots(b"sample", seed, block) < size / table.n_rows)
                for block in row_blocks(table.n_rows, _DRAWN_AT_ONCE)
            ]
        )
        class_sizes, rare = _rows_of_rare_classes(table, options, size)
        wanted = np.union1d(sampled, also)
        positions = np.union1d(wanted, rare)
        rows = replace(table.take(positions), originals={})
        if len(positions) > len(wanted) and _is_numeric(rows, options):
            rows, positions = rows.take(np.isin(positions, wanted)), wanted
        sizes = class_sizes if len(positions) > len(wanted) else None
        return cls(rows, None, positions, Draw(table.n_rows, sampled, None), sizes)

    def weighed(self, table: Table, options: AnalysisOptions) -> Self:
        """Read the rows' weights, and refuse bad ones anywhere in the whole ``table``."""
        name = options.row_weights
        if name is None or self.draw is None:
            return replace(self, weights=read_weights(self.table.frame, name))
        subject = f"The weights in {name!r}"
        if not check_weights((given_weights(own) for _, own in _batches_of(table, name)), subject):
            return self
        given = given_weights(self.table.frame[name])[self.in_sample]
        if np.count_nonzero(given) < 2:
            raise ColumnError(f"{subject} are 0 in nearly every row. Map only the other rows.")
        mean = float(given.max() * (given / given.max()).mean())  # A plain sum may overflow.
        draw = replace(self.draw, mean_weight=mean)
        return replace(self, weights=draw.weights_of(self.table, options), draw=draw)

    @cached_property
    def in_sample(self) -> np.ndarray:
        """A mask of the randomly sampled rows, without those added for rare classes."""
        if self.draw is None:
            return np.ones(len(self.positions), bool)
        return np.isin(self.positions, self.draw.positions, assume_unique=True)

    def corrected(self, scorer: Scorer, target: Target) -> Scorer:
        """Give a scorer that learned from these rows the class shares of the whole table."""
        if not self.class_sizes:
            return scorer
        here = np.bincount(target.codes[target.known], minlength=len(target.labels))
        whole = np.array([self.class_sizes.get(label, 1) for label in target.labels])
        return scorer.with_classes_scaled(whole / np.maximum(here, 1))


def sample_size(table: Table, options: AnalysisOptions) -> int:
    """Return about how many rows to learn from."""
    if options.sample_size is not None:
        return min(options.sample_size, table.n_rows)
    affordable = max(_SAMPLE_CELLS // max(len(table.kinds), 1), _FEWEST_ROWS)
    if not isinstance(table, StoredTable) or table.n_rows <= min(MOST_WHOLE_ROWS, 2 * affordable):
        return table.n_rows
    return min(_SAMPLE_ROWS, affordable)


def in_memory(table: Table) -> Table:
    """Load a stored table whole."""
    return table.take(slice(None)) if isinstance(table, StoredTable) else table


def set_aside(options: AnalysisOptions, rows: slice) -> np.ndarray:
    """Return a mask of the held-out rows in a range. Rare classes get no extra rows from them."""
    return _lots(b"held out", options.random_state, rows) < options.holdout


def _lots(purpose: bytes, seed: int, rows: slice) -> np.ndarray:
    """Return a random number from 0 to 1 for each row, which depends only on its position."""
    bits = np.random.PCG64([seed, *purpose]).advance(rows.start)
    return np.random.Generator(bits).random(rows.stop - rows.start)


def _rows_of_rare_classes(
    table: Table, options: AnalysisOptions, size: int
) -> tuple[dict[str, int], np.ndarray]:
    """Count the target's values. Also return the positions of further rows of the rare ones."""
    sizes: Counter[str] = Counter()
    if (
        options.target is None
        or options.target not in table.kinds
        or options.target_kind == "numeric"
    ):
        return sizes, _NO_ROWS
    for _, series in _batches_of(table, options.target):
        codes, labels = factorize(series)
        present, counts = np.unique(codes[codes >= 0], return_counts=True)
        for code, count in zip(present[: MAX_VALUES + 1], counts.tolist(), strict=False):
            sizes[labels[code]] += count
        if len(sizes) > MAX_VALUES:
            return sizes, _NO_ROWS
    wanted = min(_ROWS_A_CLASS, size / (5 * max(len(sizes), 1)))
    chances = {name: wanted / n for name, n in sizes.items() if n * size / table.n_rows < wanted}
    found = [_NO_ROWS]
    for block, series in _batches_of(table, options.target) if chances else ():
        codes, labels = factorize(series)
        own = np.array([*(chances.get(label, 0) for label in labels), 0])[codes]
        is_drawn = _lots(b"sample", options.random_state, block) < own
        found.append(block.start + np.flatnonzero(is_drawn & ~set_aside(options, block)))
    return sizes, np.concatenate(found)


def _batches_of(table: Table, name: str) -> Iterator[tuple[slice, pd.Series]]:
    start = 0
    for batch in table.batches([name]):
        yield slice(start, start + batch.n_rows), batch.frame[name]
        start += batch.n_rows


def _is_numeric(rows: Table, options: AnalysisOptions) -> bool:
    """Whether the target is read as a number, whose rare values are no classes."""
    assert options.target is not None
    series, kind = rows.frame[options.target], rows.kinds[options.target]
    return Target.learn(series, kind, options.target_kind).kind == "numeric"
