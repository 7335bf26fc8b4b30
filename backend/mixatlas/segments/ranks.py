"""What tests of the segments need beyond the tallies: ranks by unit, and how far rows are linked.

Both are added up once, so that any cut of the map is tested without going back to the rows.
"""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from mixatlas._core.archive import State
from mixatlas._core.compute import row_blocks, thread_map
from mixatlas._core.stats import sample_rows
from mixatlas.segments.bins import bin_of, finite_numbers
from mixatlas.segments.dependence import Links
from mixatlas.segments.tallies import Tallies
from mixatlas.tables import Table

_KNOTS = 128  # Ranks are approximated by this many quantiles, to avoid sorting the column.
_CELLS_AT_ONCE = 2**23  # Of a stored table, only so many are loaded at a time.
_MANY_ROWS = 20_000  # With fewer rows, threads would spend their time waiting for the GIL.


class RankScale(NamedTuple):
    """Turns a column's numbers into mid-ranks with a weighted mean of 0 and a variance of 1."""

    edges: np.ndarray
    centre: float
    spread: float
    """Infinite if the numbers do not vary."""

    @classmethod
    def of(
        cls, numbers: np.ndarray, weights: np.ndarray, sample: np.ndarray | None = None
    ) -> tuple[Self, np.ndarray]:
        """Return the scale of some numbers, and their own scores. ``sample`` sets the quantiles."""
        known = ~np.isnan(numbers)
        sample = sample_rows(len(numbers)) if sample is None else sample
        drawn = np.sort(numbers[sample][known[sample]])
        knots = drawn[:: len(drawn) // _KNOTS + 1]
        # Each knot is doubled, just above itself. A number's bin then counts the knots below it
        # twice and equal knots once, which is proportional to its mid-rank.
        edges = np.sort(np.concatenate([knots, np.nextafter(knots, np.inf)]))
        scores = bin_of(numbers, edges).astype(np.float64)
        weights = weights * known
        total = weights.sum() or 1
        centre = (scores * weights).sum() / total
        scores -= centre
        scores *= known
        spread = np.sqrt((scores * scores * weights).sum() / total)
        spread = spread if spread > 1e-9 else np.inf
        return cls(edges, centre, spread), scores / spread

    def scores(self, numbers: np.ndarray) -> np.ndarray:
        """Return the scores of other numbers; 0 for a missing one."""
        by_bin = (np.arange(len(self.edges) + 1) - self.centre) / self.spread
        return np.where(np.isnan(numbers), 0, by_bin[bin_of(numbers, self.edges)])


@dataclass(frozen=True)
class Ranks:
    sums: np.ndarray
    """Measured columns x units: ranks, scaled to a mean of 0 and a variance of 1, and weighted."""
    skews: np.ndarray
    """By measured column, the skewness of those ranks, which comes from ties."""
    least: np.ndarray
    """By measured column, the smallest value."""
    agreement: np.ndarray
    """By column, the correlation between two rows of one subject."""
    totals: np.ndarray
    """Units x 3: the sums of :attr:`Links.terms`."""

    @classmethod
    def of(cls, table: Table, tallies: Tallies, units: np.ndarray, links: Links) -> Self:
        """Rank the columns of ``tallies``, in a table whose rows lie in ``units``."""
        n_units, sample = tallies.sums.shape[1], sample_rows(len(units))
        sums = np.zeros(tallies.sums.shape, np.float32)
        skews, least = np.zeros((2, len(sums)))
        agreement = np.zeros(len(tallies.columns))
        measure_at = {position: measure for measure, position in enumerate(tallies.measured)}

        def rank(frame: pd.DataFrame, position: int) -> None:
            series = frame[tallies.columns[position]]
            if (measure := measure_at.get(position)) is None:
                agreement[position] = links.agreement_of_codes(pd.factorize(series)[0])
                return
            numbers = finite_numbers(series, tallies.kinds[position])
            _, scores = RankScale.of(numbers, links.weights, sample)
            weighted = scores * links.weights
            sums[measure] = np.bincount(units, weighted, n_units)
            known = ~np.isnan(numbers)
            skews[measure] = (weighted * scores * scores).sum() / (links.weights[known].sum() or 1)
            least[measure] = numbers.min(where=known, initial=np.inf)
            agreement[position] = links.agreement(scores, known)

        # Categories have no ranks, and matter only for how far a subject's rows agree.
        positions = list(measure_at if links.subjects is None else range(len(agreement)))
        run = thread_map if len(units) > _MANY_ROWS else map
        for block in row_blocks(len(positions), max(_CELLS_AT_ONCE // len(units), 1)):
            loaded = table.take(slice(None), [tallies.columns[at] for at in positions[block]])
            list(run(partial(rank, loaded.frame), positions[block]))
        totals = np.column_stack([np.bincount(units, term, n_units) for term in links.terms])
        return cls(sums, skews, least, agreement, totals)

    def to_state(self) -> State:
        return vars(self)
